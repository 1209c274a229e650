"""Known reversals: the classes in which a person has found a wrong pass."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum


class Change(StrEnum):
    ADD = "add"
    WITHDRAW = "withdraw"
    """The decision behind one addition was undone or superseded."""
    RETIRE = "retire"


@dataclass(frozen=True, slots=True)
class Reversal:
    item_class: str
    change: Change
    author: str
    note: str = ""
    item_key: str | None = None
    """The item whose reversal caused it; None where a person named the class."""
    number: int = 0
    at: float = 0.0


@dataclass(slots=True)
class KnownReversals:
    """A class is known for as long as any addition of it stands."""

    causes: dict[str, dict[str | None, Reversal]] = field(default_factory=dict)
    seen: int = 0

    def apply(self, changes: Iterable[Reversal]) -> "KnownReversals":
        for reversal in changes:
            causes = self.causes.setdefault(reversal.item_class, {})
            if reversal.change is Change.ADD:
                causes[reversal.item_key] = reversal
            elif reversal.change is Change.WITHDRAW:
                causes.pop(reversal.item_key, None)
            if reversal.change is Change.RETIRE or not causes:
                del self.causes[reversal.item_class]
            self.seen = reversal.number
        return self
