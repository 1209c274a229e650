"""Does a table's average or total follow from its other cells?"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.claims.printed import Figure
from demur.core.evidence import ProbeResult
from demur.core.items import Kind
from demur.manuscripts.numbers.grid import Grid, GridRow, grids_of
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned

_NEAR = 0.2
_SUMMING = re.compile(r"(?:(?P<mean>avg\.?|average|mean)|total|sum)(?: \(%\))?", re.I)


@dataclass(frozen=True, slots=True)
class _Sum:
    printed: Figure
    parts: Sequence[Figure]
    is_mean: bool
    row: GridRow

    @property
    def exact(self) -> float:
        return math.fsum(part.value for part in self.parts) / self._divisor

    @property
    def fits(self) -> bool:
        room = (
            math.fsum(part.half_unit for part in self.parts if part.decimals or part.percent) / self._divisor
        )
        return self.printed.meets(self.exact - room, self.exact + room)

    @property
    def is_meant(self) -> bool:
        """Under "Total", a rate or an age has its overall value, and counts that overlap have their union."""
        return self.is_mean or abs(self.printed.value - self.exact) <= _NEAR * abs(self.exact)

    @property
    def _divisor(self) -> int:
        return len(self.parts) if self.is_mean else 1


class AverageProbe(ManuscriptProbe):
    name = "average"
    criterion = "An average or total in a table follows from the cells that it sums up."
    kind = Kind.NUMBER

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for grid in paper.derive(grids_of):
            yield from _check_grid(grid)


AVERAGE = AverageProbe()


def _check_grid(grid: Grid) -> Iterator[CheckedText]:
    """An average may be weighted, and a total may overlap. Only where most fit is one that doesn't odd."""
    for line in (*_across(grid), *_down(grid)):
        sums = [each for each in line if each.is_meant]
        if len(sums) < 2 or 2 * sum(each.fits for each in sums) <= len(sums):
            continue
        for each in sums:
            message = f"the {'mean' if each.is_mean else 'sum'} of its {len(each.parts)} cells is "
            message += each.printed.like(each.exact) + f", not {each.printed}" * (not each.fits)
            result, code = (
                ProbeResult.CONFIRMS if each.fits else ProbeResult.SUSPECTS,
                "mean" if each.is_mean else "sum",
            )
            finding = AVERAGE.finds(result, code, message, each.printed, *each.parts)
            yield CheckedText(each.row.text, each.row.location, (finding,), grid.context)


def _across(grid: Grid) -> list[list[_Sum]]:
    by_column = defaultdict(list)
    for row in (row for row in grid.rows if not row.is_statistic):
        parts: list[Figure] = []
        for cell in row.cells:
            if not (cell.header and (summing := _SUMMING.fullmatch(cell.header[-1]))):
                parts.append(cell.figure)
                continue
            if len(parts) > 1:
                by_column[cell.column].append(_Sum(cell.figure, parts, bool(summing["mean"]), row))
            parts = []
    return [_complete(sums) for sums in by_column.values()]


def _down(grid: Grid) -> Iterator[list[_Sum]]:
    above: dict[int, list[Figure]] = defaultdict(list)
    for row in grid.rows:
        if row.labels and (summing := _SUMMING.fullmatch(row.labels[-1])):
            sums = [_Sum(cell.figure, above[cell.column], bool(summing["mean"]), row) for cell in row.cells]
            yield [each for each in _complete(sums) if len(each.parts) > 1]
            above = defaultdict(list)
        else:
            for cell in row.cells:
                above[cell.column].append(cell.figure)


def _complete(sums: Sequence[_Sum]) -> list[_Sum]:
    """Leaves out the sums that have a cell which could not be read."""
    most = max(len(each.parts) for each in sums)
    return [each for each in sums if len(each.parts) == most]
