"""Who may receive the user's content, and the consent that they have given at a terminal."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from demur.files import read_text


@dataclass(frozen=True, slots=True)
class Destination:
    """What the user is told before anything leaves."""

    host: str
    """The word for `--consent`: a host, with its port if the URL names one."""
    recipient: str
    """The provider and model, or the service."""
    content: str
    """The class of content, such as "reference details"."""
    local: bool = False

    def __str__(self) -> str:
        return f"{self.content} to {self.recipient} at {self.host}"


def host_of(url: str) -> str:
    return urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2].lower()


Ask = Callable[[Destination], bool | None]
"""Gives the user's answer, or None where nobody can be asked."""


@dataclass
class Consent:
    granted: Iterable[str] = ()
    """Hosts named with `--consent`, or "all"."""
    ask: Ask = lambda destination: None
    tell: Callable[[str], None] = lambda message: None
    only_by_name: frozenset[str] = frozenset()
    """Hosts that somebody other than the user may have chosen. "all" does not cover them."""
    _answers: dict[Destination, bool] = field(default_factory=dict)

    def allows(self, destination: Destination) -> bool:
        if destination.local:
            return True
        if destination not in self._answers:
            allowed = self._answers[destination] = self.names(destination) or bool(self.ask(destination))
            self.tell(
                f"Sending {destination}."
                if allowed
                else f"Not sending {destination.content} to {destination.recipient}: no consent. "
                f"To allow it, add --consent {destination.host}"
            )
        return self._answers[destination]

    def names(self, destination: Destination) -> bool:
        """Tells whether `--consent` already covers it. Nobody is asked."""
        names = {destination.host, urlsplit(f"//{destination.host}").hostname}
        if destination.host not in self.only_by_name:
            names.add("all")
        return any(host_of(host.strip()) in names for hosts in self.granted for host in hosts.split(","))


def consent_file() -> Path:
    """Consent is kept in the user's own folder, never in a project's."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "demur" / "consent.txt"


def is_remembered(destination: Destination) -> bool:
    return consent_file().exists() and _line(destination) in read_text(consent_file()).split("\n")


def remember(destination: Destination) -> None:
    consent_file().parent.mkdir(parents=True, exist_ok=True)
    with consent_file().open("a", encoding="utf-8") as file:
        file.write(_line(destination) + "\n")


def _line(destination: Destination) -> str:
    return " ".join(str(destination).split())
