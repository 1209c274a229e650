"""Reads the size that a sentence claims for a change: 25%, 8 points, 3-fold, 12 mmHg, "doubled"."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from demur.claims.printed import DIGITS, HEDGE_WORDS, PERCENT, Figure
from demur.manuscripts.numbers.directions import MOVEMENT

SIZE = rf"""(?x:
    (?P<hedge> {HEDGE_WORDS} \s (?:an?\s)? | [~≈] \s? )? (?<![\w.,]) [-+]? (?P<size> {DIGITS} )
    (?: (?P<points> [\s-]? (?: (?:percentage|%) [\s-] )? points? | \s? pp \b )  # 8 points
      | {PERCENT}                                                               # about 25%
      | (?P<factor> [\s-]? fold | \s? [×x] (?!\w) | \s times ) )                # 3-fold
)"""
FILLER = r"""(?x:
    \s (?! (?:as|when|while|if|with|and|but|by|going|moving|rang\w+|var\w+|is|was|were|we) \b ) [\w'%-]{1,25}
)"""
"""A word that does not begin a new clause."""

_AMOUNT = rf"(?P<hedge>{HEDGE_WORDS}\s)?[-+]?(?P<size>{DIGITS})(?P<unit>\s[A-Za-z][\w/]{{0,9}})?"  # 12 mmHg
KIND_OF_CHANGE = r"(?:(?:relative|absolute|overall)\s)?"
_IS = r"(?:is|was|represents|amounts\sto|corresponds\sto)"
_MEANING = rf"""(?: representing | yielding | giving | marking | which \s {_IS} | that\sis,? | i\.e\.,? | or
    | (?: corresponding | equivalent | amounting | translating ) \s to )"""
_JOINT = rf"""\)? (?:
      \s? [,(;:—-] \s? (?: {_MEANING} \s )?  # , representing
    | \. \s (?:This|That) \s {_IS} \s        # . This is
)"""
_WORD = rf"(?P<word>{MOVEMENT})"
_ENDS = r"(?=[),;]|\.?$)"
_AFTER = tuple(
    re.compile(form, re.I | re.X)
    for form in (
        rf"""{_JOINT} (?:an?\s)? {KIND_OF_CHANGE} {SIZE} \s {KIND_OF_CHANGE} {_WORD} \b  # , a 25% reduction
            (?! {FILLER}{{0,4}} \s (?:is|was|were|can) \b )""",
        rf"{_JOINT} an? \s {KIND_OF_CHANGE} {_WORD} \sof\s {SIZE} (?!\s(?:is|was)\b)  # , a gain of 8 points",
        rf"{_JOINT} an? \s {KIND_OF_CHANGE} {_WORD} \sof\s {_AMOUNT} {_ENDS}          # , a fall of 12 mmHg",
        rf"\s? \( (?: [↑↓]\s? | (?=[-+]) ) {SIZE} \)                                  # (+30%)",
        rf"\s? \( (?=\+) {_AMOUNT} \)                                                 # (+2.1)",
        rf"(?P<bare> \s?\( | ,\sor\s(?:by\s)? ) {SIZE} {_ENDS}                        # , or 30%",
    )
)
_PERIOD = r"(?:\syear[\s-]o(?:n|ver)[\s-]year|\sbetween\s\d{4}\sand\s\d{4})?"
_BEFORE = tuple(
    re.compile(rf"{form} {_PERIOD} (?P<apart> , | \s?[(:—] )? \s? $", re.I | re.X)
    for form in (
        # a 30% increase in speed
        rf"{SIZE} \s {KIND_OF_CHANGE} {_WORD} (?: \s (?:in|of|over) {FILLER}{{1,4}} )?",
        # fell by 30%
        rf"\b {_WORD} {FILLER}{{0,5}}? \s (?<!\sto\s) (?: by\s | of\s )? {SIZE}",
        # fell by 12 mmHg
        rf"\b {_WORD} {FILLER}{{0,5}}? \sby\s {_AMOUNT}",
        # nearly doubled
        rf"(?P<hedge> {HEDGE_WORDS}\s )? \b (?P<multiple>doubl|tripl|quadrupl|halv) e[ds] {FILLER}{{0,3}}?",
    )
)
_AT_LEAST = ("over", "above", "more", "greater", "at least")
_AT_MOST = ("under", "below", "less", "fewer", "at most")
_MULTIPLES = {"doubl": "2", "halv": "2", "tripl": "3", "quadrupl": "4"}
_SUBJECT = re.compile(rf"(?: in| of|(?<=fewer)){FILLER}{{1,3}}")


class ChangeKind(Enum):
    PERCENT = auto()
    """The text does not say whether it is relative or absolute."""
    RELATIVE = auto()
    POINTS = auto()
    FACTOR = auto()
    AMOUNT = auto()
    """The change is in the unit of the two figures."""


@dataclass(frozen=True, slots=True)
class StatedChange:
    figure: Figure
    kind: ChangeKind
    hedge: str
    """A word such as "about" or "at least"."""
    word: str
    """A word such as "reduction"."""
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
            return cls(Figure.of(_MULTIPLES[multiple]), ChangeKind.FACTOR, parts["hedge"], word)
        kind = _kind(parts, found[0].lower())
        subject = _SUBJECT.match(found.string, found.end())
        percent = "points" in parts and not (parts["points"] or parts["factor"])
        return cls(
            Figure.of(parts["size"], percent and kind is not ChangeKind.POINTS),
            kind,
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


def _kind(parts: dict[str, str], phrase: str) -> ChangeKind:
    if "unit" in parts:
        return ChangeKind.AMOUNT
    if parts["factor"]:
        return ChangeKind.FACTOR
    if parts["points"] or "absolute" in phrase:
        return ChangeKind.POINTS
    return ChangeKind.RELATIVE if "relative" in phrase else ChangeKind.PERCENT
