"""What an item is about, beyond its work. The JSON report gives a subject's fields beside the item's own."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal, TypeAlias

from demur.core.location import Location


class ReferenceStatus(StrEnum):
    VERIFIED = "verified"
    MISMATCH = "mismatch"
    RETRACTED = "retracted"
    NOT_FOUND = "not_found"
    UNCHECKED = "unchecked"


class Tier(StrEnum):
    HIGH_IMPACT = "HIGH-IMPACT"
    NEW_CHANGED = "NEW-CHANGED"
    RANDOM = "RANDOM"
    CONTROL = "CONTROL"


@dataclass(frozen=True, slots=True)
class ComparedField:
    field: str
    cited: str | None
    found: str | None
    agrees: bool
    note: str = ""
    correction: tuple[str, ...] = ()
    """The record's value, where the cited one is certainly wrong. Authors come one a name."""


@dataclass(frozen=True, slots=True)
class RecordLink:
    source: str
    id: str | None
    url: str | None


@dataclass(frozen=True, slots=True)
class CitingSentence:
    text: str
    place: str
    section: str | None


@dataclass(frozen=True, slots=True)
class TableExcerpt:
    """A table that an item stands in or was held against, or as much of a large one as a page shows."""

    caption: str
    header: tuple[tuple[str, ...], ...]
    rows: tuple[tuple[str, ...], ...]
    marked: int | None = None
    """The place among `rows` of the item's own row."""
    rows_above: int = 0
    rows_below: int = 0
    columns_beyond: int = 0
    """These three count what was left out."""


@dataclass(frozen=True, slots=True)
class FigureTrace:
    """What the result files hold for a printed figure that they do not bear out."""

    figure: str
    nearest: tuple[str, ...]
    expected: tuple[str, ...] = ()
    """The values that are filed under the names which the table gives the figure."""
    why: str = ""
    """How those names were arrived at."""


@dataclass(frozen=True, slots=True)
class ManuscriptSubject:
    text: str
    """The reference, claim, statistic or number as it is written."""


@dataclass(frozen=True, slots=True)
class ReferenceSubject(ManuscriptSubject):
    title: str | None = None
    status: ReferenceStatus = ReferenceStatus.UNCHECKED
    doi: str | None = None
    url: str | None = None
    year: int | None = None
    comparison: tuple[ComparedField, ...] = ()
    record: RecordLink | None = None
    tier: Tier | None = None
    tier_reasons: tuple[str, ...] = ()
    citing: tuple[CitingSentence, ...] = ()
    cross_model: str | None = None
    """The verdict of the model that looked the reference up, if one was asked."""
    type: Literal["reference"] = "reference"


@dataclass(frozen=True, slots=True)
class ClaimSubject(ManuscriptSubject):
    cites: tuple[str, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    """This says, for each citation key, where the passage came from."""
    sentence: str = ""
    """Where the text is only a citation, this is the sentence that it stands in."""
    type: Literal["claim"] = "claim"


@dataclass(frozen=True, slots=True)
class StatisticSubject(ManuscriptSubject):
    sentence: str = ""
    consistency: str | None = None
    recomputed_p: float | None = None
    places: tuple[Location, ...] = ()
    """Where a fault stands more than once, these are all its places."""
    tables: tuple[TableExcerpt, ...] = ()
    type: Literal["statistic"] = "statistic"


@dataclass(frozen=True, slots=True)
class NumberSubject(ManuscriptSubject):
    sentence: str = ""
    """It is empty where the text is the whole sentence or row."""
    places: tuple[Location, ...] = ()
    tables: tuple[TableExcerpt, ...] = ()
    traces: tuple[FigureTrace, ...] = ()
    type: Literal["number"] = "number"


@dataclass(frozen=True, slots=True)
class TextSubject(ManuscriptSubject):
    """A sentence or an entry in which something was left behind."""

    places: tuple[Location, ...] = ()
    sentence: str = ""
    type: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class ChangeSubject:
    """A change to a git repository."""

    base: str
    files: tuple[str, ...] = ()
    command: str = ""
    passed: tuple[str, ...] = ()
    """The tests that passed with the change, on every run."""
    failed: tuple[str, ...] = ()
    type: Literal["change"] = "change"


Subject: TypeAlias = (
    ReferenceSubject | ClaimSubject | StatisticSubject | NumberSubject | TextSubject | ChangeSubject
)
"""Each has a `type` of its own, by which the ledger tells them apart."""


_UNREPORTED = frozenset({"type", "tables", "traces"})
"""Tables and traces are for the review desk, and would swell a report."""


def subject_fields(subject: Subject | None) -> dict[str, Any]:
    """Gives the subject as dictionaries, lists, text and numbers."""
    fields = _plain(asdict(subject)) if subject else {}
    return {name: value for name, value in fields.items() if name not in _UNREPORTED}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    return value.value if isinstance(value, StrEnum) else value
