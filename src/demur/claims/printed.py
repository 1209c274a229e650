"""Numbers as they are printed. Each stands for every value that rounds to it."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

# These parts carry their own verbose flag, so that they fit into any pattern.
DIGITS = r"""(?x:
      \d{1,3} (?: ,\d{3} ){1,5} (?!\d) (?: \.\d{1,20} )?    # 12,345.6
    | \d{1,18} (?: \.\d{1,20} )?                            # 12345.6
    | \.\d{1,20}                                            # .05
)"""
POWER = r"""(?x:
      [eE] [-+]? \d{1,3}                                    # e-5
    | \s? [×x*] \s? 10 (?: \^ \s? \(? [-+]? | - ) \d{1,3} \)?   # × 10^-5
)"""
NUMBER = rf"""(?x:
    (?<! [\w.,^/] ) (?<! [^\W\d]- )      # not a part of a name, as in GPT-4 or v1.2.3
    (?: (?<! [%)\]] ) - )?               # a minus, and not the dash of 5%-10%
    {DIGITS} {POWER}? (?! [.,]?\d )
)"""
PERCENT = r"\s?(?:%|per\s?cent\b)"
HEDGE_WORDS = (
    r"(?:about|around|approximately|approx\.|roughly|nearly|almost|some|over|under|above|below|close\sto"
    r"|(?:more|less|fewer|greater)\sthan|at\sleast|at\smost)"
)

MAGNITUDES = {
    **dict.fromkeys(("thousand", "k", "K"), 1e3),
    **dict.fromkeys(("million", "m", "M"), 1e6),
    **dict.fromkeys(("billion", "bn", "b", "B"), 1e9),
    "trillion": 1e12,
}

_FIGURE = re.compile(rf"({NUMBER})(?:({PERCENT})|(?!(?:st|nd|rd|th|D)\b))")
_PARTS = re.compile(r"(-?[\d.]+)(?:(?:[eE]|[×x*]10\^?)([-+]?\d+))?")
_SUPERSCRIPTS = re.compile(r"(?<=10)(?=[⁰¹²³⁴-⁹⁻])|(?<=\d)(?=[⁰¹²³⁴-⁹])")
_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "‒": "-", "⩽": "≤", "⩾": "≥", "⁄": "/", "’": "'"})
_HEDGE = re.compile(
    rf"(?:\b{HEDGE_WORDS}|[~∼≈<>≤≥]) ?(?:an? )?[$€£]?$",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"""
    (?: \b (?: tables? | fig(?:ure)?s? | sec(?:tion)?s? | eq(?:uation|n)?s? | appendix | chapters? | algorithm
             | theorem | runs? | experiments? | study | pp? | pages? | version | no ) \.?     # Figs.
      | [§#] ) [ ]? \(?
    (?: [\d.]+ (?: ,[ ] | [ ]and[ ] | - ) )* $                                               # 2, 3 and
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SLACK = 1 + 1e-9
"""Lets a tie round either way, in spite of floating point."""


@dataclass(frozen=True, slots=True)
class Figure:
    text: str
    value: float
    half_unit: float
    percent: bool = False
    start: int = 0
    end: int = 0

    @classmethod
    def of(cls, text: str, percent: bool = False, start: int = 0, end: int = 0) -> "Figure":
        value, half_unit = _value_and_half_unit(text)
        return cls(text, value, half_unit, percent, start, end)

    @classmethod
    def exactly(cls, value: float) -> "Figure":
        return cls(f"{value:.6g}", value, 0)

    def __str__(self) -> str:
        return self.text + "%" * self.percent

    @property
    def low(self) -> float:
        return self.value - self.half_unit * _SLACK

    @property
    def high(self) -> float:
        return self.value + self.half_unit * _SLACK

    @property
    def decimals(self) -> int:
        return max(0, round(-math.log10(2 * self.half_unit)))

    @property
    def significant_digits(self) -> int:
        return len(str(round(abs(self.value) / (2 * self.half_unit))))

    @property
    def could_be_year(self) -> bool:
        return len(self.text) == 4 and self.text.isdigit() and not self.percent and 1800 <= self.value <= 2100

    def times(self, factor: float) -> "Figure":
        return replace(self, value=self.value * factor, half_unit=self.half_unit * factor)

    def meets(self, low: float, high: float) -> bool:
        return self.low <= high and low <= self.high

    def spans(self) -> list[tuple[float, float]]:
        """The sizes that round to it. A share may be printed as a percentage, and the other way round."""
        size = abs(self.value)
        scales = [1.0]
        if self.percent or (self.decimals and 1 < size <= 100):
            scales.append(0.01)
        elif self.decimals > 1 and size <= 1:
            scales.append(100.0)
        room = self.half_unit * _SLACK
        return [((size - room) * scale, (size + room) * scale) for scale in scales]

    def agrees(self, other: "Figure") -> bool:
        """One of the two is a rounding of the other."""
        pairs = ((self, other), (other, self))
        return any(low <= abs(b.value) <= high for a, b in pairs for low, high in a.spans())

    def like(self, value: float) -> str:
        """A recomputed value, to one decimal more than was printed."""
        return f"{value:.{self.decimals + 1}f}" + "%" * self.percent


@lru_cache(maxsize=4096)
def _value_and_half_unit(text: str) -> tuple[float, float]:
    parts = _PARTS.match(re.sub(r"[\s,()]", "", text))
    if not parts:
        raise ValueError(f"{text!r} is not a number")
    number = Decimal(parts[1]).scaleb(max(-250, min(250, int(parts[2] or 0))))
    return float(number), 10.0 ** int(number.as_tuple().exponent) / 2


def plain(text: str) -> str:
    """One spelling for each sign, digit and space."""
    if text.isascii():
        return " ".join(text.split())
    return _plain_unicode(text)


@lru_cache(maxsize=1024)
def _plain_unicode(text: str) -> str:
    text = unicodedata.normalize("NFKC", _SUPERSCRIPTS.sub("^", text)).translate(_SIGNS)
    text = " ".join(text.split())
    if "·" in text or "⋅" in text:
        text = re.sub(r"(?<=\d)·(?=\d)", ".", re.sub(r"[·⋅](?= ?10\^)", "×", text))
    return text


def figures(plain_text: str) -> list[Figure]:
    return [Figure.of(found[1], bool(found[2]), *found.span()) for found in _FIGURE.finditer(plain_text)]


def hedged(plain_text: str, figure: Figure) -> bool:
    """The words before it give the figure as rough, or as a bound."""
    return bool(_HEDGE.search(before(plain_text, figure, 24)))


def is_pointer(plain_text: str, figure: Figure) -> bool:
    """It numbers a table, a run or the like, and measures nothing."""
    return bool(_POINTER.search(before(plain_text, figure, 30)))


def first_within(spans: Iterable[tuple[float, float]], sorted_values: Sequence[float]) -> int | None:
    for low, high in spans:
        place = bisect_left(sorted_values, low)
        if place < len(sorted_values) and sorted_values[place] <= high:
            return place
    return None


def before(plain_text: str, figure: Figure, reach: int) -> str:
    return plain_text[max(0, figure.start - reach) : figure.start]


def after(plain_text: str, figure: Figure, reach: int) -> str:
    return plain_text[figure.end : figure.end + reach]
