"""A table's rows and columns, from where its words stand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from demur.core import limits
from demur.manuscripts.readers.pdf.lines import Line, line_of, runs_of
from demur.manuscripts.readers.pdf.words import Word
from demur.references.parsing import marks

Cells = list[str]

_CELL_GAP = 0.5
"""In ems. The space between two words is narrower."""
_NUMERIC = re.compile(r"[<>≤≥~$€£+−–\ufffd-]? ?[.·]?\d[\d.,·]*(?![\d.,·]*[ -]?[^\W\d]{3})")
_SAMPLE_SIZE = re.compile(r"\b[Nn] ?[=¼\ufffd]|\bCI\b")
_RUNS_ON = re.compile(r"[a-z(\[±&/]|to ")
_BREAKS_OFF = re.compile(r"(?:[,;±=<>/&(–-]|\b(?:and|or|of|to|vs\.?))\Z")
_LOOSE_SIGN = re.compile(r"\A([−–-]) (?=\d)")
_MOST_CLASHES = 0.15
_HEADER_LINES = 8


@dataclass(slots=True)
class _Column:
    left: float
    right: float

    def overlap(self, piece: Line) -> float:
        return min(self.right, piece.right) - max(self.left, piece.left)


def read_cells(lines: Sequence[Line]) -> tuple[list[Cells], list[Cells]] | None:
    """The header's rows and the body's. None if the words do not fall into columns."""
    rows = pieces_by_row(lines)
    start = _first_of_body(rows)
    columns = _columns(rows[start:], rows[:start])
    if len(rows) < 2 or not 2 <= len(columns) <= limits.TABLE_COLUMNS:
        return None
    placed = [_placed(row, columns) for row in rows[start:]]
    if sum(clashes for _, clashes in placed) > _MOST_CLASHES * len(placed):
        return None
    body = _unwrapped([cells for cells, _ in placed], rows[start:])
    return _header(rows[:start], columns), body


def pieces_by_row(lines: Sequence[Line]) -> list[list[Line]]:
    """The runs of words, level by level from the top, and from left to right in each."""
    levels: list[list[Line]] = []
    runs = (line_of(run, line.page) for line in lines for run in runs_of(line.words, _CELL_GAP))
    for run in sorted(runs, key=lambda run: -run.baseline):
        top = levels[-1][0] if levels else None
        if top and top.baseline - run.baseline < 0.45 * max(top.size, run.size):
            levels[-1].append(run)
        else:
            levels.append([run])
    return [_pieces(level) for level in levels]


def _pieces(level: list[Line]) -> list[Line]:
    words: list[Word] = [word for run in sorted(level, key=lambda run: run.left) for word in run.words]
    return [line_of(run, level[0].page) for run in runs_of(words, _CELL_GAP)]


def is_numeric(text: str) -> bool:
    return bool(_NUMERIC.match(text)) and not _SAMPLE_SIZE.search(text)


def _first_of_body(rows: list[list[Line]]) -> int:
    """The first row with a number beside its label, or else the second row that has a label of its own."""
    edge = min((row[0].left for row in rows), default=0)
    has_label = False
    for place, row in enumerate(rows[:_HEADER_LINES]):
        is_at_edge = row[0].left < edge + 2 * row[0].size
        has_number = any(is_numeric(piece.text) for piece in row[1:])
        if (
            has_label
            and is_at_edge
            and (row[0].text[0].isupper() or (len(row) == 1 and row[0].text[0] != "("))
        ):
            return place
        if place and has_number and (len(row) > 2 or not is_numeric(row[0].text) or is_at_edge):
            while place > 1 and len(rows[place - 1]) == 1 and rows[place - 1][0].left < edge + row[0].size:
                place -= 1
            return place
        has_label |= is_at_edge and len(row) > 1
    return next((place for place, row in enumerate(rows, 1) if len(row) > 1), 1)


def _columns(body: list[list[Line]], header: list[list[Line]]) -> list[_Column]:
    """The fullest rows mark the columns out. A piece that crosses two of them changes neither."""
    columns: list[_Column] = []
    for row in sorted((row for row in body if len(row) > 1), key=len, reverse=True):
        for piece in row:
            under = [column for column in columns if column.overlap(piece) > 0]
            if not under:
                columns.append(_Column(piece.left, piece.right))
            elif len(under) == 1:
                under[0].left, under[0].right = (
                    min(under[0].left, piece.left),
                    max(under[0].right, piece.right),
                )
    columns.sort(key=lambda column: column.left)
    edge = min((row[0] for row in body), key=lambda piece: piece.left, default=None)
    if edge and columns and edge.right < columns[0].left:
        columns.insert(0, _Column(edge.left, edge.right))
    for left, right in reversed(list(pairwise(columns[:]))):
        if _are_one(left, right, body, header):
            left.right = right.right
            columns.remove(right)
    return columns


def _are_one(left: _Column, right: _Column, body: list[list[Line]], header: list[list[Line]]) -> bool:
    """Either no row fills both, as with indented labels, or the right holds the "(12.5)" of "25 (12.5)"."""

    def within(column: _Column, row: list[Line]) -> list[Line]:
        return [piece for piece in row if column.overlap(piece) > 0]

    def fills_both(row: list[Line]) -> bool:
        return bool(set(within(left, row)) - set(within(right, row))) and bool(
            set(within(right, row)) - set(within(left, row))
        )

    if any(map(fills_both, header)):
        return False
    both = [row for row in body if fills_both(row)]
    return all(
        within(right, row)[0].text.startswith(("(", "[", "±")) or within(left, row)[-1].text.endswith("±")
        for row in both
    )


def _nearest(piece: Line, columns: list[_Column]) -> int:
    return max(range(len(columns)), key=lambda place: columns[place].overlap(piece))


def _placed(row: list[Line], columns: list[_Column]) -> tuple[Cells, bool]:
    """The row's cells, and whether two numbers fell into one or a number lies across two."""
    cells, clashes = [""] * len(columns), False
    for piece in row:
        under = [place for place, column in enumerate(columns) if column.overlap(piece) > 0]
        numbers = _split_at_columns(piece, columns) if len(under) > 1 and len(row) > 1 else [piece]
        for part in numbers:
            place = (
                under[0]
                if under and len(numbers) == 1 and not is_numeric(part.text)
                else _nearest(part, columns)
            )
            clashes |= bool(place and is_numeric(cells[place]) and is_numeric(part.text))
            cells[place] = f"{cells[place]} {part.text}".lstrip()
    return cells, clashes


def _split_at_columns(piece: Line, columns: list[_Column]) -> list[Line]:
    """Two cells that nearly touch are told apart by the gutter that the other rows leave."""
    parts: list[list[Word]] = [[piece.words[0]]]
    for before, word in pairwise(piece.words):
        opens_cell = word.left - before.right > 0.15 * word.size and is_numeric(word.text)
        if opens_cell and any(
            before.right - 1 < b.left and word.left > a.right - 1 and before.left < a.right
            for a, b in pairwise(columns)
        ):
            parts.append([])
        parts[-1].append(word)
    return [line_of(part, piece.page) for part in parts]


def _unwrapped(lines: list[Cells], pieces: list[list[Line]]) -> list[Cells]:
    """A cell's text may wrap, so one row may have several lines."""
    drops = [0.0, *((a[0].baseline - b[0].baseline) / max(b[0].size, 1) for a, b in pairwise(pieces))]
    between_rows = sorted(drop for drop, cells in zip(drops[1:], lines[1:], strict=True) if cells[0]) or [0.0]
    pitch = between_rows[len(between_rows) // 2]
    rows: list[Cells] = []
    for cells, drop in zip(lines, drops, strict=False):
        if rows and _continues(rows[-1], cells, drop, is_tight=drop < 0.85 * pitch):
            rows[-1] = [_join(*pair) for pair in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    return [[_LOOSE_SIGN.sub(r"\1", cell) for cell in row] for row in rows]


def _continues(row: Cells, line: Cells, drop: float, *, is_tight: bool) -> bool:
    """`is_tight`: the line is closer to the one above than rows are."""
    shared = [(above, below) for above, below in zip(row, line, strict=True) if above and below]
    if not shared:
        return drop < 0.9 or not line[0]
    if any(
        not _runs_on(above, below) and (is_numeric(above) or is_numeric(below)) for above, below in shared
    ):
        return False
    if not line[0]:
        return is_tight or 2 * sum(_runs_on(*pair) for pair in shared) > len(shared)
    # "pH" opens a label, and where all labels are in lower case that says nothing.
    opens_label = re.match(r"[a-z]{1,2}[A-Z-]", line[0]) or row[0][:1].islower()
    return drop < 1.7 and (
        _is_open(row[0]) or is_tight or (bool(_RUNS_ON.match(line[0])) and not opens_label)
    )


def _is_open(text: str) -> bool:
    return (text not in "-–" and bool(_BREAKS_OFF.search(text))) or text.count("(") > text.count(")")


def _runs_on(above: str, below: str) -> bool:
    return _is_open(above) or (len(below) > 2 and bool(_RUNS_ON.match(below)))


def _join(above: str, below: str) -> str:
    if above.endswith(("-", "–")) and len(above) > 1:
        return above + below
    return f"{above} {below}".strip()


def _header(lines: list[list[Line]], columns: list[_Column]) -> list[Cells]:
    """A line that has a heading over several columns is a row. The other lines are wrapped text."""
    rows: list[Cells] = []
    is_open = False
    for line in reversed(lines):
        cells, spans = [""] * len(columns), False
        for piece in line:
            under = [
                place for place, column in enumerate(columns) if column.overlap(piece) > 0.3 * piece.size
            ]
            # A heading may be wider than its numbers, and reach over those of a neighbour that has its own.
            under = [
                place for place in under if not any(_owns(other, piece, columns[place]) for other in line)
            ]
            spans |= len(under) > 1 and bool(rows)
            for place in under or [_nearest(piece, columns)]:
                cells[place] = _join(cells[place], piece.text)
        if rows and (grouped := _over_groups(line, columns, rows[0])):
            cells, spans = grouped, True
        if is_open and not spans:
            rows[0] = [_join(*pair) for pair in zip(cells, rows[0], strict=True)]
        else:
            rows.insert(0, cells)
            is_open = True
    return rows


def _owns(other: Line, piece: Line, column: _Column) -> bool:
    return other is not piece and column.overlap(other) > column.overlap(piece)


def _over_groups(line: list[Line], columns: list[_Column], below: Cells) -> Cells | None:
    """Where the headings below repeat, as "HR, p, HR, p" does, each repeat has one heading over it."""
    labels = [marks.plain(cell) for cell in below]
    for period in range(2, len(labels) // 2 + 1):
        for first in range(len(labels) - 2 * period + 1):
            unit = labels[first : first + period]
            starts = range(first, len(labels) - period + 1, period)
            repeats = starts[
                : next((n for n, at in enumerate(starts) if labels[at : at + period] != unit), None)
            ]
            owners = [_nearest(piece, columns) for piece in line]
            over = [
                [p for p, at in zip(line, owners, strict=True) if 0 <= at - start < period]
                for start in repeats
            ]
            if len(repeats) > 1 and len(set(unit)) > 1 and all(unit) and all(len(each) == 1 for each in over):
                cells = [""] * len(columns)
                for piece, place in zip(line, owners, strict=True):
                    cells[place] = piece.text
                for start, (piece,) in zip(repeats, over, strict=True):
                    cells[start : start + period] = [piece.text] * period
                return cells
    return None
