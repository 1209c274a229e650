"""One field of a reference beside the same field of a record."""

from dataclasses import dataclass
from enum import IntEnum


class Standing(IntEnum):
    SAME = 0
    HARMLESS = 1
    UNCONFIRMED = 2
    """The record is of another version of the work, and cannot speak to this field."""
    DOUBTFUL = 3
    WRONG = 4


Grade = tuple[Standing, str]
"""A standing, and the note that explains it."""

SAME: Grade = (Standing.SAME, "")


@dataclass(frozen=True, slots=True)
class FieldMatch:
    field: str
    cited: str | None
    found: str | None
    standing: Standing
    note: str = ""

    @property
    def agrees(self) -> bool:
        return self.standing <= Standing.HARMLESS
