"""The base of the probes that a config declares."""

from typing import NamedTuple

from demur.checks.globs import CaselessGlobs
from demur.config.checks import DeclaredTable
from demur.core.evidence import Finding, ProbeResult
from demur.core.probe import Probe


class CheckOutcome(NamedTuple):
    """What one test of a check came to."""

    result: ProbeResult
    code: str
    message: str
    basis: str | None = None


class DeclaredProbe(Probe):
    def __init__(self, name: str, table: DeclaredTable) -> None:
        self.name = name
        self.upstream = table.upstream
        self.in_shadow = table.shadow
        self.classes = table.classes if "classes" in table.model_fields_set else ()
        """The classes that the table names. Without any, it is about all work by agents."""
        self._covered = CaselessGlobs(table.classes)

    def covers(self, item_class: str) -> bool:
        return item_class in self._covered

    def not_applied(self, message: str, code: str) -> Finding:
        """Gives a finding that keeps the item from passing, since the user's demand was not tested."""
        return Finding(self.name, ProbeResult.UNKNOWN, message, code=code, unread=not self.in_shadow)
