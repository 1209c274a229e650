"""Finds the tables behind a checked text, and cuts them to what a reviewer needs."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from demur.core.excerpts import one_line
from demur.core.location import Location
from demur.core.manuscript import Table
from demur.core.subjects import TableExcerpt
from demur.manuscripts.numbers.grid import Grid
from demur.manuscripts.scanning import CheckedText, Paper, table_context

ROWS_IN_DOUBT, ROWS_OTHERWISE = 30, 7
MOST_HEADER_ROWS, MOST_COLUMNS, MOST_TABLES = 4, 24, 3
CELL_CHARS, CAPTION_CHARS = 120, 600
OPENING_CHARS = 300
"""A long context is cut, so a table is told by this much of its start."""


class TableFinder:
    def __init__(self, paper: Paper) -> None:
        self._tables = paper.manuscript.tables
        self._openings = [_flat(table_context(table))[:OPENING_CHARS] for table in self._tables]
        self._header_sizes: dict[int, int] = {}
        self._rows: dict[Location, list[tuple[int, int, str]]] = defaultdict(list)
        for number, table in enumerate(self._tables):
            for place, row in enumerate(table.rows):
                self._rows[row.location].append((number, place, " | ".join(row.cells)))

    def behind(self, checked: CheckedText) -> tuple[TableExcerpt, ...]:
        context = _flat(checked.context)
        named = [number for number, opening in enumerate(self._openings) if opening and opening in context]
        own = next(self._own_rows(checked, named), None)
        places: dict[int, int | None] = {own[0]: own[1]} if own else dict.fromkeys(named[:MOST_TABLES])
        in_doubt = any(finding.speaks_against for finding in checked.findings)
        room = ROWS_IN_DOUBT if in_doubt else ROWS_OTHERWISE
        return tuple(self._excerpt(number, place, room) for number, place in places.items())

    def _own_rows(self, checked: CheckedText, named: list[int]) -> Iterator[tuple[int, int]]:
        """A PDF's rows share their page, so a row is told by its text too. The surest match comes first."""
        here = [row for row in self._rows.get(checked.location, ()) if not named or row[0] in named]
        yield from ((number, place) for number, place, text in here if text == checked.text)
        cell = checked.sentence or checked.text
        yield from ((number, place) for number, place, text in here if cell in text)
        label, bar, _ = checked.text.partition(" | ")
        yield from ((number, place) for number, place, text in here if bar and text.startswith(label + bar))
        if named and len(here) == 1 and checked.text != self._tables[here[0][0]].caption:
            yield here[0][:2]

    def _excerpt(self, number: int, place: int | None, room: int) -> TableExcerpt:
        table = self._tables[number]
        if number not in self._header_sizes:
            self._header_sizes[number] = _header_size(table)
        size = self._header_sizes[number]
        start = max(size, min((place or 0) - room // 2, len(table.rows) - room))
        header, rows = (
            tuple(tuple(one_line(cell, CELL_CHARS) for cell in row.cells[:MOST_COLUMNS]) for row in part)
            for part in (table.rows[:size], table.rows[start : start + room])
        )
        return TableExcerpt(
            one_line(table.caption, CAPTION_CHARS),
            header,
            rows,
            marked=place - start if place is not None and place >= start else None,
            rows_above=start - size,
            rows_below=len(table.rows) - start - len(rows),
            columns_beyond=max(0, len(table.rows[0].cells) - MOST_COLUMNS),
        )


def _header_size(table: Table) -> int:
    """The header ends at the first row of figures. A table that opens with none has one header row."""
    top = Table("", table.rows[: MOST_HEADER_ROWS + 1])
    first = next((row.text for row in Grid.of(top).rows), None)
    above = takewhile(lambda row: " | ".join(row.cells) != first, top.rows)
    return max(1, len(list(above))) if first else 1


def _flat(text: str) -> str:
    return " ".join(text.split())
