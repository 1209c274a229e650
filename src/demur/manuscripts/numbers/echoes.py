"""Finds where the body or a table says the same thing as a summary, but with another figure."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from demur.claims.passages import content_words
from demur.claims.printed import DIGITS, Figure, after, before, figures, is_pointer, plain
from demur.claims.spelt import in_digits
from demur.core.location import Location
from demur.core.manuscript import Sentence
from demur.manuscripts.numbers.grid import Grid
from demur.manuscripts.statistics.samples import sizes_in

_REACH = 60
"""The context of a figure is this many characters to each side."""
_NEIGHBOURS = 300
_EVIDENCE = ((0.15, 3), (0.5, 5))
"""How far apart the two figures may be, and how much context they must then share."""
_NOUN = re.compile(r"×? ([a-z]{4,})")
_NAMED = re.compile(r"(\w+) (?:was|is|of|\(?\w =|(?:was \w+ )?by) $")
_BOUND_OR_SUM = re.compile(r"(?:\bthan|\bup to|\baveraging|[\d/)] =) $|\d-$|± ?$")
_STAGE = r"(randomi[sz]ed|randomly (?:assigned|allocated)|enrolled|recruited)"
_STAGE_BEFORE = re.compile(rf"{_STAGE} (?:a total of )?$")  # We randomised 240 patients
_STAGE_AFTER = re.compile(rf" [a-z]+ were {_STAGE}")  # 240 patients were randomised
_STAGE_GAP = 0.3
_INTERVAL = re.compile(
    rf"""
    [^()\d]{{0,15}} [(\[,;] \s? (?: 9\d\s?%\s? (?: CI | confidence\sinterval ) [,:]? \s? )?  # (95% CI
    (-?{DIGITS}) %? (?: \sto\s | - ) (-?{DIGITS}) (?![.,]?\d)                              # 13% to 73%
    """,
    re.X,
)
_ESTIMATE = re.compile(
    rf"""
    (?<![\w.,-]) (-?{DIGITS}) (?: % | \s[a-z/]{{1,9}} )?                        # 1.52
    (?: \s?[(\[] | \s\|\s (?:[\d.]+\s\|\s)?? [(\[]? | [,;]\s(?=9) )             # a bracket, or the next cell
    (?: 9\d\s?%\s? (?: CI | confidence\sinterval (?:\s[(\[]CI[)\]])? ) [,:]? \s? =? \s? )?
    (-?{DIGITS}) %? (?: \s?-\s? | \sto\s | ,\s ) (-?{DIGITS}) (?![.,]?\d) %?    # 1.10 to 2.10
    """,
    re.X,
)
_LEAST_DIGITS = 6
"""Two figures of an estimate that have fewer digits than this may agree with another's by chance."""
_EMPTY_WORDS = frozenset({"our", "all", "than", "not", "per", "between", "while", "after", "only", "among"})


@dataclass(frozen=True, slots=True)
class Mention:
    """A figure with what stands around it."""

    figure: Figure
    location: Location
    source: str
    """The sentence or the table that it stands in."""
    stems: frozenset[str]
    companions: frozenset[float]
    """The sizes of the figures beside it that are too precise to recur by chance."""
    measure: frozenset[str]
    """The stems that stand next to it, and most likely name it."""
    noun: str = ""
    """The word after it, which tells what a whole number counts."""
    in_table: bool = False
    interval: tuple[Figure, ...] = ()
    stage: str = ""
    """For a count of people, whether they were enrolled or randomised."""

    def likeness(self, other: "Mention") -> int:
        named_alike = bool(self.measure & other.measure) + bool(self.interval and other.interval)
        return len(self.stems & other.stems) + 2 * named_alike + 3 * len(self.companions & other.companions)


@dataclass(frozen=True, slots=True)
class EstimateMention:
    """An estimate with the two ends of its interval, and the text that it stands in."""

    figures: tuple[Figure, ...]
    location: Location
    source: str
    stems: frozenset[str]
    """The stems of the words before it, which most likely name it."""

    def __str__(self) -> str:
        return "{} ({} to {})".format(*self.figures)

    def agrees(self, other: "EstimateMention") -> bool:
        return all(mine.agrees(theirs) for mine, theirs in zip(self.figures, other.figures, strict=True))

    def fingerprints(self) -> Iterator[object]:
        """Gives all three figures, then each two that are precise enough to tell the estimate by."""
        yield tuple(figure.value for figure in self.figures)
        for pair in combinations(enumerate(self.figures), 2):
            if sum(max(each.significant_digits, each.decimals + 1) for _, each in pair) >= _LEAST_DIGITS:
                yield tuple((place, each.value) for place, each in pair)


class EstimateIndex:
    """Estimates are known by their figures, whatever a table calls them."""

    def __init__(self, mentions: Iterable[EstimateMention]) -> None:
        ordered = (
            each
            for each in mentions
            if each.figures[1].value <= each.figures[0].value <= each.figures[2].value
        )
        self._by_key = {key: mention for mention in ordered for key in mention.fingerprints()}

    def nearest(self, mention: EstimateMention) -> EstimateMention | None:
        return next(filter(None, map(self._by_key.get, mention.fingerprints())), None)


class MentionIndex:
    def __init__(self, sentences: Iterable[Sentence], grids: Iterable[Grid], only_stages: bool) -> None:
        """Where tables were not read, any figure may be in one, so only counts of a stage are rivals."""
        mentions = [
            *(mention for sentence in sentences for mention in mentions_in(sentence)),
            *(mention for grid in grids for mention in _in_grid(grid)),
        ]
        self._mentions = sorted((each for each in mentions if each.stage or not only_stages), key=_size)

    def rival(self, mine: Mention, beside: Iterable[Figure]) -> Mention | None:
        """Gives the likeliest original of a figure. Those `beside` it in its sentence are spoken for."""
        spoken_for = {abs(figure.value) for figure in islice(beside, _NEIGHBOURS)}
        middle = bisect_left(self._mentions, _size(mine), key=_size)
        near = self._mentions[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS]
        rivals = [other for other in near if _size(other) not in spoken_for and _could_be_meant(mine, other)]
        return max(rivals, key=lambda other: (mine.likeness(other), -_gap(mine, other)), default=None)


def estimates_in(text: str, location: Location, source: str) -> Iterator[EstimateMention]:
    for found in _ESTIMATE.finditer(plain(text)):
        three = tuple(Figure.of(found[at], start=found.start(at)) for at in (1, 2, 3))
        if any(figure.decimals for figure in three):
            yield EstimateMention(three, location, source, _stems(found.string[: found.start()][-_REACH:]))


def mentions_in(sentence: Sentence) -> Iterator[Mention]:
    text = plain(sentence.text)
    found = [figure for figure in figures(text) if not (figure.could_be_year or is_pointer(text, figure))]
    for place, figure in enumerate(found):
        lead, tail = before(text, figure, _REACH), after(text, figure, _REACH)
        if _BOUND_OR_SUM.search(lead):
            continue
        beside = _precise(found[max(0, place - 2) : place + 3]) - {abs(figure.value)}
        noun = named[1] if (named := _NOUN.match(tail)) else ""
        measure = _stems(f"{noun} {named[1] if (named := _NAMED.search(lead)) else ''}")
        yield Mention(
            figure,
            sentence.location,
            sentence.text,
            _stems(f"{lead} {tail}"),
            beside,
            measure,
            noun,
            interval=tuple(map(Figure.of, ends.groups())) if (ends := _INTERVAL.match(tail)) else (),
            stage=_stage(lead, tail),
        )


def _in_grid(grid: Grid) -> Iterator[Mention]:
    for row in grid.rows:
        beside = _precise(figures(plain(row.text)))
        for cell in row.cells:
            stems = _stems(" ".join((*row.labels, *cell.header)))
            for figure in filter(None, (cell.figure, cell.share)):
                yield Mention(figure, row.location, grid.context, stems, beside, stems, in_table=True)


def _could_be_meant(mine: Mention, other: Mention) -> bool:
    figure, theirs = mine.figure, other.figure
    if figure.decimals != theirs.decimals or (figure.percent != theirs.percent and not other.in_table):
        return False
    if not (figure.decimals or figure.percent) and not (mine.noun and mine.noun == other.noun):
        return False
    if mine.interval and not (other.interval or other.in_table):
        return False
    if mine.stage and other.stage and not figure.decimals:
        return mine.stage == other.stage and _gap(mine, other) <= _STAGE_GAP
    gap = 0 if sorted(figure.text) == sorted(theirs.text) else _gap(mine, other)
    # A whole number near another is often a true count, such as those screened beside those enrolled.
    likeness = mine.likeness(other) - 2 * bool(gap and not (figure.decimals or figure.percent))
    is_alike = any(gap <= widest and likeness >= needed for widest, needed in _EVIDENCE)
    return is_alike and not (figure.decimals and _are_other_people(mine, other))


def _are_other_people(mine: Mention, other: Mention) -> bool:
    """The mean of sixteen men need not be that of twenty-four."""
    own, theirs = (sizes_in(in_digits(each.source)) for each in (mine, other))
    return bool(own and theirs and not other.in_table and own.isdisjoint(theirs))


def _stage(lead: str, tail: str) -> str:
    found = _STAGE_BEFORE.search(lead) or _STAGE_AFTER.match(tail)
    return found[1][:6] if found else ""


def _gap(mine: Mention, other: Mention) -> float:
    return abs(_size(mine) - _size(other)) / (max(_size(mine), _size(other)) or 1)


def _size(mention: Mention) -> float:
    return abs(mention.figure.value)


def _precise(found: Iterable[Figure]) -> frozenset[float]:
    precise = (figure for figure in found if figure.significant_digits > 2 and figure.value % 10)
    return frozenset(abs(figure.value) for figure in precise if not figure.could_be_year)


def _stems(text: str) -> frozenset[str]:
    return frozenset(
        word[:5] for word in content_words(text) - _EMPTY_WORDS if len(word) > 2 and word[0].isalpha()
    )
