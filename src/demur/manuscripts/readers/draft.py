"""What a format's reader gives: marked-up blocks whose citations are not yet tied to references."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Caption, Concealment, Fragment, Reference, Row, Table, UnseenText
from demur.core.unread import Unread
from demur.references.parsing import marks

TABLE_CAPTION = re.compile(r"\s*(?:Supplementa\w+ )?Tab(?:le|elle|\.)\s*(?:[A-Z]?\d+(?!\d| [a-z])|:)|:\s")


class BlockKind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    """Of a list. In a reference list it is exactly one entry, however many lines it has."""


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    text: str
    lines: Sequence[Location]
    """Where each line of the text stands. The last serves for any further lines."""
    level: int = 1

    def at(self, line: int) -> Location:
        return self.lines[min(line, len(self.lines) - 1)]


@dataclass(frozen=True, slots=True)
class ListEntry:
    """One entry of a printed list of references."""

    label: str | None
    text: str
    location: Location


@dataclass(slots=True)
class Draft:
    file: str
    blocks: list[Block] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    """Entries that are printed whether or not they are cited."""
    library: list[Reference] = field(default_factory=list)
    """Entries that count only if cited."""
    lists: list[list[ListEntry]] = field(default_factory=list)
    """Printed lists that the format's reader has found and cut. If there is none, the blocks are searched."""
    also_cited: list[Fragment] = field(default_factory=list)
    """Keys cited outside the text; `*` is the whole library."""
    links_cite: bool = False
    """In this format a link may be the only mention of a source."""
    hidden: list[Fragment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    damaged: dict[str, Unread] = field(default_factory=dict)
    """Entries of the library that could not be read, by key. Each counts only if it is cited."""
    unseen: list[UnseenText] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    """Those that the markup declares. Any that are typed as paragraphs are found later."""
    dangling: list[Fragment] = field(default_factory=list)

    def add(self, kind: BlockKind, text: str, location: Location, level: int = 1) -> None:
        if text.strip():
            self.blocks.append(Block(kind, text, (location,), level))

    def conceal(self, text: str, location: Location, how: Concealment) -> None:
        if any(map(str.isalpha, text)):
            self.unseen.append(UnseenText(marks.plain(text), location, how))

    def offer_caption(self, text: str, location: Location) -> None:
        """A table with no caption above it takes one that stands directly below."""
        if not self.tables or self.tables[-1].caption or not TABLE_CAPTION.match(text):
            return
        rows = self.tables[-1].rows
        if rows and (location.line or 0) - (rows[-1].location.line or 0) <= 2:
            self.tables[-1] = Table(text.lstrip(": "), rows)

    def caption_above(self) -> str:
        """In APA style the label and the title are two paragraphs."""
        above = [block.text for block in self.blocks[-2:]]
        while above and (not TABLE_CAPTION.match(above[0]) or (above[1:] and len(above[0]) > 20)):
            del above[0]
        caption = " ".join(above).lstrip(": ")
        return "" if self.tables and self.tables[-1].caption == caption else caption


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    columns: int = 1
    rows: int = 1


def grid(rows: Sequence[tuple[Sequence[Cell], Location]], *, placeholders: bool = False) -> tuple[Row, ...]:
    """Repeats each spanning cell. With `placeholders`, the rows that it covers have empty cells for it."""
    above: dict[int, tuple[str, int]] = {}
    filled = []
    for index, (cells, location) in enumerate(rows):
        covered = {column: text for column, (text, until) in above.items() if index < until}
        texts: list[str] = []
        for cell in cells:
            while not placeholders and len(texts) in covered:
                texts.append(covered[len(texts)])
            if len(texts) + cell.columns > limits.TABLE_COLUMNS:
                raise InputError(f"a table has more than {limits.TABLE_COLUMNS} columns", location)
            for column in range(len(texts), len(texts) + max(cell.columns, 1)):
                texts.append(cell.text.strip() or covered.get(column, ""))
                if cell.rows > 1:
                    above[column] = (texts[-1], index + cell.rows)
        while len(texts) in covered:
            texts.append(covered[len(texts)])
        if any(texts):
            filled.append(Row(tuple(texts), location))
    return tuple(filled)


def span(text: str | None) -> int:
    """A count of rows or columns as a file spells it."""
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 1
