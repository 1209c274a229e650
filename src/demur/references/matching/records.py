"""What a registry says, in one shape whichever registry it is."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class Nature(StrEnum):
    RETRACTION = "retraction"
    CONCERN = "expression of concern"
    CORRECTION = "correction"
    REINSTATEMENT = "reinstatement"


@dataclass(frozen=True, slots=True)
class Notice:
    nature: Nature
    source: str
    issued: date | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Record:
    source: str
    id: str
    titles: tuple[str, ...] = ()
    """Any of them is a fair citation: a translation, an earlier version's."""
    authors: tuple[str, ...] = ()
    """A name reads "Family, Given" where the split is known."""
    et_al: bool = False
    years: tuple[int, ...] = ()
    """The year of issue first; then those of print, online or later versions."""
    venues: tuple[str, ...] = ()
    """Names for the one venue, the fullest first."""
    volume: str | None = None
    pages: str | None = None
    doi: str | None = None
    url: str | None = None
    preprint: bool = False
    abstract: str | None = None
    notices: tuple[Notice, ...] = ()
    second_hand: bool = False
    """Merged by machine from other sources: it can confirm a reference, never fault one."""
    venue_prefixes: tuple[str, ...] | None = None
    """The DOI prefixes in use at this venue, where the registry knows the venue well enough to say."""

    @property
    def title(self) -> str | None:
        return self.titles[0] if self.titles else None


@dataclass(frozen=True, slots=True)
class Answer:
    """One look-up of one reference: found, absent or failed."""

    source: str
    records: tuple[Record, ...] = ()
    """Candidates only. A search gives its nearest hits whether or not the work exists."""
    should_hold: bool = False
    """The reference says it is the kind of work that this registry lists."""
    holds_venue: bool = False
    """The registry holds the cited venue and year whole."""
    unregistered: str | None = None
    """A cited DOI or arXiv id that its own authority does not know."""
    failure: str | None = None
