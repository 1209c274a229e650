"""Does an estimate lie inside its interval, and does the interval agree with the p-value?"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from demur.claims.printed import Figure
from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.manuscripts.scanning import (
    OUTSIDE_PARAGRAPHS,
    CheckedText,
    ManuscriptProbe,
    Paper,
    Remark,
    Scanned,
)
from demur.manuscripts.statistics.columns import tabled_estimates
from demur.manuscripts.statistics.declarations import AGAINST_A_MARGIN, OTHER_METHOD, declarations_of
from demur.manuscripts.statistics.estimates import (
    PrintedInterval,
    Quantity,
    ReportedEstimate,
    reported_estimates,
)
from demur.manuscripts.statistics.symbols import PrintedP, normal_p, normal_z, standard_notation

_SIGNED_EFFECTS = (
    Quantity.DIFFERENCE,
    Quantity.COEFFICIENT,
    Quantity.BETA,
    Quantity.EFFECT_SIZE,
    Quantity.CORRELATION,
)
_STANDARDISED = (Quantity.BETA, Quantity.EFFECT_SIZE)
"""Some authors always print these beside the interval or the error of the raw figure."""
_CONTRADICTION = 2.5
"""Across the level, the two p-values must differ by this factor. One tail or another test gives up to 2."""
_LEAST_GAP_IN_Z, _GAP_AS_SHARE_OF_Z = 1.0, 0.4
"""On one side of the level, the statistics must differ by this much, since t and exact tests move them."""
_LOPSIDED = 0.15
_ROOM_IN_Z = 0.1
_LARGEST_RATIO = 25
_COMPARED = re.compile(r"\d[^\d;]*\b(?:vs|v|versus|to|and|with|than)\b[^\d;]*$")  # 12.5% vs 15.2%
_A_CONDITION = re.compile(r"\b(?:at|after|within|over|aged?|than|[<>≤≥]) ?$")  # at 12.5 months
_NOT_A_RISK = re.compile(r"\b(?:heart|respiratory|response|remission) rates?\b|\bbpm\b|\bbeats\b", re.I)
_OF_ANOTHER_TEST = re.compile(r"^\W{0,3}(?:for (?:\w+ ){0,2}(?:trend|interaction|hetero|non-?inf)|I\^?2\b)")
_MAY_TEST_MARGIN = "p-may-test-margin"
_IS_TOO_SMALL = "is too small for its interval, unless it tests the margin of non-inferiority or equivalence"
_MARGIN = re.compile(r"\bmargin (?:of|was) \W?\d")
_A_BOUND = re.compile(r"(?:\b(?:each|every|above|below|over|under)|[<>≤≥]) ?$")
_WRAPS_AROUND = re.compile(r"\bneeded to (?:treat|harm)|\bNN[TH]\b")
"""The interval of such a number may run through infinity."""


@dataclass(frozen=True, slots=True)
class PlacedEstimate:
    """An estimate with the place where it stands, in prose or in a table."""

    estimate: ReportedEstimate
    sentence: Sentence
    text: str
    family: Hashable
    """Estimates that were surely made alike share it: those of one column, or the β's of the prose."""
    table: str = ""

    def checked(self, *findings: Finding) -> CheckedText:
        return CheckedText.within(self.sentence, self.text, *findings, against=self.table)


def placed_estimates(paper: Paper) -> list[PlacedEstimate]:
    placed = [
        PlacedEstimate(
            estimate, sentence, estimate.text, estimate.quantity in _STANDARDISED and estimate.quantity
        )
        for sentence in paper.with_figures
        for estimate in reported_estimates(standard_notation(sentence.text))
    ]
    for each in tabled_estimates(paper):
        cells = Sentence(each.text, each.row.location, paragraph=OUTSIDE_PARAGRAPHS)
        placed.append(PlacedEstimate(each.estimate, cells, each.text, each.column, each.table))
    return placed


def unless_misread(checked: Sequence[tuple[Hashable, CheckedText]]) -> Iterator[Scanned]:
    """Gives each text, unless so many of its family fail that demur has more likely misread them."""
    sizes = Counter(family for family, _ in checked)
    failures = defaultdict(list)
    for family, each in checked:
        if family and each.findings[-1].speaks_against:
            failures[family].append(each)
    misread = {family for family, found in failures.items() if len(found) > max(2, sizes[family] / 2)}
    yield from (
        each for family, each in checked if not (family in misread and each.findings[-1].speaks_against)
    )
    for family, (first, *others) in failures.items():
        if family in misread:
            doubt = (
                f"and {len(others)} like it were not checked: most would fail, so they may be meant otherwise"
            )
            yield Remark(f'"{first.text}" {doubt}', first.location, unchecked_statistics=1 + len(others))


class IntervalProbe(ManuscriptProbe):
    name = "interval"
    criterion = "An estimate lies inside its interval, and the interval agrees with the p-value."
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        checked = [
            (placed.family, placed.checked(*findings))
            for placed in paper.derive(placed_estimates)
            if (interval := placed.estimate.interval) and (findings := _check(placed, interval, paper))
        ]
        yield from unless_misread(checked)
        if doubted := [each for _, each in checked if each.findings[-1].code == _MAY_TEST_MARGIN]:
            others = f" and {len(doubted) - 1} like it" if doubted[1:] else ""
            yield Remark(f'The p of "{doubted[0].text}"{others} {_IS_TOO_SMALL}', doubted[0].location)


INTERVAL = IntervalProbe()


def _check(placed: PlacedEstimate, interval: PrintedInterval, paper: Paper) -> list[Finding]:
    estimate, value = placed.estimate, placed.estimate.value
    if interval.is_range and estimate.quantity is not Quantity.CENTRE:
        return []
    name = "range" if interval.is_range else "interval"
    if not interval.holds(value.low, value.high):
        if _may_belong_elsewhere(placed, interval):
            return []
        message = f"{value} lies outside its own {name}, {interval}"
        is_signed = estimate.quantity is not Quantity.RATIO and not interval.is_range
        if (
            is_signed
            and interval.ends[0].value > 0
            and _is_centred(value.value, -interval.first.value, interval.last.value)
        ):
            message += "; a minus sign may be missing"
        is_ratio = estimate.quantity is Quantity.RATIO and interval.first.value < interval.last.value
        is_certain = (
            is_ratio and interval.is_named and not (placed.table or OTHER_METHOD.search(estimate.source))
        )
        result = ProbeResult.REFUTES if is_certain else ProbeResult.SUSPECTS
        weight = Weight.MODERATE if interval.is_range else Weight.MAJOR
        return [INTERVAL.finds(result, "outside-interval", message, value, interval, weight=weight)]
    inside = f"{value} lies inside its {name}, {interval}"
    findings = [INTERVAL.finds(ProbeResult.CONFIRMS, "inside-interval", inside, value, interval)]
    if estimate.p and estimate.p.is_possible and (finding := _check_p(estimate, interval, estimate.p, paper)):
        findings.append(finding)
    return findings


def _may_belong_elsewhere(placed: PlacedEstimate, interval: PrintedInterval) -> bool:
    """Tells whether the interval may be that of another figure, or of this one on another scale."""
    estimate, value = placed.estimate, placed.estimate.value
    if not placed.table and _WRAPS_AROUND.search(estimate.lead):
        return True
    if estimate.quantity is Quantity.RATIO and value.decimals:
        return not placed.table and _is_a_condition(estimate)
    if any(_fits_on(scale, estimate, interval) for scale in _scales(estimate)):
        return True
    # A PDF may draw a minus sign without a character for it.
    if placed.sentence.location.page and _fits_with_other_signs(value, interval):
        return True
    if placed.table:
        return False
    if estimate.quantity is Quantity.EFFECT_SIZE and re.search(r"\b[tF]\s?[(=]", estimate.lead):
        return True  # The interval after "t(28) = 2.2, d = 0.4" is often that of the raw difference.
    if estimate.quantity in _SIGNED_EFFECTS and value.decimals:
        return False
    is_a_measure = value.decimals or value.percent or estimate.quantity is Quantity.CENTRE
    if (
        interval.first.percent and not value.percent and any(each.percent for each in estimate.earlier)
    ) or _A_CONDITION.search(estimate.lead):
        return True
    rivals = [
        each for each in estimate.earlier if each.percent == value.percent and each.decimals == value.decimals
    ]
    is_second_of_two = bool(rivals and _COMPARED.search(estimate.lead))
    return not is_a_measure or is_second_of_two or any(interval.holds(each.low, each.high) for each in rivals)


def _is_a_condition(estimate: ReportedEstimate) -> bool:
    """In "the odds ratio for each 0.1 unit", the figure is not the ratio, which has no bound and no unit."""
    words, _, rest = estimate.text.partition(estimate.value.text)
    has_unit = re.match(r" (?!times|fold)[^\W\d]\S* [(\[]", rest)
    return bool(re.search(r" (?:for|at|in|with) ", words) and (has_unit or _A_BOUND.search(words)))


def _scales(estimate: ReportedEstimate) -> list[Callable[[float], float]]:
    """Gives the other scales on which authors print the interval of such a figure."""
    if estimate.quantity in (Quantity.COEFFICIENT, Quantity.BETA):
        is_positive = estimate.interval and estimate.interval.ends[0].value >= 0
        # The interval may be that of the odds ratio.
        return [lambda value: math.exp(min(value, 700))] if is_positive else []
    scales: list[Callable[[float], float]] = [lambda value: -value]  # "A fall of 3.2 (-4.5 to -1.9)"
    if estimate.value.percent:
        scales += [lambda value: value / 100, lambda value: 1 - value / 100, lambda value: 1 + value / 100]
    elif abs(estimate.value.value) <= 1:
        scales.append(lambda value: 100 * value)
    return scales


def _fits_on(scale: Callable[[float], float], estimate: ReportedEstimate, interval: PrintedInterval) -> bool:
    low, high = sorted((scale(estimate.value.low), scale(estimate.value.high)))
    first, last = interval.first.value, interval.last.value
    # An interval around zero holds nearly any rescaled difference, so there it must also lie midway.
    if estimate.quantity is Quantity.DIFFERENCE and first * last < 0:
        return any(_is_centred(end, first, last) for end in (low, (low + high) / 2, high))
    return interval.holds(low, high)


def _fits_with_other_signs(value: Figure, interval: PrintedInterval) -> bool:
    first, last = interval.first.value, interval.last.value
    return min(first, value.value) >= 0 and any(
        _is_centred(sign * value.value, -first, last) for sign in (1, -1)
    )


def _is_centred(value: float, first: float, last: float) -> bool:
    return abs(value - (first + last) / 2) <= _LOPSIDED * abs(last - first)


def _check_p(
    estimate: ReportedEstimate, interval: PrintedInterval, p: PrintedP, paper: Paper
) -> Finding | None:
    """Recovers the test from the interval, as Altman and Bland do, and leaves room for other methods."""
    null = _null_value(estimate, interval)
    if null is None or not interval.level or not (sizes := _z_range(estimate.value, interval, null)):
        return None
    least, most, is_centred = sizes
    level, implied = 1 - interval.level, normal_p((least + most) / 2)
    facts = interval, p
    if normal_p(most) <= p.high and p.low <= normal_p(least):
        return INTERVAL.finds(
            ProbeResult.CONFIRMS, "p-fits-interval", f"the interval gives p = {implied:.2g}", *facts
        )
    is_raised = p.low > normal_p(least)
    if _OF_ANOTHER_TEST.match(estimate.tail) or (is_raised and paper.derive(declarations_of).multiple_tests):
        return None
    if not null and _fits_as_ratio(estimate.value, interval, p):
        return None
    if not is_raised and _MARGIN.search(estimate.source):
        return None
    if not is_raised and paper.derive(_tests_against_a_margin):
        is_far = normal_p(most) > _CONTRADICTION * p.high
        message = f"{p} {_IS_TOO_SMALL}"
        return INTERVAL.finds(ProbeResult.UNKNOWN, _MAY_TEST_MARGIN, message, *facts) if is_far else None
    lower, upper = interval.ends
    includes, excludes = lower.high < null < upper.low, not interval.holds(null, null)
    if (includes and p.high <= level + 1e-9 and normal_p(most) > _CONTRADICTION * p.high) or (
        excludes and p.low >= level - 1e-9 and p.low > _CONTRADICTION * normal_p(least)
    ):
        side = "includes" if includes else "excludes"
        message = f"{interval} {side} {null} and gives about p = {implied:.2g}, but {p} is reported"
        return INTERVAL.finds(
            ProbeResult.SUSPECTS, "p-contradicts-interval", message, *facts, weight=Weight.MAJOR
        )
    gap = least - normal_z(p.low) if is_raised else normal_z(p.high) - most
    is_far = gap > max(_LEAST_GAP_IN_Z, _GAP_AS_SHARE_OF_Z * most)
    if (
        is_far
        and is_centred
        and not (is_raised and p.figure.value <= 0.01)
        and not OTHER_METHOD.search(estimate.source)
    ):
        message = f"{interval} gives about p = {implied:.2g}, but {p} is reported; the conclusion is the same"
        return INTERVAL.finds(
            ProbeResult.SUSPECTS, "p-far-from-interval", message, *facts, weight=Weight.MINOR
        )
    return None


def _fits_as_ratio(value: Figure, interval: PrintedInterval, p: PrintedP) -> bool:
    """An "estimate" or a "slope" may be tested against 1, which its p then shows."""
    if interval.ends[0].low <= 0 or not (sizes := _z_range(value, interval, 1)):
        return False
    return normal_z(p.high) - _ROOM_IN_Z <= sizes[1] and sizes[0] <= normal_z(p.low) + _ROOM_IN_Z


def _tests_against_a_margin(paper: Paper) -> bool:
    return bool(AGAINST_A_MARGIN.search(paper.text))


def _null_value(estimate: ReportedEstimate, interval: PrintedInterval) -> int | None:
    """Gives the value that means no effect, where the estimate's name tells."""
    if estimate.quantity is Quantity.RATIO:
        value, (lower, upper) = estimate.value, interval.ends
        if _NOT_A_RISK.search(estimate.source) or value.percent or not 0 < lower.low < _LARGEST_RATIO:
            return None
        # A ratio lies midway on a log scale. What does so only on a plain one may be a heart rate.
        logs = map(math.log, (max(value.value, lower.value), lower.value, upper.value))
        is_plain = abs(2 * value.value - lower.value - upper.value) <= 2 * value.half_unit
        return None if is_plain and not _is_centred(*logs) else 1
    return 0 if estimate.quantity in _SIGNED_EFFECTS else None


def _z_range(value: Figure, interval: PrintedInterval, null: int) -> tuple[float, float, bool] | None:
    """Gives the least and the greatest z that the rounded ends allow, and whether the estimate is midway."""
    scale = math.log if null else float
    lower, upper = interval.ends
    if lower.high >= upper.low or not interval.level or (null and value.low <= 0):
        return None
    critical = normal_z(1 - interval.level)
    corners = [
        (scale(low), scale(high)) for low in (lower.low, lower.high) for high in (upper.low, upper.high)
    ]
    signed = [critical * (low + high) / (high - low) for low, high in corners]
    least = 0 if min(signed) < 0 < max(signed) else min(map(abs, signed))
    is_centred = any(
        _is_centred(scale(end), *corner) for corner in corners for end in (value.low, value.high)
    )
    return least, max(map(abs, signed)), is_centred
