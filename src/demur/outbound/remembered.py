"""Consent that the user gave at a terminal. It is kept in their own folder, never in a project's."""

import os
from pathlib import Path

from demur.files import read_text
from demur.outbound.consent import Destination


def consent_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "demur" / "consent.txt"


def is_remembered(destination: Destination) -> bool:
    return consent_file().exists() and _line(destination) in read_text(consent_file()).split("\n")


def remember(destination: Destination) -> None:
    consent_file().parent.mkdir(parents=True, exist_ok=True)
    with consent_file().open("a", encoding="utf-8") as file:
        file.write(_line(destination) + "\n")


def _line(destination: Destination) -> str:
    return " ".join(str(destination).split())
