"""Does a coefficient over its standard error give the statistic, the p-value or the stars beside it?"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from demur.claims.printed import Figure, plain
from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Row, Table
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned, table_context
from demur.manuscripts.statistics.declarations import OTHER_METHOD, declarations_of
from demur.manuscripts.statistics.estimates import Quantity, ReportedEstimate
from demur.manuscripts.statistics.intervals import placed_estimates, unless_misread
from demur.manuscripts.statistics.symbols import SIGNED, VALUE, PrintedP, normal_p, normal_z

_COEFFICIENTS = (Quantity.COEFFICIENT, Quantity.BETA)
_FEWEST_DF = 8
"""Where no degrees of freedom are printed, the test may have had as few as these."""
_OTHER_TEST = 2.5
"""One tail, or a likelihood-ratio test in place of Wald's, may change a p by up to this factor."""
_LEAST_GAP_IN_Z = 0.5
_STAR_LEVELS = (0.1, 0.05, 0.01)
"""The most lenient of the usual meanings of one, two and three stars."""
_LEAST_STARRED = 3
_OTHER_FIGURES = r"\b[tzp][\s-](?:stat|value|ratio|score)"  # t statistics
_ERRORS_IN_BRACKETS = re.compile(
    rf"(?:standard errors?|\bSEs?\b)(?:(?!{_OTHER_FIGURES})[^.]){{0,80}}?(?:parenthes|brackets)", re.I
)
_OTHERS_IN_BRACKETS = re.compile(rf"{_OTHER_FIGURES}[^.]{{0,80}}(?:parenthes|brackets)", re.I)
_STARRED = re.compile(
    rf"(?P<value>{SIGNED})\s?\^?(?P<stars>[*∗]{{1,3}})(?:\s?[(\[](?P<error>{VALUE})[)\]])?"
)  # 0.12**
_BRACKETED = re.compile(rf"[(\[](?P<error>{VALUE})[)\]]")


@dataclass(frozen=True, slots=True)
class _Ratio:
    """A coefficient over its standard error. Both were rounded, so its size lies from `least` to `most`."""

    value: Figure
    error: Figure

    def __str__(self) -> str:
        return f"{self.value} over its standard error of {self.error} is {self.size:.2f}"

    @property
    def size(self) -> float:
        return abs(self.value.value) / self.error.value

    @property
    def least(self) -> float:
        return max(0, abs(self.value.value) - self.value.half_unit) / self.error.high

    @property
    def most(self) -> float:
        return (abs(self.value.value) + self.value.half_unit) / self.error.low


class CoefficientProbe(ManuscriptProbe):
    name = "coefficient"
    criterion = "A coefficient over its standard error gives the statistic, p-value or stars printed with it."
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        checked: list[tuple[Hashable, CheckedText]] = [
            (placed.family, placed.checked(finding))
            for placed in paper.derive(placed_estimates)
            if (finding := _check(placed.estimate, paper))
        ]
        for table in paper.manuscript.tables:
            checked += ((table, each) for each in _check_stars(table, paper))
        yield from unless_misread(checked)


COEFFICIENT = CoefficientProbe()


def _check(estimate: ReportedEstimate, paper: Paper) -> Finding | None:
    error, p = estimate.standard_error, estimate.p
    if estimate.quantity not in _COEFFICIENTS or not error or error.low <= 0:
        return None
    ratio = _Ratio(estimate.value, error)
    finding = _against_statistic(ratio, estimate.statistic, paper.alpha) if estimate.statistic else None
    if p and p.is_possible and not (finding and finding.speaks_against):
        finding = _against_p(ratio, p, estimate, paper) or finding
    # A standardised β is often printed beside the error and the test of the raw coefficient.
    may_be_standardised = estimate.quantity is Quantity.BETA and abs(estimate.value.value) <= 1
    if finding and finding.speaks_against and may_be_standardised:
        return None if estimate.statistic or paper.derive(declarations_of).standardised else finding
    return finding


def _against_statistic(ratio: _Ratio, statistic: Figure, alpha: float) -> Finding:
    size, facts = abs(statistic.value), (ratio.value, ratio.error, statistic)
    # Authors often work from figures that were rounded or cut once already.
    room = statistic.half_unit + 0.05 * size
    if ratio.least - room <= size <= ratio.most + room:
        return COEFFICIENT.finds(ProbeResult.CONFIRMS, "ratio-fits", str(ratio), *facts)
    critical = normal_z(alpha)
    weight = Weight.MAJOR if ratio.most < critical < size or size < critical < ratio.least else Weight.MINOR
    message = f"{ratio}, but the statistic is given as {statistic}"
    return COEFFICIENT.finds(ProbeResult.SUSPECTS, "ratio-against-statistic", message, *facts, weight=weight)


def _against_p(ratio: _Ratio, p: PrintedP, estimate: ReportedEstimate, paper: Paper) -> Finding | None:
    facts, gives = (ratio.value, ratio.error, p), f"{ratio}, which gives about p = {normal_p(ratio.size):.2g}"
    smallest = normal_p(ratio.most)
    if smallest <= p.high and p.low <= normal_p(ratio.least):
        return COEFFICIENT.finds(ProbeResult.CONFIRMS, "ratio-fits", gives, *facts)
    if p.high < smallest:
        is_off = _OTHER_TEST * p.high < smallest and normal_z(p.high) - ratio.most > _LEAST_GAP_IN_Z
    else:
        from scipy import special

        largest = 2 * float(special.stdtr(estimate.df or _FEWEST_DF, -ratio.least))
        if p.low <= largest:
            return COEFFICIENT.finds(
                ProbeResult.CONFIRMS, "ratio-fits", f"{gives}, or more with few cases", *facts
            )
        is_off = p.low > _OTHER_TEST * largest and not (
            p.is_floor or paper.derive(declarations_of).multiple_tests
        )
    from_one = _Ratio(replace(ratio.value, value=ratio.value.value - 1), ratio.error)
    # A slope or a shape may be tested against 1.
    fits_from_one = (
        p.relation == "=" and normal_p(from_one.most) <= p.high and p.low <= normal_p(from_one.least)
    )
    if not is_off or fits_from_one or OTHER_METHOD.search(estimate.source):
        return None
    reverses = (p.high <= paper.alpha) != (normal_p(ratio.size) <= paper.alpha)
    weight = Weight.MAJOR if reverses else Weight.MINOR
    return COEFFICIENT.finds(
        ProbeResult.SUSPECTS, "ratio-against-p", f"{gives}, but {p} is reported", *facts, weight=weight
    )


def _check_stars(table: Table, paper: Paper) -> Iterator[CheckedText]:
    """Reads a regression table in the style of economics, with the standard errors in brackets."""
    starred = list(_starred_cells(table))
    cells = " ".join(cell for row in table.rows[-3:] for cell in row.cells)
    if len(starred) < _LEAST_STARRED or not _ERRORS_IN_BRACKETS.search(f"{paper.text} {cells}"):
        return
    if _OTHERS_IN_BRACKETS.search(f"{paper.text} {cells}") and _holds_tests(starred):
        return
    context = table_context(table)
    for row, ratio, stars in starred:
        level, facts = _STAR_LEVELS[len(stars) - 1], (ratio.value, ratio.error, len(stars))
        gives = f"{ratio}, which gives about p = {normal_p(ratio.size):.2g}"
        if normal_p(ratio.most) <= level:
            finding = COEFFICIENT.finds(ProbeResult.CONFIRMS, "ratio-fits", gives, *facts)
        elif normal_p(ratio.most) > _OTHER_TEST * level:
            message = f"{gives}, but {stars} marks a p below {level:g}"
            weight = Weight.MAJOR if normal_p(ratio.most) > _STAR_LEVELS[0] else Weight.MINOR
            finding = COEFFICIENT.finds(
                ProbeResult.SUSPECTS, "ratio-against-stars", message, *facts, weight=weight
            )
        else:
            continue
        yield CheckedText(
            f"{row.cells[0]} | {ratio.value}{stars} ({ratio.error})", row.location, (finding,), context
        )


def _holds_tests(starred: Sequence[tuple[Row, _Ratio, str]]) -> bool:
    """Tells whether the bracketed figures, read as t statistics or as p-values, bear out every star."""
    levels = [(ratio.error, _STAR_LEVELS[len(stars) - 1]) for _, ratio, stars in starred]
    return all(normal_p(figure.high) <= level for figure, level in levels) or all(
        figure.low <= level for figure, level in levels
    )


def _starred_cells(table: Table) -> Iterator[tuple[Row, _Ratio, str]]:
    """Gives each starred coefficient whose error stands in brackets beside it or in the cell below."""
    for row, below in zip(table.rows, (*table.rows[1:], None), strict=False):
        for column, cell in enumerate(row.cells):
            if not re.search("[*∗]", cell) or not (found := _STARRED.fullmatch(plain(cell))):
                continue
            under = plain(below.cells[column]) if below and column < len(below.cells) else ""
            with_error = found if found["error"] else _BRACKETED.fullmatch(under)
            if with_error and (error := Figure.of(with_error["error"])).low > 0:
                yield row, _Ratio(Figure.of(found["value"].lstrip("+")), error), found["stars"]
