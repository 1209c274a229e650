"""Words to lines of text, without line numbers, running heads and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from demur.manuscripts.readers.captions import opens_caption
from demur.manuscripts.readers.pdf.pages import Sheet
from demur.manuscripts.readers.pdf.words import UNREADABLE, Word
from demur.references.parsing import marks

_SPACE, _GULF = 0.11, 0.8
"""Gaps, in ems, that part two words and two runs of text."""
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}]) ?([^\\W\\d])")
_RAISED_PUNCTUATION = re.compile(rf"{marks.RAISED}((?<=\d.)[,–-](?=.\d)|[\[\]]){marks.END}")
"""Some fonts have superscript digits that stand on the baseline, and only what parts them is raised."""
_MISNAMED_EQUALS = re.compile(r"¼(?= ?[–−\ufffd-]?\.?\d)|(?<=[^\W\d] )¼\Z")
"""A common mathematics font calls its equals sign a quarter, which no number ever follows."""
_LONE_LABEL = re.compile(r"\[\w{1,9}\]\.?|\(?\d{1,3}[.)]?")
_EDGE_LINES = 4


@dataclass(slots=True, eq=False)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    words: Sequence[Word]
    runs: int = 1
    """How many runs of text it has, with a wide gap after each but the last."""

    def drop_to(self, below: "Line") -> float | None:
        """How far below the other line is, in ems; None if it is in another column or on another page."""
        drop = self.baseline - below.baseline
        is_under = below.left < self.right + 40 and self.left < below.right + 40
        return drop / max(self.size, 1) if below.page == self.page and drop > 0 and is_under else None

    def is_sized_like(self, other: "Line") -> bool:
        return abs(self.size - other.size) < 0.6

    @property
    def has_cells(self) -> bool:
        """A justified line has wide gaps too, but all of one width."""
        if self.runs == 1:
            return False
        gaps = sorted(gap for a, b in pairwise(self.words) if (gap := b.left - a.right) > _SPACE * self.size)
        return len(gaps) < 3 or gaps[-1] > min(1.6 * self.size, 1.7 * gaps[len(gaps) // 4])


def read_lines(sheets: Sequence[Sheet]) -> list[list[Line]]:
    """Each sheet's lines, in the order in which they are drawn."""
    runs = [
        [line_of(part, sheet.page) for run in runs_of(sheet.words, _GULF) for part in _numbers_apart(run)]
        for sheet in sheets
    ]
    counting = {place: edge for page in runs for place, edge in _counting_columns(page)}
    margins = {place + off for place, edge in counting.items() if _is_margin(edge, runs) for off in (0, 1)}
    joined = [_joined([run for run in page if _margin(run) not in margins]) for page in runs]
    return [_with_labels(page) for page in _without_furniture(joined)]


def runs_of(words: Iterable[Word], gulf: float) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if run:
            last = run[-1]
            em = last.size if last.size > word.size else word.size
            if (
                abs(word.baseline - last.baseline) > 0.75 * em
                or not -1.5 * em < word.left - last.right < gulf * em
            ):
                yield run
                run = []
        run.append(word)
    if run:
        yield run


def _numbers_apart(run: list[Word]) -> Sequence[list[Word]]:
    """A line's number may stand close to it, but is drawn by itself."""

    def is_apart(number: Word, word: Word) -> bool:
        gap = max(word.left - number.right, number.left - word.right)
        return _may_be_number(number.text) and number.style is not word.style and gap > 0.45 * word.size

    if len(run) > 1 and is_apart(run[0], run[1]):
        return run[:1], run[1:]
    return (run[:-1], run[-1:]) if len(run) > 1 and is_apart(run[-1], run[-2]) else (run,)


def line_of(run: Sequence[Word], page: int) -> Line:
    first = run[0]
    size, baseline = first.size, first.baseline
    if len(run) > 1 and any(word.size != size or word.baseline != baseline for word in run):
        letters: dict[tuple[float, float], int] = defaultdict(int)
        for word in run:
            letters[word.size, word.baseline] += len(word.text)
        # A short word with a long superscript is still the line's own type.
        size, baseline = max(letters, key=lambda kind: letters[kind] * kind[0] ** (8 if len(run) < 4 else 1))
        level = [word for word in run if word.baseline == baseline]
        if all(word.text == word.text.upper() for word in level if word.size == size):
            # Small capitals are set in the size of the full ones among them.
            size = max(word.size for word in level if word.size < 1.5 * size or word.size == size)
    pieces, right, was_script = [], first.left, False
    for word in run:
        text, lift, gap = word.text, word.baseline - baseline, word.left - right
        is_script = word.size < 0.9 * size and abs(lift) > 0.1 * size
        if (word.spaced and gap > -0.15 * size and not is_script) or gap > _SPACE * size * (
            2 if is_script or (was_script and not word.text[0].isalnum()) else 1
        ):
            pieces.append(" ")
        pieces.append((marks.raised if lift > 0 else marks.lowered)(text) if is_script else text)
        right, was_script = word.right, is_script
    text = "".join(pieces).strip()
    if not text.isascii():
        text = _LOOSE_ACCENT.sub(lambda m: m[2].replace("ı", "i") + _ACCENTS[m[1]], text)
        text = _MISNAMED_EQUALS.sub("=", text)
        text = marks.join_scripts(_RAISED_PUNCTUATION.sub(r"\1", text))
    bold = first.style.bold and all(word.style.bold for word in run if len(word.text) > 1)
    return Line(text, page, first.left, right, baseline, size, bold, run)


def _may_be_number(text: str) -> bool:
    """The font of the line numbers may not name its digits."""
    return text.isdecimal() or not text.strip(UNREADABLE)


def _margin(run: Line) -> int | None:
    """Where a number that stands alone is, across the page."""
    return round(run.right / 12) if len(run.text) < 6 and _may_be_number(run.text) else None


def _counting_columns(runs: list[Line]) -> Iterator[tuple[int, float]]:
    """Line numbers count up in even steps, beside most lines or every fifth. Each with its right edge."""
    numbers: dict[int, list[Line]] = defaultdict(list)
    for run in runs:
        if (place := _margin(run)) is not None:
            numbers[place].append(run)
    rows = len({round(run.baseline / 6) for run in runs})
    for place in numbers:
        column = sorted([*numbers[place], *numbers.get(place + 1, [])], key=lambda run: -run.baseline)
        steps = Counter(
            1 if UNREADABLE in above.text + below.text else int(below.text) - int(above.text)
            for above, below in pairwise(column)
        )
        close = sum(above.baseline - below.baseline < 2.2 * above.size for above, below in pairwise(column))
        if steps[1] >= max(5, 0.45 * rows) or min(steps[1], close) >= 30 or steps[5] >= max(3, 0.1 * rows):
            yield place, column[-1].right


def _is_margin(edge: float, pages: list[list[Line]]) -> bool:
    """No text runs where line numbers stand. A list's labels count up too, but within the text's width."""
    long = [run for page in pages for run in page if len(run.text) > 20]
    return sum(run.left < edge - 1 and run.right > edge + 12 for run in long) < 0.1 * len(long) + 2


def _joined(runs: list[Line]) -> list[Line]:
    rows: list[list[Line]] = []
    for run in runs:
        last = rows[-1][-1] if rows else None
        if last and abs(run.baseline - last.baseline) < 0.5 * run.size and run.left > last.left:
            rows[-1].append(run)
        else:
            rows.append([run])
    return [_as_one(row) for row in rows]


def _as_one(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    main = max(row, key=lambda part: len(part.text))
    return Line(
        " ".join(part.text for part in row),
        main.page,
        row[0].left,
        row[-1].right,
        main.baseline,
        main.size,
        all(part.bold for part in row),
        [word for part in row for word in part.words],
        sum(part.runs for part in row),
    )


def _with_labels(page: list[Line]) -> list[Line]:
    """Browsers and some typesetters draw a list's numbers apart from its text."""
    labels: dict[int, list[Line]] = defaultdict(list)
    for line in page:
        if len(line.text) < 12 and _LONE_LABEL.fullmatch(line.text):
            labels[round(line.baseline / 3)].append(line)
    whole: dict[Line, Line | None] = {}
    for line in page if labels else ():
        level = round(line.baseline / 3)
        beside = (label for near in (level, level - 1, level + 1) for label in labels.get(near, ()))
        for label in beside if len(line.text) > 20 else ():
            if label not in whole and -1 < line.left - label.right < 2.5 * line.size:
                whole[label], whole[line] = None, _as_one([label, line])
                break
    return [kept for line in page if (kept := whole.get(line, line))]


def _without_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    """A running head is a line near the top or bottom that recurs at the same height, its numbers aside."""
    edges: list[dict[Line, tuple[str, int]]] = []
    apart: set[Line] = set()
    seen: Counter[tuple[str, int]] = Counter()
    for page in pages:
        ordered = sorted(page, key=lambda line: line.baseline)
        apart.update(_set_apart(ordered), _set_apart(ordered[::-1]))
        edges.append({line: _shape(line) for line in (*ordered[:_EDGE_LINES], *ordered[-_EDGE_LINES:])})
        seen.update({(text, level + off) for text, level in edges[-1].values() for off in (-1, 0, 1)})
    constants = Counter(
        (shape[0], number) for edge in edges for line, shape in edge.items() for number in _numbers_in(line)
    )
    often = max(2, 0.25 * len({page[0].page for page in pages if page}))

    def is_furniture(line: Line, shape: tuple[str, int], page: list[Line]) -> bool:
        if opens_caption(line.text):  # A manuscript's figures each open a page.
            return False
        # A head's numbers stay, but for the page's. Those of "2018;33:15-23." in two entries do not.
        if len(numbers := _numbers_in(line)) > 2 and all(constants[shape[0], each] < 2 for each in numbers):
            return False
        if line in apart:
            return seen[shape] >= often or _is_folio(line, page) or (seen[shape] > 3 and len(shape[0]) > 15)
        return seen[shape] >= max(4, often) and len(shape[0]) > 5

    return [
        [line for line in page if not (line in edge and is_furniture(line, edge[line], page))]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _set_apart(lines: list[Line]) -> list[Line]:
    """The first few lines, as far as the last wide gap among them."""
    pairs = enumerate(pairwise(lines[: _EDGE_LINES + 1]), 1)
    gaps = [count for count, (line, inner) in pairs if abs(line.baseline - inner.baseline) > 1.7 * inner.size]
    return lines[: max(gaps, default=0)] if len(lines) > 1 else lines


def _shape(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\s]+", "", line.text), round(line.baseline / 2)


def _numbers_in(line: Line) -> set[str]:
    return set(re.findall(r"\d+", line.text))


def _is_folio(line: Line, page: list[Line]) -> bool:
    return line.text.isdecimal() and all(other.baseline >= line.baseline for other in page)


def in_column_order(lines: Sequence[Line]) -> list[Line]:
    """One page's lines as an eye takes them: down each column, from left to right."""
    columns: list[list[Line]] = []
    right = 0.0
    for line in sorted(lines, key=lambda line: line.left):
        if not columns or line.left > right:
            columns.append([])
            right = line.right
        columns[-1].append(line)
        # The usual line sets a column's width, since a title may cross the gutter.
        right = columns[-1][len(columns[-1]) // 2].left + 0.5 * _usual_width(columns[-1])
    return [line for column in columns for line in sorted(column, key=lambda line: -line.baseline)]


def _usual_width(lines: Sequence[Line]) -> float:
    widths = sorted(line.right - line.left for line in lines[:30])
    return widths[3 * len(widths) // 4]
