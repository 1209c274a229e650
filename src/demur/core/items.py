"""An item is one thing to verify."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from demur.core.evidence import Advice, Finding, Truth, Vote
from demur.core.location import Location
from demur.core.subjects import ManuscriptSubject, Subject
from demur.core.unread import Unread

Json = dict[str, Any]

DEFAULT_CLASS = "default"
CONTENT = ("output", "claim", "messages", "diff", "votes")
FIELDS = (
    "id",
    "class",
    "task",
    "rationale",
    "source",
    "model",
    "upstream",
    "truth",
    "case",
    "ignore",
    *CONTENT,
)


def field_name(given: str) -> str:
    if (name := given.strip().casefold()) not in FIELDS:
        raise ValueError(f"an item has no field {given!r}; it has {', '.join(FIELDS)}")
    return name


class Kind(StrEnum):
    OUTPUT = "output"
    REFERENCE = "reference"
    CLAIM = "claim"
    STATISTIC = "statistic"
    NUMBER = "number"
    TEXT = "text"
    """A sentence or an entry in which something was left behind, such as a placeholder."""
    UNREAD = "unread"
    """A part of the input that no reader understood."""

    @property
    def takes_judgement(self) -> bool:
        """Outputs and claims go to the panel and the audit; the rest is looked up or recomputed."""
        return self in (Kind.OUTPUT, Kind.CLAIM)


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: Any
    """Parsed JSON, or the text as given where it is not JSON."""


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    """system, user, assistant or tool."""
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class Work:
    """What a probe or a judge may read. It has no place for the rationale, a vote or the truth."""

    id: str
    item_class: str = DEFAULT_CLASS
    task: str | None = None
    output: str | None = None
    """The answer; or the claim, reference, statistic or number as it is written."""
    source: str | None = None
    messages: tuple[Message, ...] = ()
    diff: str | None = None
    cut_off: str | None = None
    """Why the run ended before its work did, in the words of its log."""

    @property
    def size(self) -> int:
        """Roughly, in characters."""
        texts = (self.task, self.output, self.source, self.diff, *(turn.content for turn in self.messages))
        return sum(len(text) for text in texts if text)


@dataclass(frozen=True, slots=True)
class Item:
    work: Work
    location: Location
    kind: Kind = Kind.OUTPUT
    rationale: str | None = None
    model: str | None = None
    upstream: tuple[str, ...] = ()
    votes: tuple[Vote, ...] = ()
    """Votes that came with the item. They stand in for a panel only where there is none."""
    truth: Truth | None = None
    findings: tuple[Finding, ...] = ()
    """These findings come from the probes that need a whole manuscript, and so run before the gate."""
    advice: tuple[Advice, ...] = ()
    subject: Subject | None = None
    case: str | None = None
    """It names a task that is run again and again."""
    unread: tuple[Unread, ...] = ()
    """The parts of this item that its reader did not understand."""
    context: str | None = None
    """The table, the n or the sentence that a number or a statistic was held against."""
    lineage: str | None = None
    """It names the manuscript that the item is from, across revisions."""
    document: str | None = None
    """The manuscript's main file, where the item may stand in another."""

    @classmethod
    def for_unread(cls, part: Unread) -> "Item":
        digest = hashlib.sha256(f"{part.code}\n{part.text}\n{part.location}".encode(errors="replace"))
        work = Work(f"unread-{digest.hexdigest()[:6]}", f"unread/{part.code}", output=part.text)
        return cls(work, part.location, Kind.UNREAD, unread=(part,))

    @property
    def id(self) -> str:
        return self.work.id

    @property
    def item_class(self) -> str:
        return self.work.item_class

    @property
    def from_manuscript(self) -> bool:
        return isinstance(self.subject, ManuscriptSubject)
