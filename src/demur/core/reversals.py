"""The record of wrong passes and clean reviews by class, from which the known reversals follow."""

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


class ReversalChange(StrEnum):
    ADD = "add"
    CLEAN = "clean"
    """A person called one of the class's accepted items good."""
    WITHDRAW = "withdraw"
    """The decision behind one addition or clean review was undone or superseded."""
    RETIRE = "retire"


@dataclass(frozen=True, slots=True)
class Reversal:
    item_class: str
    change: ReversalChange
    author: str
    note: str = ""
    item_key: str | None = None
    """The item whose review caused it; None where a person named the class."""
    number: int = 0
    at: float = 0.0


@dataclass(slots=True)
class ReversalLog:
    """The additions and clean reviews that stand, for each class that has an addition."""

    seen: int = 0
    _causes: dict[str, dict[str | None, Reversal]] = field(default_factory=dict)
    _clean: dict[str, dict[str | None, int]] = field(default_factory=dict)

    def causes(self, item_class: str) -> list[Reversal]:
        """The additions that stand, oldest first."""
        return sorted(self._causes.get(item_class.casefold(), {}).values(), key=lambda cause: cause.number)

    def clean_runs(self) -> dict[str, int]:
        """Each class, with the number of its clean reviews since its latest addition."""
        return {
            causes[0].item_class: sum(number > causes[-1].number for number in self._clean[name].values())
            for name in self._causes
            if (causes := self.causes(name))
        }

    def apply(self, changes: Iterable[Reversal]) -> "ReversalLog":
        for reversal in changes:
            causes = self._causes.setdefault(name := reversal.item_class.casefold(), {})
            clean = self._clean.setdefault(name, {})
            if reversal.change is ReversalChange.ADD:
                causes[reversal.item_key] = reversal
            elif reversal.change is ReversalChange.CLEAN:
                clean[reversal.item_key] = reversal.number
            elif reversal.change is ReversalChange.WITHDRAW:
                causes.pop(reversal.item_key, None)
                clean.pop(reversal.item_key, None)
            if reversal.change is ReversalChange.RETIRE or not causes:
                del self._causes[name], self._clean[name]
            self.seen = reversal.number
        return self
