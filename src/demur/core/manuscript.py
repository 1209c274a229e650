"""A manuscript as every reader gives it, whatever the format. All text is plain Unicode."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from demur.core.location import Location
from demur.core.unread import Unread


class Part(StrEnum):
    ABSTRACT = "abstract"
    METHODS = "methods"
    RESULTS = "results"
    CONCLUSION = "conclusion"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Reference:
    key: str
    """The citation key, else the number or place in the list. Unique in its manuscript."""
    text: str
    location: Location
    title: str | None = None
    other_titles: tuple[str, ...] = ()
    """Other readings of free text: another title boundary, a line-break hyphen kept or dropped."""
    authors: tuple[str, ...] = ()
    """One name each, as "Family, Given" where the split is known."""
    et_al: bool = False
    year: int | None = None
    venue: str | None = None
    volume: str | None = None
    pages: str | None = None
    doi: str | None = None
    arxiv: str | None = None
    url: str | None = None
    entry_type: str | None = None
    """BibTeX's word for it (article, inproceedings, book, misc), where known."""
    structured: bool = False
    """The fields were marked up in the file, not guessed from free text."""

    @property
    def parsed(self) -> bool:
        """Enough was read to look the work up."""
        return bool(self.title or self.doi or self.arxiv or self.url or (self.authors and self.year))


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """The text has no numeric or key-based citation markers, and its mathematics is plain text."""
    location: Location
    part: Part = Part.OTHER
    cites: tuple[str, ...] = ()
    """Keys of the references that it cites."""
    paragraph: int = 0


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[str, ...]
    """A cell that spans rows or columns is repeated in each."""
    location: Location


@dataclass(frozen=True, slots=True)
class Table:
    caption: str
    rows: tuple[Row, ...]
    """Header rows first."""
    cites: tuple[str, ...] = ()
    """Keys of the references that its cells cite."""


@dataclass(frozen=True, slots=True)
class Fragment:
    text: str
    location: Location
    sentence: str = field(default="", compare=False)
    """The sentence around it, where the reader knows that."""


class Concealment(StrEnum):
    """Why a person who reads the finished paper does not see a text that a program does."""

    COMMENT = "in a comment"
    HIDDEN = "marked as hidden"
    WHITE = "in the colour of the page"
    TINY = "too small to read"
    OFF_PAGE = "outside the page"


@dataclass(frozen=True, slots=True)
class UnseenText:
    text: str
    location: Location
    how: Concealment


@dataclass(frozen=True, slots=True)
class Caption:
    kind: Literal["table", "figure"]
    label: str
    """The text would call it so: "2", "S1" or "IV". LaTeX's captions are counted in their order."""
    text: str
    location: Location


@dataclass(frozen=True, slots=True)
class Manuscript:
    file: str
    references: tuple[Reference, ...] = ()
    """The references keep the order of their list, and include those that could not be parsed."""
    uncited: tuple[str, ...] = ()
    """Keys in a .bib file that the text never cites. They are not among `references`."""
    missing: tuple[Fragment, ...] = ()
    """Citations with no entry; the text is the key or marker."""
    sentences: tuple[Sentence, ...] = ()
    tables: tuple[Table, ...] = ()
    hidden: tuple[Fragment, ...] = ()
    """LaTeX text lost to a bare % after a number, from the number to the end of the line."""
    notes: tuple[str, ...] = ()
    """What else the user should know about the reading, such as a repeated key."""
    unread: tuple[Unread, ...] = ()
    unseen: tuple[UnseenText, ...] = ()
    """Text that is in the file but not on the page. None of it is among the sentences."""
    captions: tuple[Caption, ...] = ()
    """These are of the tables and figures that exist, whether or not their content could be read."""
    dangling: tuple[Fragment, ...] = ()
    """Cross-references in markup, such as @fig-x or LaTeX's, whose target does not exist."""
