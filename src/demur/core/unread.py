"""How every reader says what it did not understand."""

from dataclasses import dataclass

from demur.core.evidence import Finding, ProbeResult
from demur.core.location import Location

READER = "reader"


@dataclass(frozen=True, slots=True)
class Unread:
    """A part of the input that could hold actions, claims or references, and that was not understood.

    Inside an item it keeps that item from passing. Outside any item it becomes an unchecked item of its own.
    """

    code: str
    """A stable name for the kind of gap, such as `unknown-block`."""
    problem: str
    remedy: str
    """What the user can do about it."""
    location: Location
    text: str = ""
    """The part itself, or its start."""

    def finding(self) -> Finding:
        message = f"{self.problem}; {self.remedy}"
        return Finding(READER, ProbeResult.UNKNOWN, message, code=self.code, basis=self.text, unread=True)
