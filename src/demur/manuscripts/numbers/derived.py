"""Does a column that was worked out from others follow from them? Its own rows show how it was made."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product

from demur.claims.printed import Figure, plain
from demur.core.evidence import ProbeResult, Weight
from demur.manuscripts.numbers.grid import Grid, GridRow
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe

Formula = Callable[[float, float], float]
Entry = tuple[GridRow, Figure, Figure, Figure]
"""A row, the figure that it prints, and the two that give it."""

_WIDEST = 12
_SMALL_SLIP = 0.05
_LEAST_FITTING = 2
_MISSING_DATA = 0.1
"""A row's own total may lack this share of its column's."""
GROUP_SIZE = re.compile(r"\b[Nn] ?= ?(\d{1,3}(?:,\d{3})+|\d{1,9})")
_OF_CHANGES = re.compile(
    r"\b(?:improvement|gain|change|reduction|increase|diff(?:erence)?|speed-?up)\b|[Δ∆]", re.I
)
_OF_MEANS = re.compile(r"\b(?:mean|median|average|s\.?[de]|iqr|years|age)\b", re.I)
_OF_TOTALS = re.compile(r"total(?: \w+)?|n", re.I)
_OF_SHARES = re.compile(r"%|\bpercent", re.I)
_CHANGES: tuple[Formula, ...] = (
    lambda first, last: last - first,
    lambda first, last: 100 * (last - first) / first,
    lambda first, last: last / first,
)


@dataclass(frozen=True, slots=True)
class Misfit:
    """A row whose figure does not follow from its other cells, although those of most rows do."""

    row: GridRow
    printed: Figure
    first: Figure
    last: Figure
    formula: Formula

    def checked(self, probe: ManuscriptProbe, grid: Grid) -> CheckedText:
        printed, first, last = self.printed, self.first, self.last
        gives = self.formula(first.value, last.value)
        working = f"{last} of {first} is" if self.formula is _share else f"from {first} to {last} is"
        message = f"worked out as in the other rows, {working} {printed.like(gives)}, not {printed}"
        weight = Weight.MINOR if abs(gives - printed.value) < _SMALL_SLIP * abs(gives) else Weight.MODERATE
        finding = probe.finds(ProbeResult.SUSPECTS, "column", message, printed, first, last, weight=weight)
        return CheckedText(self.row.text, self.row.location, (finding,), grid.context)


def misfit_changes(grid: Grid) -> Iterator[Misfit]:
    headers = _headers(grid)
    for place in _derived_columns(headers, _OF_CHANGES):
        pairs = permutations(sorted(headers.keys() - {place}), 2)
        yield from _check_column([_entries(grid, place, *pair) for pair in pairs], _CHANGES)


def misfit_shares(grid: Grid) -> Iterator[Misfit]:
    headers = _headers(grid)
    sizes = {at: size[1] for at, header in headers.items() if (size := GROUP_SIZE.search(plain(header)))}
    yield from _check_counts(grid, {at: Figure.of(size) for at, size in sizes.items()})
    for place in _derived_columns(headers, _OF_SHARES):
        if not _OF_CHANGES.search(headers[place]):
            pairs = permutations(sorted(headers.keys() - {place}), 2)
            readings = [
                _entries(grid, place, *pair) for pair in pairs if _OF_TOTALS.fullmatch(headers[pair[0]])
            ]
            yield from _check_column(readings, [_share])


def _headers(grid: Grid) -> dict[int, str]:
    return {column[0].column: " ".join(column[0].header) for column in grid.columns()}


def _derived_columns(headers: dict[int, str], label: re.Pattern[str]) -> list[int]:
    named = (
        at for at, header in headers.items() if label.search(header) and not GROUP_SIZE.search(plain(header))
    )
    return sorted(named) if len(headers) <= _WIDEST else []


def _check_column(readings: Sequence[Sequence[Entry]], formulas: Sequence[Formula]) -> Iterator[Misfit]:
    """Goes by the two columns and the formula that fit most rows."""
    if best := max(product(readings, formulas), key=lambda each: _fitting(*each), default=None):
        yield from _misfits(*best)


def _check_counts(grid: Grid, totals: dict[int, Figure]) -> Iterator[Misfit]:
    """Checks cells such as "60 (30.0%)" under "Drug (n = 200)"."""
    columns = defaultdict[int, list[Entry]](list)
    for row in grid.rows:
        entries = {
            cell.column: (row, cell.share, total, cell.figure)
            for cell in row.cells
            if cell.share and (total := totals.get(cell.column)) and total.value
        }
        for column, entry in () if _OF_MEANS.search(" ".join(row.labels)) else entries.items():
            others = [other for other in entries.values() if other is not entry and other[3].value]
            if _fits(entry, _share) or not _may_have_own_base(entry, others):
                columns[column].append(entry)
    for column_entries in columns.values():
        yield from _misfits(column_entries, _share)


def _may_have_own_base(entry: Entry, others: Sequence[Entry]) -> bool:
    """A row may leave out those with missing data, count a subgroup, or give means with their SDs."""
    _, share, total, count = entry
    fitting = _fitting(others, _share)
    if others and not fitting:
        return True
    implied = round(100 * count.value / share.value) if share.value else 0
    if not 0 < implied < total.value or not share.meets(
        _share(implied, count.value), _share(implied, count.value)
    ):
        return False
    return implied >= (1 - _MISSING_DATA) * total.value or 2 * fitting <= len(others)


def _entries(grid: Grid, own: int, first: int, last: int) -> list[Entry]:
    rows = ((row, {cell.column: cell for cell in row.cells}) for row in grid.rows if not row.is_statistic)
    return [
        (row, cells[own].figure, cells[first].figure, cells[last].figure)
        for row, cells in rows
        if cells.keys() >= {own, first, last} and cells[first].figure.low > 0
    ]


def _misfits(entries: Sequence[Entry], formula: Formula) -> Iterator[Misfit]:
    fitting = _fitting(entries, formula)
    if fitting >= max(_LEAST_FITTING, 2 * (len(entries) - fitting)):
        yield from (Misfit(*entry, formula) for entry in entries if not _fits(entry, formula))


def _fitting(entries: Iterable[Entry], formula: Formula) -> int:
    return sum(_fits(entry, formula) for entry in entries)


def _fits(entry: Entry, formula: Formula) -> bool:
    _, printed, first, last = entry
    ends = (
        (each.low, each.high) if each.decimals or formula is not _share else (each.value,)
        for each in (first, last)
    )
    values = [formula(*point) for point in product(*ends)]
    # Authors round twice, cut digits short and drop signs.
    room = printed.half_unit
    return any(
        replace(printed, value=sign * printed.value).meets(min(values) - room, max(values) + room)
        for sign in (1, -1)
    )


def _share(total: float, count: float) -> float:
    return 100 * count / total
