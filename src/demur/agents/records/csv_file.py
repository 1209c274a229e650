"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from demur.agents.records.fields import NEEDS_CONTENT, Fields, NoItemsError, folded
from demur.agents.records.lines import numbered_lines
from demur.core import limits
from demur.core.errors import InputError
from demur.core.importer import Record
from demur.core.location import Location
from demur.files import decode

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30


class _Header(NamedTuple):
    line: int
    separator: str
    wanted: int
    """How many of its cells name a field."""
    filled: int


def records(file: BinaryIO, name: str, fields: Fields) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ITEM_BYTES))
    found = _find_header(file, name, fields)
    if found is None:
        return
    rows = _rows(file, name, found)
    header, location = next(rows)
    names = [folded(cell) for cell in header]
    if repeated := next((cell for cell in names if fields.wants(cell) and names.count(cell) > 1), None):
        raise InputError(f"two columns are called {repeated!r}", location)
    for cells, location in _answers(rows) if len(header) == 1 else _filled(rows, names):
        if any(cell.strip() for cell in cells[len(header) :]):
            problem = f"{len(cells)} cells under {len(header)} headings"
            raise InputError(f"{problem}; put text with {found.separator!r} in quotes", location)
        if len(cells) < len(header) and any(fields.wants(column) for column in names[len(cells) :]):
            raise InputError(f"only {len(cells)} of the header's {len(header)} cells", location)
        yield dict(zip(header, cells, strict=False)), location


Row = tuple[list[str], Location]


def _filled(rows: Iterator[Row], names: list[str]) -> Iterator[Row]:
    """Empty rows are left out, and so is the header where files were joined."""
    for cells, location in rows:
        if any(map(str.strip, cells)) and [folded(cell[: limits.NAME_CHARS]) for cell in cells] != names:
            yield cells, location


def _answers(rows: Iterator[Row]) -> Iterator[Row]:
    """In a single column, an empty line is an empty answer, unless nothing follows it."""
    blanks: list[Row] = []
    for cells, location in rows:
        if cells:
            yield from blanks
            yield cells, location
            blanks.clear()
        else:
            blanks.append(([""], location))


def _find_header(file: BinaryIO, name: str, fields: Fields) -> _Header | None:
    """The header is the first row that names a field of content, unless that row is only a title."""
    lines = list(islice(_lines(file, name), HEADER_WITHIN))
    if not any(map(str.strip, lines)):
        return None
    rows = {separator: dict(_first_rows(lines, separator)) for separator in SEPARATORS}
    candidates = [
        _Header(line, separator, sum(map(fields.wants, cells)), sum(map(bool, cells)))
        for separator in SEPARATORS
        for line, cells in rows[separator].items()
        if any(map(fields.holds_content, cells))
    ]
    if not candidates:
        raise NoItemsError(f"found no header for items. {NEEDS_CONTENT}", Location(name, 1))
    first = min(candidates, key=lambda header: (header.line, -header.wanted))
    if first.filled > 1:
        return first
    below = (header for header in candidates if header.line in rows[first.separator])
    return min(below, key=lambda header: (-header.wanted, header.line))


def _first_rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """A line inside a quoted cell starts no row, however much it looks like a header."""
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield line, [folded(cell[: limits.NAME_CHARS]) for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        return  # If this is the file's separator, reading the rows reports the fault.


def _lines(file: BinaryIO, name: str) -> Iterator[str]:
    for number, line in numbered_lines(file, name):
        yield decode(line, Location(name, number)).rstrip("\r\n") + "\n"


def _rows(file: BinaryIO, name: str, header: _Header) -> Iterator[Row]:
    lines = islice(_lines(file, name), header.line - 1, None)
    reader = csv.reader(lines, delimiter=header.separator, strict=True, skipinitialspace=True)
    location = Location(name, header.line)
    try:
        for cells in reader:
            yield cells, location
            location = Location(name, header.line + reader.line_num)
    except csv.Error as error:
        raise InputError(f"not valid CSV ({error}); is a quote left open?", location) from error
