"""The interface that every importer is written on, built in or not."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from demur.core.items import Json, Message
from demur.core.location import Location
from demur.core.unread import Unread

Record = tuple[Json, Location]
"""A JSON object from a file, and the place where it starts."""


@dataclass(frozen=True, slots=True)
class Grade:
    """What one of the logging tool's own graders said of a run."""

    grader: str
    value: Any
    """A word, a truth value or a number; None where the grader gave none."""
    reason: str | None = None
    passed: bool | None = None
    """The verdict, where the tool itself defines what the value means. A bare 1 or "yes" is no pass."""
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class LoggedRun:
    """One run in a log. It has no place for a reference answer, so that none can reach a judge."""

    location: Location
    messages: Sequence[Message | Json] = ()
    """Each is a `Message`, or a dictionary in any form that an item's `messages` may take."""
    id: str | None = None
    item_class: str | None = None
    case: str | None = None
    """The tool's own name for the task, if it runs that task again and again."""
    task: str | None = None
    """The task is by default the user's first message."""
    output: str | None = None
    """The output is by default the assistant's last text."""
    diff: str | None = None
    model: str | None = None
    grades: Sequence[Grade] = ()
    cut_off: str | None = None
    """Why the run ended early: an error, a limit or a cancellation. Such a run cannot pass."""
    unread: Sequence[Unread] = ()
    skipped: Sequence[Record] = ()
    """What the importer took for metadata. If it holds calls or replies after all, the run cannot pass."""
    note: str | None = None
    """A sentence for the report, which changes no outcome."""


class Importer(ABC):
    """An importer reads one tool's logs. Set `title`, and write `recognises` and `runs`."""

    title: str
    """It completes the sentence "This looks like …"."""
    resembles_items = False
    """True if its records can have an item's `output` or `messages`. Otherwise those are the user's own."""
    general = False
    """True for an importer that should be asked only after the others have declined."""

    @abstractmethod
    def recognises(self, record: Json) -> bool:
        """Say whether this object, one of the first in a file, shows the file to be in this format."""

    @abstractmethod
    def runs(self, records: Iterable[Record]) -> Iterable[LoggedRun | Unread]:
        """Read all the objects of one file. An `Unread` becomes an unchecked item of its own."""
