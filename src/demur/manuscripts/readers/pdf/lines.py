"""Glyphs to lines of text, without line numbers, running heads and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from demur.manuscripts.readers.pdf.glyphs import Glyph
from demur.references.parsing import marks

_SPACE, _GULF = 0.13, 0.8
"""Gaps, in ems, that part two words and two runs of text."""
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}]) ?([^\\W\\d])")
_RAISED_SEPARATOR = re.compile(rf"(?<=\d){marks.RAISED}([,–-]){marks.END}(?=\d)")
"""Some fonts have superscript digits that stand on the baseline, and only the comma is raised."""
_EDGE_LINES = 4


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    bold: bool

    def drop_to(self, below: "Line") -> float | None:
        """How far below the other line is, in ems; None if it is in another column or on another page."""
        drop = self.baseline - below.baseline
        return (
            drop / max(self.size, 1)
            if below.page == self.page and drop > 0 and below.left < self.right + 40
            else None
        )

    def is_sized_like(self, other: "Line") -> bool:
        return abs(self.size - other.size) < 0.6


def read_lines(pages: Iterable[list[Glyph]]) -> list[Line]:
    runs = [[_line(run, number) for run in _runs(glyphs)] for number, glyphs in enumerate(pages, 1)]
    margins = {margin for page in runs for margin in _numbered_margins(page)}
    joined = [list(_joined([run for run in page if _margin(run) not in margins])) for page in runs]
    return [line for page in _without_furniture(joined) for line in page]


def _runs(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    run: list[Glyph] = []
    for glyph in glyphs:
        if not glyph.text.strip():
            if run and glyph.left - run[-1].right < _GULF * glyph.size and run[-1].text.strip():
                run.append(glyph)
            continue
        if run:
            em = max(run[-1].size, glyph.size)
            if (
                abs(glyph.baseline - run[-1].baseline) > 0.75 * em
                or not -1.5 * em < glyph.left - run[-1].right < _GULF * em
            ):
                yield run
                run = []
        run.append(glyph)
    if run:
        yield run


def _line(run: list[Glyph], page: int) -> Line:
    (size, baseline), _ = Counter(
        (round(glyph.size, 1), round(glyph.baseline, 1)) for glyph in run
    ).most_common(1)[0]
    pieces = []
    for before, glyph in pairwise([run[0], *run]):
        text, lift = marks.visible(glyph.text.replace("\xad", "-")), glyph.baseline - baseline
        is_script = glyph.size < 0.9 * size and abs(lift) > 0.1 * size
        if glyph.left - before.right > _SPACE * size * (2 if is_script else 1):
            pieces.append(" ")
        if is_script:
            text = marks.raised(text) if lift > 0 else marks.lowered(text)
        pieces.append(text)
    text = _LOOSE_ACCENT.sub(lambda m: m[2].replace("ı", "i") + _ACCENTS[m[1]], "".join(pieces))
    text = _RAISED_SEPARATOR.sub(r"\1", text)
    bold = sum(glyph.bold for glyph in run) > 0.9 * len(run)
    return Line(
        marks.join_scripts(" ".join(text.split())), page, run[0].left, run[-1].right, baseline, size, bold
    )


def _margin(run: Line) -> int | None:
    """Where a number that stands alone is, across the page."""
    return round(run.right / 12) if run.text.isdecimal() and len(run.text) < 6 else None


def _numbered_margins(runs: list[Line]) -> Iterator[int]:
    """Line numbers count up in even steps, beside most lines or every fifth, where no text runs."""
    numbers: dict[int, list[Line]] = defaultdict(list)
    for run in runs:
        if (place := _margin(run)) is not None:
            numbers[place].append(run)
    rows = len({round(run.baseline / 6) for run in runs})
    for place in numbers:
        column = sorted([*numbers[place], *numbers.get(place + 1, [])], key=lambda run: -run.baseline)
        steps = Counter(int(below.text) - int(above.text) for above, below in pairwise(column))
        close = sum(above.baseline - below.baseline < 2.2 * above.size for above, below in pairwise(column))
        if steps[1] >= max(5, 0.45 * rows) or min(steps[1], close) >= 30 or steps[5] >= max(3, 0.1 * rows):
            crossed = sum(run.left < column[0].left - 1 and run.right > column[0].right + 12 for run in runs)
            yield from (place, place + 1) if crossed < 0.1 * rows + 2 else ()


def _joined(runs: list[Line]) -> Iterator[Line]:
    row: list[Line] = []
    for run in [*runs, None]:
        if row and not (
            run and abs(run.baseline - row[-1].baseline) < 0.5 * run.size and run.left > row[-1].left
        ):
            text = " ".join(part.text for part in row)
            longest = max(row, key=lambda part: len(part.text))
            yield replace(
                longest, text=text, left=row[0].left, right=row[-1].right, bold=all(part.bold for part in row)
            )
            row = []
        if run:
            row.append(run)


def _without_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    """A running head is a line near the top or bottom that recurs at the same height, its numbers aside."""
    edges = []
    for page in pages:
        ordered = sorted(page, key=lambda line: line.baseline)
        edges.append({*_set_apart(ordered), *_set_apart(ordered[::-1])})
    seen = Counter(shape for edge in edges for shape in set(map(_shape, edge)))
    often = max(2, 0.25 * len(pages))
    return [
        [
            line
            for line in page
            if not (line in edge and (seen[_shape(line)] >= often or _is_folio(line, page)))
        ]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _set_apart(lines: list[Line]) -> list[Line]:
    """The first few lines, as far as the last wide gap among them."""
    pairs = enumerate(pairwise(lines[: _EDGE_LINES + 1]), 1)
    gaps = [count for count, (line, inner) in pairs if abs(line.baseline - inner.baseline) > 1.7 * inner.size]
    return lines[: max(gaps, default=0)]


def _shape(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\s]+", "", line.text), round(line.baseline / 4)


def _is_folio(line: Line, page: list[Line]) -> bool:
    return line.text.isdecimal() and all(other.baseline >= line.baseline for other in page)
