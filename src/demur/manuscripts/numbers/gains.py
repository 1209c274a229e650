"""A figure given as a change, and the pairs of values that could lie behind it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from demur.claims.printed import Figure, after, before
from demur.manuscripts.numbers.wording import MOVEMENT, Way

MOST_CELLS = 500
"""Among more values than this, some pair fits any change."""

_AS_CHANGE_BEFORE = re.compile(
    r"\b(?:by|of up to|by up to|by as much as|adds?|saves?) (?:an? |only )?$|\+$", re.I
)
_NOUN_BEFORE = re.compile(
    rf"\b(?:{MOVEMENT}|gap|difference|margin|overhead) (?:(?:in|to|over) (?:[\w-]+ ){{1,4}})?(?:of|is|was) $",
    re.I,
)
_AS_CHANGE_AFTER = re.compile(
    rf" (?:relative |absolute |(?:percentage )?points |[A-Z]\w+ (?=better|higher|lower))?"
    rf"(?:{MOVEMENT}|more|less|slower|smaller|larger|above|below|ahead|overhead)\b"
    r"| (?:percentage )?points\b| ?pp\b",
    re.I,
)
_LIST_GOES_ON = re.compile(r" (?:for|on|in)(?: [\w-]+){1,3}(?:,|,? and) $")


def stated_changes(plain_text: str, figures: Iterable[Figure]) -> list[Figure]:
    """As in "by up to 76% for A, 72% for B", "a 5% gain" and "a reduction of 5%"."""
    changes: list[Figure] = []
    for figure in figures:
        lead = before(plain_text, figure, 70)
        listed = changes and _LIST_GOES_ON.fullmatch(plain_text, changes[-1].end, figure.start)
        named = _AS_CHANGE_BEFORE.search(lead) or _NOUN_BEFORE.search(lead)
        if (figure.percent or figure.decimals) and (
            listed or named or _AS_CHANGE_AFTER.match(after(plain_text, figure, 30))
        ):
            changes.append(figure)
    return changes


def pair_behind(
    change: Figure, values: Sequence[Figure], way: Way | None = None
) -> tuple[Figure, Figure] | None:
    """Two values that differ by that much: in per cent of the first, or in points."""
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
