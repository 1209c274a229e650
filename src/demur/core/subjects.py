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
    """By citation key, where the passage came from."""
    type: Literal["claim"] = "claim"


@dataclass(frozen=True, slots=True)
class StatisticSubject(ManuscriptSubject):
    sentence: str = ""
    consistency: str | None = None
    recomputed_p: float | None = None
    places: tuple[Location, ...] = ()
    """Where a fault stands more than once, these are all its places."""
    type: Literal["statistic"] = "statistic"


@dataclass(frozen=True, slots=True)
class NumberSubject(ManuscriptSubject):
    sentence: str = ""
    """It is empty where the text is the whole sentence or row."""
    places: tuple[Location, ...] = ()
    type: Literal["number"] = "number"


@dataclass(frozen=True, slots=True)
class TextSubject(ManuscriptSubject):
    """A sentence or an entry in which something was left behind."""

    places: tuple[Location, ...] = ()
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


def subject_fields(subject: Subject | None) -> dict[str, Any]:
    """Gives the subject as dictionaries, lists, text and numbers."""
    fields = _plain(asdict(subject)) if subject else {}
    return {name: value for name, value in fields.items() if name != "type"}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    return value.value if isinstance(value, StrEnum) else value
