"""A table as numbers under labels, and the ways in which a sentence may name those labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from demur.claims.printed import DIGITS, NUMBER, PERCENT, Figure, plain
from demur.core.location import Location
from demur.core.manuscript import Row, Table
from demur.manuscripts.numbers.directions import METRIC, better_direction
from demur.manuscripts.scanning import Paper, table_context

LONGEST_LABEL = 6
"""In words."""

_MOST_LINES = 20
_LABEL_CHARS = 200
_STATISTIC = re.compile(
    r"s\.?d\.?|std\.?|sem?|variance|median|iqr|range|m(?:in|ax)(?:imum)?|p(?:.value)?", re.I
)
_CELL = re.compile(
    rf"""
    [$€£+]? (?P<value> {NUMBER} ) (?P<percent> {PERCENT} )?
    \s? (?: [×x] | m?s | min | h )? [\s*†‡↑↓]*                         # 1.5× or 12 ms*
    (?: (?: ± | \+/?- ) \s? [\d.]+ \s? %? | [(\[] [^()\[\]]{{1,40}} [)\]] )?  # ± 0.4 or (1.1 to 2.1)
    [\s*†‡]*
    """,
    re.X,
)


@dataclass(frozen=True, slots=True)
class GridCell:
    figure: Figure
    column: int
    header: tuple[str, ...]
    """The labels above it, from the top."""
    share: Figure | None
    """The percentage in a cell such as "25 (12.5%)"."""


@dataclass(frozen=True, slots=True)
class GridRow:
    text: str
    labels: tuple[str, ...]
    cells: tuple[GridCell, ...]
    location: Location

    @property
    def is_statistic(self) -> bool:
        """It describes the rows above, and is not worked out across as they are."""
        return any(map(_STATISTIC.fullmatch, self.labels))


@dataclass(frozen=True, slots=True, eq=False)
class GridLine:
    """The numbers of a row or a column."""

    label: str
    figures: tuple[Figure, ...]
    grid: "Grid"


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    caption: str
    rows: tuple[GridRow, ...]
    topic: frozenset[str]
    """The words of its caption and headers."""
    context: str
    """All that it says, for the identity of what is held against it."""

    @classmethod
    def of(cls, table: Table) -> "Grid":
        headers: dict[int, tuple[str, ...]] = defaultdict(tuple)
        rows: list[GridRow] = []
        for place, row in enumerate(table.rows):
            numbers = {column: figure for column, cell in enumerate(row.cells) if (figure := _figure(cell))}
            if place and numbers:
                cells = (
                    GridCell(figure, at, headers[at], _share(row.cells[at])) for at, figure in numbers.items()
                )
                labels = _labels(row, min(numbers), rows[-1].labels if rows else ())
                rows.append(GridRow(" | ".join(row.cells), labels, tuple(cells), row.location))
            elif not rows and place < 4:
                for column, cell in enumerate(row.cells):
                    headers[column] = tuple(
                        dict.fromkeys(filter(None, (*headers[column], cell[:_LABEL_CHARS])))
                    )
        heading = " ".join([table.caption, *(label for labels in headers.values() for label in labels)])
        return cls(table.caption, tuple(rows), frozenset(words(heading)), table_context(table))

    @property
    def location(self) -> Location:
        return self.rows[0].location

    def columns(self) -> list[list[GridCell]]:
        columns = defaultdict(list)
        for row in self.rows:
            for cell in row.cells:
                columns[cell.column].append(cell)
        return list(columns.values())

    def means(self) -> Iterator[Figure]:
        """Gives the mean of each row, each column, and each part of a column that shares a label."""
        groups: dict[object, list[float]] = defaultdict(list)
        for place, row in enumerate(self.rows):
            for cell in row.cells:
                for group in (place, (cell.column,), *((cell.column, label) for label in row.labels)):
                    groups[group].append(cell.figure.value)
        return (Figure.exactly(fmean(values)) for values in groups.values() if len(values) > 1)

    def lines(self) -> Iterator[GridLine]:
        """Rows that share a label make one line, and so do columns. So does a table of one measure."""
        under: dict[str, list[Figure]] = defaultdict(list)
        for row in self.rows:
            for cell in row.cells:
                for label in dict.fromkeys((*cell.header, *row.labels)):
                    under[label] += filter(None, (cell.figure, cell.share))
        metric = METRIC.search(self.caption) if better_direction(self.caption) else None
        if metric and not any(map(METRIC.search, under)):
            under[metric[0]] = [cell.figure for row in self.rows for cell in row.cells]
        return (GridLine(label, tuple(figures), self) for label, figures in under.items())


class LineIndex:
    """The lines of all tables, by the words of their labels and by their values."""

    def __init__(self, grids: Iterable[Grid]) -> None:
        self._by_label: dict[tuple[str, ...], list[GridLine]] = defaultdict(list)
        self._by_value: dict[float, dict[str, None]] = defaultdict(dict)
        for grid in grids:
            for line in grid.lines():
                for name in _names(line.label):
                    if len("".join(name)) > 1 and not "".join(name).isdigit():
                        self._by_label[name].append(line)
                for figure in line.figures:
                    self._by_value[figure.value][line.label] = None

    def named_in(self, text: str) -> list[GridLine]:
        said = words(text)
        phrases = (said[at : at + size] for at in range(len(said)) for size in range(1, LONGEST_LABEL + 1))
        named = (
            line for phrase in dict.fromkeys(phrases) for line in self._by_label.get(phrase, ())[:_MOST_LINES]
        )
        return list(dict.fromkeys(named))

    def labels_over(self, first: Figure, second: Figure) -> list[str]:
        """Gives the labels of the lines that hold both figures."""
        others = self._by_value.get(second.value, {})
        return [label for label in islice(self._by_value.get(first.value, ()), 200) if label in others]


def grids_of(paper: Paper) -> list[Grid]:
    return [grid for grid in map(Grid.of, paper.manuscript.tables) if grid.rows]


def lines_of(paper: Paper) -> LineIndex:
    return LineIndex(paper.derive(grids_of))


def words(text: str) -> tuple[str, ...]:
    """Gives one spelling for a name, so that run_05 is Run 5, and valAcc is val-acc."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).casefold()
    return tuple(word.lstrip("0") or "0" for word in re.findall(r"[^\W\d_]+|\d+", spaced))


def label_words(label: str) -> tuple[str, ...]:
    """Gives the words of a label, without a unit in brackets at its end."""
    return words(re.sub(r"\s[(\[][^\d()\[\]]{1,12}[)\]]\W*$", "", label))


def metrics_in(text: str) -> set[tuple[str, ...]]:
    """Gives the well-known measures that a label or a caption names, as a sentence would spell them."""
    return {words(found[0]) for found in METRIC.finditer(re.sub(r"(?i)\bacc\b", "accuracy", text))}


def _names(label: str) -> set[tuple[str, ...]]:
    """Gives what a sentence may call a line."""
    is_own = "ours" in words(label) and (words(label) == ("ours",) or "(" in label)
    own = {("our", noun) for noun in ("method", "model", "approach", "system") if is_own}
    return {label_words(label), *metrics_in(label), *own}


def _figure(cell: str) -> Figure | None:
    found = _CELL.fullmatch(plain(cell)) if len(cell) < 100 else None
    return Figure.of(found["value"], bool(found["percent"])) if found else None


def _share(cell: str) -> Figure | None:
    found = re.fullmatch(rf"[\d,]+ ?\(({DIGITS}) ?%?\)", plain(cell))
    return Figure.of(found[1], percent=True) if found else None


def _labels(row: Row, count: int, above: tuple[str, ...]) -> tuple[str, ...]:
    """A blank label repeats the one above it."""
    inherited = above if len(above) == count else ("",) * count
    return tuple(cell[:_LABEL_CHARS] or label for cell, label in zip(row.cells, inherited, strict=False))


def pooled_share(row: GridRow) -> tuple[float, float] | None:
    """The least and the most that a row's "n (%)" cells come to together. Each implies its group's size."""
    groups = [(cell.figure.value, cell.share) for cell in row.cells if cell.share and cell.share.low > 0]
    total = sum(count for count, _ in groups)
    if len(groups) < 2 or min(count for count, _ in groups) <= 0:
        return None
    return (
        total / sum(count / share.low for count, share in groups),
        total / sum(count / share.high for count, share in groups),
    )
