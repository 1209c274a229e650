"""GRIM and GRIMMER: which means and standard deviations whole numbers can have."""

import math
from fractions import Fraction


def has_power(mean: str, count: int, percent: bool = False) -> bool:
    """With more values than this, every mean is possible."""
    return bool(count < 10 ** (_decimals(mean) + 2 * percent))


def mean_is_possible(mean: str, count: int, percent: bool = False) -> bool:
    """`count` is the number of whole numbers averaged: people times items."""
    return bool(_totals(mean, Fraction(count, 100 if percent else 1)))


def spread_is_possible(mean: str, sd: str, n: int) -> bool:
    """Some total and some whole sum of squares of its parity give both the mean and the sample SD."""
    least, most = _rounds_to(sd)
    for total in _totals(mean, Fraction(n)):
        low, high = ((n - 1) * end**2 + Fraction(total**2, n) for end in (max(least, Fraction()), most))
        first = math.ceil(low)
        if first + (first - total) % 2 <= high:
            return True
    return False


def _totals(mean: str, count: Fraction) -> range:
    low, high = _rounds_to(mean)
    return range(math.ceil(low * count), math.floor(high * count) + 1)


def _rounds_to(printed: str) -> tuple[Fraction, Fraction]:
    half_unit = Fraction(1, 2 * 10 ** _decimals(printed))
    return Fraction(printed) - half_unit, Fraction(printed) + half_unit


def _decimals(printed: str) -> int:
    return len(printed.partition(".")[2])
