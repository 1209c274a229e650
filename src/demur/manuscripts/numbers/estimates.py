"""Estimates with an interval, such as 1.52 (95% CI 1.10 to 2.10)."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from demur.claims.printed import DIGITS, Figure, plain
from demur.core.location import Location

Estimate = tuple[Figure, ...]
"""The value, then the two ends of its interval."""

_ESTIMATE = re.compile(
    rf"(?<![\w.,-])(-?{DIGITS})(?:%| [a-z/]{{1,9}})?(?: ?[(\[]| \| (?:[\d.]+ \| )??[(\[]?|[,;] (?=9))"
    r"(?:9\d ?% ?(?:CI|confidence interval(?: [(\[]CI[)\]])?)[,:]? ?=? ?)?"
    rf"(-?{DIGITS})%?(?: ?- ?| to |, )(-?{DIGITS})(?![.,]?\d)%?"
)
_LEAST_DIGITS = 6
"""In the two figures that agree. With fewer, they may do so by chance."""


class Estimates:
    """Those in the tables and the body, by each two of their three figures."""

    def __init__(self, texts: Iterable[tuple[str, Location]]) -> None:
        self._found: dict[object, tuple[Estimate, Location]] = {
            key: (estimate, location)
            for text, location in texts
            for estimate in estimates(plain(text))
            if estimate[1].value <= estimate[0].value <= estimate[2].value
            for key in _keys(estimate)
        }

    def nearest(self, estimate: Estimate) -> tuple[Estimate, Location] | None:
        return next((self._found[key] for key in _keys(estimate) if key in self._found), None)


def estimates(plain_text: str) -> Iterator[Estimate]:
    for found in _ESTIMATE.finditer(plain_text):
        estimate = tuple(Figure.of(found[at], start=found.start(at)) for at in (1, 2, 3))
        if any(figure.decimals for figure in estimate):
            yield estimate


def same(one: Estimate, other: Estimate) -> bool:
    return all(mine.agrees(theirs) for mine, theirs in zip(one, other, strict=True))


def spelt(estimate: Estimate) -> str:
    return "{} ({} to {})".format(*estimate)


def _keys(estimate: Estimate) -> Iterator[object]:
    yield tuple(figure.value for figure in estimate)
    for pair in combinations(enumerate(estimate), 2):
        if sum(max(figure.significant_digits, figure.decimals + 1) for _, figure in pair) >= _LEAST_DIGITS:
            yield tuple((place, figure.value) for place, figure in pair)
