"""Reads the size that a sentence claims for a change: 25%, 8 points, 3-fold, 12 mmHg, "doubled"."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from demur.claims.printed import DIGITS, HEDGE_WORDS, PERCENT, Figure
from demur.manuscripts.numbers.wording import MOVEMENT

SIZE = (
    rf"(?P<hedge>{HEDGE_WORDS} (?:an? )?|[~≈] ?)?(?<![\w.,])[-+]?(?P<size>{DIGITS})"
    rf"(?:(?P<points>[ -]?(?:(?:percentage|%)[ -])?points?| ?pp\b)|{PERCENT}"
    r"|(?P<factor>[ -]?fold| ?[×x](?!\w)| times))"
)
FILLER = (
    r"(?: (?!(?:as|when|while|if|with|and|but|by|going|moving|rang\w+|var\w+|is|was|were|we)\b)[\w'%-]{1,25})"
)
"""A word that does not begin a new clause."""

_AMOUNT = rf"(?P<hedge>{HEDGE_WORDS} )?[-+]?(?P<size>{DIGITS})(?P<unit> [A-Za-z][\w/]{{0,9}})?"
_KIND = r"(?:(?:relative|absolute|overall) )?"
_MEANING = (
    r"(?:(?:representing|yielding|giving|marking|(?:corresponding|equivalent|amounting|translating) to"
    r"|which (?:is|was|represents|amounts to|corresponds to)|that is,?|i\.e\.,?|or) )?"
)
_NEXT_SENTENCE = r"\. (?:This|That) (?:is|was|represents|amounts to|corresponds to) "
_JOINT = rf"(?:\)? ?[,(;:—-] ?{_MEANING}|\)?{_NEXT_SENTENCE})"
_AFTER = tuple(
    re.compile(form, re.I)
    for form in (
        rf"{_JOINT}(?:an? )?{_KIND}{SIZE} {_KIND}(?P<word>{MOVEMENT})\b"
        rf"(?!{FILLER}{{0,4}} (?:is|was|were|can)\b)",
        rf"{_JOINT}an? {_KIND}(?P<word>{MOVEMENT}) of {SIZE}(?! (?:is|was)\b)",
        rf"{_JOINT}an? {_KIND}(?P<word>{MOVEMENT}) of {_AMOUNT}(?=[),;]|\.?$)",
        rf" ?\((?:[↑↓] ?|(?=[-+])){SIZE}\)",
        rf" ?\((?=\+){_AMOUNT}\)",
        rf"(?P<bare> ?\(|, or (?:by )?){SIZE}(?=[),;]|\.?$)",
    )
)
_PERIOD = r"(?: year[ -]o(?:n|ver)[ -]year| between \d{4} and \d{4})?"
_BEFORE = tuple(
    re.compile(rf"{form}{_PERIOD}(?P<apart>,| ?[(:—])? ?$", re.I)
    for form in (
        rf"{SIZE} {_KIND}(?P<word>{MOVEMENT})(?: (?:in|of|over){FILLER}{{1,4}})?",
        rf"\b(?P<word>{MOVEMENT}){FILLER}{{0,5}}? (?<! to )(?:by |of )?{SIZE}",
        rf"\b(?P<word>{MOVEMENT}){FILLER}{{0,5}}? by {_AMOUNT}",
        rf"(?P<hedge>{HEDGE_WORDS} )?\b(?P<multiple>doubl|tripl|quadrupl|halv)(?:ed|es){FILLER}{{0,3}}?",
    )
)
_AT_LEAST = ("over", "above", "more", "greater", "at least")
_AT_MOST = ("under", "below", "less", "fewer", "at most")
_MULTIPLES = {"doubl": "2", "halv": "2", "tripl": "3", "quadrupl": "4"}
_SUBJECT = re.compile(rf"(?: in| of|(?<=fewer)){FILLER}{{1,3}}")


class Measure(Enum):
    PERCENT = auto()
    """The text does not say whether it is relative or absolute."""
    RELATIVE = auto()
    POINTS = auto()
    FACTOR = auto()
    AMOUNT = auto()
    """In the unit of the two figures."""


@dataclass(frozen=True, slots=True)
class Size:
    figure: Figure
    measure: Measure
    hedge: str
    """Such as "about" or "at least"."""
    word: str
    """Such as "reduction"."""
    subject: str = ""
    """What it is a change in, where that is said after it."""
    unit: str = ""
    bare: bool = False
    """Nothing but its place says that it is a change."""

    def allows(self, low: float, high: float) -> bool:
        if self.hedge.lower().startswith(_AT_LEAST) and high >= self.figure.low:
            return True
        return (self.hedge.lower().startswith(_AT_MOST) and low <= self.figure.high) or self.figure.meets(
            low, high
        )

    @classmethod
    def of(cls, found: re.Match[str]) -> Self:
        parts = {name: text or "" for name, text in found.groupdict().items()}
        if multiple := parts.get("multiple", "").lower():
            word = "cut" if multiple == "halv" else "increased"
            return cls(Figure.of(_MULTIPLES[multiple]), Measure.FACTOR, parts["hedge"], word)
        measure = _measure(parts, found[0].lower())
        subject = _SUBJECT.match(found.string, found.end())
        percent = "points" in parts and not (parts["points"] or parts["factor"])
        return cls(
            Figure.of(parts["size"], percent and measure is not Measure.POINTS),
            measure,
            hedge=parts["hedge"],
            word=parts.get("word", ""),
            subject=subject[0] if subject else "",
            unit=parts.get("unit", "").strip(),
            bare=bool(parts.get("bare")),
        )


def size_after(tail: str) -> re.Match[str] | None:
    return next(filter(None, (form.match(tail) for form in _AFTER)), None)


def size_before(lead: str) -> re.Match[str] | None:
    return next(filter(None, (form.search(lead) for form in _BEFORE)), None)


def _measure(parts: dict[str, str], phrase: str) -> Measure:
    if "unit" in parts:
        return Measure.AMOUNT
    if parts["factor"]:
        return Measure.FACTOR
    if parts["points"] or "absolute" in phrase:
        return Measure.POINTS
    return Measure.RELATIVE if "relative" in phrase else Measure.PERCENT
