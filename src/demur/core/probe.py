from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from demur.core.evidence import Finding
from demur.core.items import Work


@runtime_checkable
class Probe(Protocol):
    """Re-derives a fact about one output or claim. Silence confirms nothing."""

    @property
    def name(self) -> str: ...

    @property
    def criterion(self) -> str:
        """What it tests, in one sentence that needs no rationale."""

    @property
    def upstream(self) -> tuple[str, ...]:
        """Where its own data comes from."""

    @property
    def waits(self) -> bool:
        """It waits on a process or on users' code, so the gate runs it in a thread, one item at a time."""

    def covers(self, item_class: str) -> bool: ...

    def examine(self, work: Work) -> Iterable[Finding]: ...
