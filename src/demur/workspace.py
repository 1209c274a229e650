"""What every flow works with: the config, the ledger and the way off the machine."""

import os
from collections.abc import Callable, Hashable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self, TypeVar

from demur.config import Config
from demur.outbound import Outbound
from demur.outbound.consent import Consent
from demur.outbound.spending import Spending
from demur.project import Project, find_project, make_state_folder

if TYPE_CHECKING:
    from demur.ledger import Ledger

T = TypeVar("T")


@dataclass
class Workspace:
    config: Config
    ledger_address: str | Path | None = None
    consent: Consent = field(default_factory=Consent)
    dry_run: bool = False
    tell: Callable[[str], None] = lambda message: None
    """Gives the user a warning or a notice, at once."""
    creates_ledger: bool = True
    """This is false for a command that only reads the ledger, or acts on what it already holds."""
    project: Project = field(default_factory=find_project)
    _open: ExitStack = field(default_factory=ExitStack, repr=False)
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def ledger(self) -> "Ledger":
        """Where none exists and none may be made, an empty one stands in, unless the user named it."""
        from demur.ledger import Ledger
        from demur.ledger.database import NoLedgerError

        try:
            ledger = Ledger(self.address, create=self.creates_ledger and not self.dry_run)
        except NoLedgerError:
            if not self.dry_run:
                if self.named_ledger:
                    raise
                self.tell(f"There is no ledger at {self.address} yet. `demur check` makes it.")
            ledger = Ledger(Path(self._open.enter_context(TemporaryDirectory()), "ledger.db"))
        self._open.callback(ledger.close)
        return ledger

    @cached_property
    def address(self) -> str | Path:
        if self.named_ledger:
            return self.named_ledger
        here = Project(Path()).ledger
        if self.project.ledger != here and here.exists():
            if self.config.named and self.config.path:
                return here
            self.tell(f"Using the ledger beside {self.project.config}. For the one here, add --ledger {here}")
        return self.project.ledger

    @property
    def named_ledger(self) -> str | Path | None:
        return self.ledger_address or os.environ.get("DEMUR_LEDGER")

    @cached_property
    def outbound(self) -> Outbound:
        caps = self.config.spend
        return Outbound(self.consent, Spending(caps.max_calls, caps.max_spend), dry_run=self.dry_run)

    @property
    def cache(self) -> Path:
        """The cache holds indexes and look-ups. Unlike the ledger, it can be deleted."""
        if named := os.environ.get("DEMUR_CACHE"):
            return Path(named)
        with suppress(OSError):  # Whoever writes to the cache reports a folder that cannot be made.
            make_state_folder(self.project.state)
        return self.project.cache

    def for_next_run(self, config: Config | None = None) -> "Workspace":
        """Gives the same open ledger with fresh caps, for a process that serves many runs."""
        fresh = replace(self, config=config or self.config)
        fresh.ledger = self.ledger
        return fresh

    def shared(self, key: Hashable, make: Callable[[], T], close: Callable[[T], None] | None = None) -> T:
        """Gives the one object of this key that all runs share. It is closed before the ledger."""
        if key not in self._shared:
            made = make()
            if self._shared.setdefault(key, made) is made and close:
                self._open.callback(close, made)
        found: T = self._shared[key]
        return found

    def __enter__(self) -> Self:
        if self.project.foreign and not self.config.named:
            self.tell(f"{self.project.foreign} belongs to another user, so it does not apply.")
        return self

    def __exit__(self, *raised: object) -> None:
        self._open.close()
