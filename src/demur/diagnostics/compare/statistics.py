"""Whether two samples of runs, paired by case, differ by more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import comb, sqrt

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05
Z = 1.959964


class Trend(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    FLAKY = "flaky"
    SAME = "same"


@dataclass(frozen=True, slots=True)
class CaseCounts:
    """How many runs of one case failed, out of how many, on each side."""

    old_failed: int
    old_runs: int
    new_failed: int
    new_runs: int

    @property
    def trend(self) -> Trend:
        """A case that both passes and fails on one side is flaky, unless its own counts show a shift."""
        rise = self.new_failed * self.old_runs - self.old_failed * self.new_runs
        is_mixed = 0 < self.old_failed < self.old_runs or 0 < self.new_failed < self.new_runs
        if is_mixed and p_value([self]) >= ALPHA:
            return Trend.FLAKY
        return Trend.SAME if not rise else Trend.WORSE if rise > 0 else Trend.BETTER

    def chances(self) -> NDArray[np.float64]:
        """Gives the chance of each count of new failures, if the failures fell on the runs at random."""
        failed, runs = self.old_failed + self.new_failed, self.old_runs + self.new_runs
        ways = (
            comb(failed, count) * comb(runs - failed, self.new_runs - count)
            for count in range(min(failed, self.new_runs) + 1)
        )
        total = comb(runs, self.new_runs)
        return np.array([way / total for way in ways])


@dataclass(frozen=True, slots=True)
class RateDifference:
    """The new share of failed runs less the old, with its 95% interval."""

    estimate: float
    low: float
    high: float
    p: float

    @property
    def trend(self) -> Trend:
        if self.p >= ALPHA:
            return Trend.SAME
        return Trend.WORSE if self.estimate > 0 else Trend.BETTER


def p_value(cases: Sequence[CaseCounts]) -> float:
    """Gives the two-sided, exact Cochran-Mantel-Haenszel test. With one run a side it is McNemar's."""
    chances, observed = np.ones(1), 0
    for case in cases:
        if 0 < case.old_failed + case.new_failed < case.old_runs + case.new_runs:
            chances, observed = np.convolve(chances, case.chances()), observed + case.new_failed
    return min(1.0, 2 * float(min(chances[: observed + 1].sum(), chances[observed:].sum())))


def rate_difference(cases: Sequence[CaseCounts]) -> RateDifference:
    """Gives the Mantel-Haenszel difference, with Sato's variance for its interval.

    One imagined case in each direction keeps the interval from shrinking to a point where nothing changed.
    """
    estimate, _ = _mantel_haenszel(cases)
    centre, error = _mantel_haenszel([*cases, CaseCounts(0, 1, 1, 1), CaseCounts(1, 1, 0, 1)])
    low, high, p = min(centre - Z * error, estimate), max(centre + Z * error, estimate), p_value(cases)
    if p >= ALPHA:  # The interval is approximate, and must not claim more than the exact test does.
        low, high = min(low, 0), max(high, 0)
    return RateDifference(estimate, max(low, -1), min(high, 1), p)


def _mantel_haenszel(cases: Sequence[CaseCounts]) -> tuple[float, float]:
    a, n, b, m = np.array([(c.new_failed, c.new_runs, c.old_failed, c.old_runs) for c in cases], float).T
    runs = n + m
    weight = (n * m / runs).sum()
    estimate = ((a * m - b * n) / runs).sum() / weight
    slope = ((n**2 * b - m**2 * a + n * m * (m - n) / 2) / runs**2).sum()
    level = ((a * (m - b) + b * (n - a)) / (2 * runs)).sum()
    return float(estimate), sqrt(max(0.0, estimate * slope + level)) / float(weight)
