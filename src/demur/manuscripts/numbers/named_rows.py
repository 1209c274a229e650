"""Holds a summary against the rows that it names: "A scores 78.9 on X", "A beats B by 4.7 points"."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from demur.claims.printed import Figure
from demur.manuscripts.numbers.figure_sets import pair_behind
from demur.manuscripts.numbers.grid import Grid, GridCell, GridLine, GridRow, label_words, metrics_in

_COMPARES = re.compile(
    r"""
    \b (?: than | over | versus | vs | compar\w+ | previous | prior | best | from | beat\w* | outperform\w*
         | surpass\w* | without | with | average | mean | overall | when | after ) \b
    """,
    re.I | re.X,
)


def other_cell(figure: Figure, text: str, lines: Sequence[GridLine]) -> tuple[Grid, GridRow, GridCell] | None:
    """Gives the one cell that the sentence names by row and column, if it holds something else."""
    named = [
        (grid, row, cell)
        for grid, labels in _labels_by_grid(lines)
        for row in _rows(grid, labels)
        for cell in row.cells
        if cell.header and labels.issuperset(cell.header)
    ]
    if len(named) != 1 or _COMPARES.search(text):
        return None
    cell = named[0][2]
    return named[0] if cell.figure.decimals == figure.decimals and not figure.agrees(cell.figure) else None


def other_gap(
    change: Figure, text: str, lines: Sequence[GridLine]
) -> tuple[Grid, GridRow, Figure, Figure] | None:
    """Gives two values of the named rows under a named measure, if no two of theirs differ by that much."""
    missed = []
    for grid, labels in _labels_by_grid(lines):
        for one, other in combinations(_rows(grid, labels)[:4], 2):
            theirs = {cell.column: cell.figure for cell in other.cells}
            for cell in (cell for cell in one.cells if cell.column in theirs):
                if pair_behind(change, [cell.figure, theirs[cell.column]]):
                    return None
                if labels.intersection(cell.header) and metrics_in(" ".join(cell.header)) & metrics_in(text):
                    missed.append((grid, other, cell.figure, theirs[cell.column]))
    return missed[0] if len(missed) == 1 else None


def _labels_by_grid(lines: Sequence[GridLine]) -> Iterator[tuple[Grid, set[str]]]:
    for grid in dict.fromkeys(line.grid for line in lines):
        yield grid, {line.label for line in lines if line.grid is grid}


def _rows(grid: Grid, labels: set[str]) -> list[GridRow]:
    """Gives the rows that are named, and not "A" where the sentence says "A large"."""
    rows = [row for row in grid.rows if row.labels and labels.issuperset(row.labels)]
    names = [set(label_words(" ".join(row.labels))) for row in rows[:20]]
    return [row for row, name in zip(rows, names, strict=False) if not any(name < other for other in names)]
