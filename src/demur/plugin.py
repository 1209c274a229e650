"""All that a probe in another package, or a `python` check, needs from demur. It is public API."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TypeAlias

from demur.core import evidence
from demur.core.items import Message, ToolCall, Work

__all__ = ["Message", "Observation", "Probe", "ToolCall", "Work"]

Observation: TypeAlias = evidence.Finding
"""What `confirms`, `refutes` and `suspects` give. Its fields are not public."""


class Probe(ABC):
    """Set `name` and `criterion`, and write `examine`."""

    name: str
    criterion: str
    """What it tests, in one sentence."""
    upstream: tuple[str, ...] = ()
    """Where its own data comes from."""
    waits = False
    """True if it blocks. It then runs in a thread, one item at a time."""

    def covers(self, item_class: str) -> bool:
        return True

    @abstractmethod
    def examine(self, work: Work) -> Iterable[Observation]:
        """Silence confirms nothing."""

    def confirms(self, message: str, step: int | None = None) -> Observation:
        return evidence.Finding(self.name, evidence.Result.CONFIRMS, message, step=step)

    def refutes(self, message: str, step: int | None = None) -> Observation:
        return evidence.Finding(self.name, evidence.Result.REFUTES, message, step=step)

    def suspects(self, message: str, step: int | None = None) -> Observation:
        return evidence.Finding(self.name, evidence.Result.SUSPECTS, message, step=step)
