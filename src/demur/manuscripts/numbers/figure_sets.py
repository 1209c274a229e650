"""Is a figure among others, or is it the change between two of them?"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from demur.claims.printed import Figure, after, before, first_within
from demur.manuscripts.numbers.directions import MOVEMENT, Direction

MOST_CELLS = 500
"""Among more values than this, some pair fits any change."""

_AS_CHANGE_BEFORE = re.compile(
    rf"""
      # by 5%
      \b (?: by | (?:of|by) \s up \s to | by \s as \s much \s as | adds? | saves? ) \s (?: an?\s | only\s )? $
    | \+ $                                                                           # +5%
    | \b (?: {MOVEMENT} | gap | difference | margin | overhead ) \s
      (?: (?:in|to|over) \s (?:[\w-]+\s){{1,4}} )? (?: of | is | was ) \s $          # a gain in speed of 5%
    """,
    re.I | re.X,
)
_AS_CHANGE_AFTER = re.compile(
    rf"""
      \s (?: relative\s | absolute\s | (?:percentage\s)? points\s | [A-Z]\w+ \s (?=better|higher|lower) )?
      # 5% faster
      (?: {MOVEMENT} | more | less | slower | smaller | larger | above | below | ahead | overhead ) \b
    | \s (?:percentage\s)? points \b | \s? pp \b                                     # 5.2 points
    """,
    re.I | re.X,
)
_LIST_GOES_ON = re.compile(r" (?:for|on|in)(?: [\w-]+){1,3}(?:,|,? and) $")


class FigureSet:
    def __init__(self, figures: Iterable[Figure]) -> None:
        self._values = sorted({abs(figure.value) for figure in figures})

    def holds(self, figure: Figure) -> bool:
        """Tells whether one of the set rounds to this figure."""
        return first_within(figure.spans(), self._values) is not None


def stated_changes(plain_text: str, figures: Iterable[Figure]) -> list[Figure]:
    """Gives the figures that are changes, as in "by up to 76% for A, 72% for B" and "a 5% gain"."""
    changes: list[Figure] = []
    for figure in figures:
        if not (figure.percent or figure.decimals):
            continue
        lead = before(plain_text, figure, 70)
        listed = changes and _LIST_GOES_ON.fullmatch(plain_text, changes[-1].end, figure.start)
        named = _AS_CHANGE_BEFORE.search(lead)
        if listed or named or _AS_CHANGE_AFTER.match(after(plain_text, figure, 30)):
            changes.append(figure)
    return changes


def pair_behind(
    change: Figure, values: Sequence[Figure], way: Direction | None = None
) -> tuple[Figure, Figure] | None:
    """Gives two values that differ by that much: in per cent of the first, or in points."""
    ordered = sorted(
        (value for value in values[:MOST_CELLS] if value.value > 0), key=lambda value: value.value
    )
    lows, highs = [value.low for value in ordered], [value.high for value in ordered]
    for first in ordered:
        for sign in (way.value,) if way else (1, -1):
            ends = [
                (end, sign * size) for end in (first.low, first.high) for size in (change.low, change.high)
            ]
            points = (0.01, 1) if highs[-1] <= 1.01 else (1,)
            readings = [[a + b * point for a, b in ends] for point in points]
            for targets in [[a * (1 + b / 100) for a, b in ends]] * change.percent + readings:
                place = bisect_left(highs, min(targets))
                if place < len(ordered) and lows[place] <= max(targets) and ordered[place] is not first:
                    return first, ordered[place]
    return None
