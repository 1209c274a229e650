"""Shares with their 95% intervals, and whether two things coincide by chance."""

from dataclasses import dataclass
from math import exp, lgamma, sqrt

_Z = 1.959964


@dataclass(frozen=True, slots=True)
class Rate:
    value: float
    low: float
    high: float
    hits: int
    count: int
    """The items as they were counted. Where they are weighted, `value` is not `hits / count`."""


def wilson(share: float, size: float) -> tuple[float, float]:
    """`size` may be the effective size of a weighted or clustered sample."""
    centre = (share * size + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * sqrt(size * share * (1 - share) + _Z**2 / 4) / (size + _Z**2)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def chance_of_overlap(both: int, first: int, second: int, total: int) -> float:
    """That two random subsets of these sizes share at least `both`: Fisher's exact test, one-sided.

    SciPy has it too, but loading that would add a second to every run of the gate.
    """
    ways = _log_choose(total, second)
    return sum(
        exp(_log_choose(first, shared) + _log_choose(total - first, second - shared) - ways)
        for shared in range(max(both, first + second - total), min(first, second) + 1)
    )


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
