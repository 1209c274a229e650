"""What every flow works with: the config, the ledger and the way off the machine."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from demur.config import Config
from demur.outbound.consent import Consent
from demur.outbound.lanes import Outbound
from demur.outbound.spending import Spending

if TYPE_CHECKING:
    from demur.ledger import Ledger

HOME = Path(".demur")


@dataclass
class Workspace:
    config: Config
    ledger_address: str | Path | None = None
    consent: Consent = field(default_factory=Consent)
    dry_run: bool = False
    tell: Callable[[str], None] = lambda message: None
    """Gives the user a warning or a notice, at once."""

    @cached_property
    def ledger(self) -> "Ledger":
        from demur.ledger import Ledger

        return Ledger(self.address)

    @property
    def address(self) -> str | Path:
        return self.ledger_address or os.environ.get("DEMUR_LEDGER") or HOME / "ledger.db"

    @cached_property
    def outbound(self) -> Outbound:
        caps = self.config.spend
        return Outbound(self.consent, Spending(caps.max_calls, caps.max_spend), dry_run=self.dry_run)

    @property
    def cache(self) -> Path:
        """Indexes and look-ups. Unlike the ledger, it can be deleted."""
        return Path(os.environ.get("DEMUR_CACHE") or HOME / "cache")

    def for_next_run(self, config: Config | None = None) -> "Workspace":
        """The same open ledger with fresh caps, for a process that serves many runs."""
        fresh = Workspace(config or self.config, self.ledger_address, self.consent, self.dry_run, self.tell)
        fresh.ledger = self.ledger
        return fresh

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if "ledger" in vars(self):
            self.ledger.close()
