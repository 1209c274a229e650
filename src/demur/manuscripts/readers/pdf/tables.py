"""Finding a PDF's tables. Each starts from its caption, and reaches as far as the running text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise, takewhile

from demur.core.location import Location
from demur.core.manuscript import Caption, Row, Table
from demur.manuscripts.readers.captions import caption_in, opens_caption
from demur.manuscripts.readers.pdf.cells import Cells, is_numeric, pieces_by_row, read_cells
from demur.manuscripts.readers.pdf.lines import Line
from demur.manuscripts.readers.pdf.prose import Typeface, is_caption
from demur.manuscripts.readers.sections import opens_references

_WIDEST_GAP = 4.5
"""In ems, between two rows."""
_CONTINUED = re.compile(r"\bcont(?:inued|\.|['’]d)", re.IGNORECASE)


class _Side(Enum):
    BELOW = auto()
    ABOVE = auto()
    BESIDE = auto()


@dataclass(slots=True)
class _Found:
    lines: list[Line]
    header: list[Cells]
    body: list[Cells]
    gap: float = 0
    """From its caption."""


@dataclass(slots=True)
class Tables:
    read: list[Table] = field(default_factory=list)
    unread: list[Caption] = field(default_factory=list)
    lines: set[Line] = field(default_factory=set)
    """Those that the tables' cells are made of."""


def find_tables(sheets: Sequence[list[Line]], face: Typeface, file: str) -> Tables:
    captioned = [
        (at, caption, readings)
        for place, sheet in enumerate(sheets)
        for caption, caption_lines in _captions(sheet, face, file)
        for at, readings in [_readings_here_or_overleaf(caption_lines, sheets, place, face)]
    ]
    # Between two tables a caption could be either's, but a paper keeps its captions on one side.
    habit = Counter(next(iter(readings)) for _, _, readings in captioned if len(readings) == 1)
    tables, labels = Tables(), dict[str, int]()
    for place, caption, readings in captioned:
        free = {side: found for side, found in readings.items() if tables.lines.isdisjoint(found.lines)}
        if not free:
            tables.unread.append(caption)
            continue
        found = free[min(free, key=lambda side: (side is _Side.BESIDE, -habit[side], free[side].gap))]
        rows = _rows([*found.header, *found.body], caption.location)
        for further in _continuations(found, sheets[place:], face):
            rows += _rows(further.body, Location(file, page=further.lines[0].page))
            tables.lines.update(further.lines)
        tables.lines.update(found.lines)
        earlier = tables.read[labels[caption.label]] if caption.label in labels else None
        if earlier and _CONTINUED.search(caption.text) and len(earlier.rows[0].cells) == len(rows[0].cells):
            tables.read[labels[caption.label]] = Table(
                earlier.caption, earlier.rows + rows[len(found.header) :]
            )
        else:
            labels[caption.label] = len(tables.read)
            tables.read.append(Table(caption.text, rows))
    # A list of legends repeats the captions, and a supplement's tables are in another file.
    tables.unread = [each for each in tables.unread if each.label not in labels and each.label[0] not in "Se"]
    return tables


def _rows(rows: list[Cells], at: Location) -> tuple[Row, ...]:
    return tuple(Row(tuple(cells), at) for cells in rows)


def _captions(sheet: list[Line], face: Typeface, file: str) -> Iterator[tuple[Caption, list[Line]]]:
    for place, line in enumerate(sheet):
        if is_caption(line, sheet[place - 1] if place else None, face):
            lines = [line]
            for below in sheet[place + 1 : place + 15]:
                if not _is_more_caption(lines, below, face):
                    break
                lines.append(below)
            caption = caption_in(face.joined(lines), Location(file, page=line.page))
            if caption and caption.kind == "table":
                yield caption, lines


def _is_more_caption(lines: list[Line], below: Line, face: Typeface) -> bool:
    first, last = lines[0], lines[-1]
    drop = last.drop_to(below)
    if drop is None or (below.has_cells and not _is_justified_like(below, last)) or opens_caption(below.text):
        return False
    if len(lines) == 1 and len(first.words) <= 3 and len(first.text) < 12:  # The title has a line of its own.
        return drop < 3.2 and not _heads_list(below, face)
    is_aligned = -1 < below.left - first.left < 6 * first.size
    is_centred = abs(below.left + below.right - first.left - first.right) < 2 * first.size
    was_full = last.right > below.right - 4 * last.size
    is_near = drop < max(1.45, 1.05 * face.leading) and below.is_sized_like(last)
    return is_near and was_full and (is_aligned or is_centred)


def _heads_list(line: Line, face: Typeface) -> bool:
    """A column may be headed "References" too, but not in larger type."""
    return line.size > face.size and opens_references(line.text)


def _is_justified_like(line: Line, above: Line) -> bool:
    """Its one wide gap is the stretched space after a sentence."""
    has_same_ends = abs(line.left - above.left) < 1 and abs(line.right - above.right) < 1
    return has_same_ends and line.runs == 2 and ". " in line.text


def _readings_here_or_overleaf(
    caption: list[Line], sheets: Sequence[list[Line]], place: int, face: Typeface
) -> tuple[int, dict[_Side, _Found]]:
    """A word processor may leave a caption at the foot of one page, and set its table on the next."""
    sheet, following = sheets[place], sheets[place + 1] if place + 1 < len(sheets) else []
    readings = _readings(caption, sheet, face)
    if readings or not following or any(line.baseline < caption[-1].baseline - 2 for line in sheet):
        return place, readings
    found = _at_top(following, [caption[0].left, max(line.right for line in sheet)], face)
    return (place + 1, {_Side.BELOW: found}) if found else (place, {})


def _at_top(sheet: list[Line], span: list[float], face: Typeface) -> _Found | None:
    lines = sorted(sheet, key=lambda line: -line.baseline)
    return _table(_region(lines, lines[0].baseline, span, sheet, face))


def _readings(caption: list[Line], sheet: list[Line], face: Typeface) -> dict[_Side, _Found]:
    left, right = min(line.left for line in caption), max(line.right for line in caption)
    top, bottom = caption[0].baseline, caption[-1].baseline
    others = [line for line in sheet if line not in caption]
    downwards = sorted(others, key=lambda line: -line.baseline)
    searches = {
        _Side.BELOW: ([line for line in downwards if line.baseline < bottom - 2], bottom, left, right),
        _Side.ABOVE: ([line for line in downwards[::-1] if line.baseline > top + 2], top, left, right),
    }
    readings = {}
    for side, (lines, start, *span) in searches.items():
        region = _region(lines, start, span, sheet, face)
        if found := _table(region) or _table(_in_first_size(region)):
            found.gap = min(abs(line.baseline - start) for line in found.lines)
            readings[side] = found
    beside = [line for line in downwards if line.baseline < top + 4 and line.left > right]
    if beside and beside[0].baseline > top - 25:
        found = _table(_region(beside, top, [right, max(line.right for line in beside)], sheet, face))
        below = readings.get(_Side.BELOW)
        # Below a caption in the margin there is nothing, or else the lower rows of the table beside it.
        if found and (not below or set(below.lines) < set(found.lines)):
            return {_Side.BESIDE: found} if below or not readings else readings
    return readings


def _region(
    lines: list[Line], start: float, span: list[float], sheet: list[Line], face: Typeface
) -> list[Line]:
    """The lines that follow `start` within the span, which widens with each row that reaches beyond it."""
    taken: list[Line] = []
    for _ in range(3):
        taken = _until_prose(
            [line for line in lines if line.left < span[1] and line.right > span[0]], start, face
        )
        taken += _drawn_among(taken, sheet, set(lines), face)
        wider = [
            min([span[0], *(line.left for line in taken)]),
            max([span[1], *(line.right for line in taken)]),
        ]
        if wider == span:
            break
        span = wider
    return taken


def _in_first_size(lines: list[Line]) -> list[Line]:
    """A listing or a figure next to a table has gaps like cells, but mostly a type of its own."""
    return list(takewhile(lambda line: line.is_sized_like(lines[0]), lines))


def _until_prose(lines: list[Line], start: float, face: Typeface) -> list[Line]:
    """Notes under a table are wide lines without cells, and two in a row end it."""
    taken: list[Line] = []
    level, wide, rows = start, 0, list[Line]()
    for line in lines:
        is_far = abs(level - line.baseline) > _WIDEST_GAP * max(line.size, 7)
        is_heading = bool(rows) and not line.has_cells and line.size > max(row.size for row in rows[:5]) + 0.9
        if (
            is_far
            or is_heading
            or opens_caption(line.text)
            or _heads_list(line, face)
            or (face.is_running_text(line) and not _is_row(line, lines))
        ):
            break
        if line.has_cells:
            wide = 0
            rows.append(line)
        elif rows and line.right - line.left > 0.7 * max(row.right - row.left for row in rows[:9]):
            wide += 1
            if wide > 1:
                break
        taken.append(line)
        level = line.baseline
    return taken


def _is_row(line: Line, lines: list[Line]) -> bool:
    """A long heading inside a table has rows right above and below it."""
    place = lines.index(line)
    return 0 < place < len(lines) - 1 and all(
        near.has_cells and near.is_sized_like(line) and abs(near.baseline - line.baseline) < 2.2 * line.size
        for near in (lines[place - 1], lines[place + 1])
    )


def _drawn_among(taken: list[Line], sheet: list[Line], allowed: set[Line], face: Typeface) -> list[Line]:
    """A table is drawn in one go, so what is drawn along with its cells, at their height, is more of it."""
    if not taken:
        return []
    own = set(taken)
    top, bottom = max(line.baseline for line in taken) + 2, min(line.baseline for line in taken) - 2
    levels = {round(line.baseline) for line in taken}
    more, is_inside = [], False
    for line in sheet:
        if line in own:
            is_inside = True
        elif line not in allowed or opens_caption(line.text) or face.is_running_text(line):
            is_inside = False
        elif is_inside and bottom < line.baseline < top:
            more.append(line)
        elif is_inside:
            is_inside = False
    # A figure's labels may be drawn next, but they do not share the rows' baselines.
    return more if 2 * sum(round(line.baseline) in levels for line in more) >= len(more) else []


def _table(lines: list[Line]) -> _Found | None:
    """Lines after the last row with cells are notes, unless they are what is left of its wrapped text."""
    rows = pieces_by_row(lines)
    full = [place for place, row in enumerate(rows) if len(row) > 1 and not _is_note(row, rows)]
    if len(full) < 2:
        return None
    end, last = full[-1] + 1, rows[full[-1]]
    while end < len(rows) and _is_rest_of_cell(rows[end][0], rows[end - 1][0], last):
        end += 1
    floor = min(piece.baseline for piece in rows[end - 1]) - 1
    kept = [line for line in lines if line.baseline > floor]
    cells = read_cells(kept)
    return _Found(kept, *cells) if cells and cells[1] else None


def _is_note(row: list[Line], rows: list[list[Line]]) -> bool:
    """A note's mark may stand off from its text, and a justified note has wide spaces."""
    if any(is_numeric(piece.text) for piece in row[1:]):
        return False
    is_marked = len(row) == 2 and len(row[0].words) == 1 and row[0].right - row[0].left < row[1].size
    is_justified = all(b.left - a.right < 1.2 * a.size for a, b in pairwise(row))
    return (is_marked or is_justified) and row is not rows[0] and sum(len(piece.words) for piece in row) > 5


def _is_rest_of_cell(piece: Line, above: Line, row: list[Line]) -> bool:
    crossed = sum(cell.left < piece.right and piece.left < cell.right for cell in row)
    is_near = above.baseline - piece.baseline < 1.45 * piece.size and piece.is_sized_like(row[0])
    return is_near and crossed == 1 and (piece.left > row[0].right or piece.text[:1].islower())


def _continuations(found: _Found, sheets: Sequence[list[Line]], face: Typeface) -> Iterator[_Found]:
    """A table that ends its page may go on at the top of the next, with no caption."""
    for sheet, following in pairwise(sheets):
        bottom = min(line.baseline for line in found.lines)
        if not following or sum(line.baseline < bottom - 2 for line in sheet) > 1:
            return
        span = [min(line.left for line in found.lines), max(line.right for line in found.lines)]
        further = _at_top(following, span, face)
        if not further or len(further.body[0]) != len(found.body[0]):
            return
        if further.header != found.header:
            further.body[:0] = further.header
        yield further
        found = _Found(further.lines, found.header, further.body)
