"""What the user has said about the items that are being read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from demur.config import Config


@dataclass(frozen=True, slots=True)
class ReadOptions:
    task: str | None = None
    item_class: str | None = None
    """This and `task` take the place of every item's own."""
    checked_classes: tuple[str, ...] = ()
    """The patterns of the classes that have checks or rules of their own."""
    grades: Mapping[str, str] = field(default_factory=dict)
    """For each imported grader, the values that pass."""
    note: Callable[[str], None] = lambda text: None
    """It is given each sentence that belongs among the report's notes."""

    @classmethod
    def of(cls, config: "Config") -> "ReadOptions":
        patterns = {name.casefold() for table in (*config.checks, *config.rules) for name in table.classes}
        return cls(checked_classes=tuple(sorted(patterns - {"*"})), grades=config.grades)
