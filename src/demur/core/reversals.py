"""Known reversals: the classes in which a person has found a wrong pass."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from enum import StrEnum


class Classes(Set[str]):
    """Names of classes. Letter case does not tell two apart, and the first spelling is kept."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names: dict[str, str] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        self._names.setdefault(name.casefold(), name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.casefold() in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names.values())

    def __len__(self) -> int:
        return len(self._names)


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

    seen: int = 0
    _causes: dict[str, dict[str | None, Reversal]] = field(default_factory=dict)

    def causes(self, item_class: str) -> list[Reversal]:
        """The additions that stand, oldest first."""
        return list(self._causes.get(item_class.casefold(), {}).values())

    def classes(self, configured: Iterable[str] = ()) -> Classes:
        added = (next(iter(causes.values())).item_class for causes in self._causes.values())
        return Classes((*configured, *added))

    def apply(self, changes: Iterable[Reversal]) -> "KnownReversals":
        for reversal in changes:
            causes = self._causes.setdefault(name := reversal.item_class.casefold(), {})
            if reversal.change is Change.ADD:
                causes[reversal.item_key] = reversal
            elif reversal.change is Change.WITHDRAW:
                causes.pop(reversal.item_key, None)
            if reversal.change is Change.RETIRE or not causes:
                del self._causes[name]
            self.seen = reversal.number
        return self
