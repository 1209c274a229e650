"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from demur.agents.records.fields import NEEDS_CONTENT, Fields, Record, folded
from demur.agents.records.lines import numbered_lines
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30


def records(file: BinaryIO, name: str, fields: Fields) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ITEM_BYTES))
    header_line, separator = _find_header(file, name, fields)
    rows = _rows(file, name, header_line, separator)
    header, location = next(rows)
    names = [folded(cell) for cell in header]
    if repeated := next((cell for cell in names if fields.wants(cell) and names.count(cell) > 1), None):
        raise InputError(f"two columns are called {repeated!r}", location)
    for cells, location in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            problem = (
                f"{len(cells)} cells under {len(header)} headings; put text with {separator!r} in quotes"
            )
            raise InputError(problem, location)
        if len(cells) < len(header) and any(fields.wants(column) for column in names[len(cells) :]):
            raise InputError(f"only {len(cells)} of the header's {len(header)} cells", location)
        if [folded(cell[: limits.NAME_CHARS]) for cell in cells] != names:
            yield dict(zip(header, cells, strict=False)), location


def _find_header(file: BinaryIO, name: str, fields: Fields) -> tuple[int, str]:
    """The first line and separator that give the most of the wanted names."""
    candidates = []
    for number, line in islice(numbered_lines(file, name), HEADER_WITHIN):
        for separator in SEPARATORS:
            cells = {folded(cell.strip().strip('"')) for cell in line.split(separator, 1000)}
            if any(fields.holds_content(cell) for cell in cells):
                candidates.append((sum(map(fields.wants, cells)), number, separator))
    if not candidates:
        if not file.tell():
            raise InputError("holds no items", Location(name))
        raise InputError(f"found no header for items. {NEEDS_CONTENT}", Location(name, 1))
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _rows(file: BinaryIO, name: str, first: int, separator: str) -> Iterator[tuple[list[str], Location]]:
    lines = (line.rstrip("\r\n") + "\n" for number, line in numbered_lines(file, name) if number >= first)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    location = Location(name, first)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield cells, location
            location = Location(name, first + reader.line_num)
    except csv.Error as error:
        raise InputError(f"not valid CSV ({error}); is a quote left open?", location) from error
