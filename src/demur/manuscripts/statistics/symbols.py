"""What all statistical notation shares: values, relations, p-values, and their many spellings."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

from demur.claims.printed import DIGITS, POWER, Figure, plain

VALUE = rf"{DIGITS}{POWER}?(?![.,]?\d)"  # 2.20, 1,204.5 or 3.2 × 10^-9
SIGNED = rf"(?:-\s?|\+)?{VALUE}"  # -2.20
RELATION = r"(?:<=|>=|=\s?<|[=<>≤≥≈])"
P_NAME = r"[pP](?:[\s-]?values?)?"  # p, P value
LOST_GLYPH = r"[\ufffd\ue000-\uf8ff□]"
"""What stands for a symbol that a file's font gave no meaning."""
P_VALUE = rf"""
    {P_NAME} \s? (?P<p_relation> {RELATION} | of | (?: (?<=value) | (?<=values) ) : ) \s?
    (?P<p> 10\^?\(?-\d{{1,3}} | -?{VALUE} )  # p < 10^-6, p = .036
    # a broken power
    (?! \s? (?: [×x·] | {LOST_GLYPH} ) \s? 10 | \s (?:3\s)? 10 \s? (?: [-^2] | {LOST_GLYPH} ) )
"""

_MARKUP = re.compile(r"[*$_{}\\]")
_LOOSE_POWER = re.compile(r"(?<=\d)\s?[×x*]\s?10\s?\^?\s?\{?[-−–]\s?(?=\d)")  # 1.8 * 10 -5
_UNMAPPED = re.compile(r"\(cid:\d+\)")
_QUARTER_FOR_EQUALS = re.compile(r"(?<=[^\W\d]|[)\]2²])\s?(?:¼|1⁄4)\s?(?=[-−–.\d])")
"""The fonts of some publishers' PDFs give "p ¼ .03" for "p = .03"."""
_DF_BEFORE_SQUARE = re.compile(r"χ(\d{1,3})\^2")  # χ₃²
_SUBSCRIPT_DF = re.compile(r"(?<=[tF2])~([\d,. ]{1,15})~")  # Markdown's t~28~
_DF_OR_COMMA = re.compile(
    r"""
      (?: [^\W\d] | \^?2 ) \s? [(\[] [\d,;.\s]+ [)\]] (?= \s? [=<>] )  # F(1,24) =
    | \b (?i:df) \s? = \s? [\d,]+                                      # df = 1,24
    | \b F \d+,\d+                                                     # F1,24
    | (?P<comma> (?<=\d) , (?=\d) | (?<=[=<>≤≥-]) , (?=\d) | (?<=[=<>≤≥]\s) , (?=\d) )
    """,
    re.X,
)
_SURELY_DECIMAL_COMMA = re.compile(r"(?<![\d,.])0,\d|[=<>≤≥]\s?-?,\d")  # 0,012 or p = ,03
_LIKELY_DECIMAL_COMMA = re.compile(r"(?<![\d,])\d+,\d\d?(?![\d]|,\d)")  # 2,10
_VALUE_WITH_COMMA = re.compile(
    r"""
    (?<! [dD][fF] ) (?<! [dD][fF]\s ) ( [=<>≤≥] \s? -? )
    (?: (0?) , (?=\d) | (\d+) , (?= (?: \d\d? | \d{4,} ) (?! [.,]?\d ) ) )  # = ,03 or = 2,10 but not = 1,204
    """,
    re.X,
)
_NORMAL = NormalDist()
_SMALLEST_P = 1e-300


@dataclass(frozen=True, slots=True)
class PrintedP:
    """A p-value as it is printed: exact to its last digit, or as a bound."""

    relation: str
    figure: Figure

    @classmethod
    def of(cls, found: re.Match[str]) -> "PrintedP":
        """Reads the groups of `P_VALUE`."""
        return cls(relation_of(found["p_relation"]), Figure.of(re.sub(r"^10(?=[-^])", "1×10", found["p"])))

    def __str__(self) -> str:
        return f"p {self.relation} {self.figure}"

    @property
    def is_possible(self) -> bool:
        return 0 <= self.figure.value <= 1

    @property
    def low(self) -> float:
        return {"<": 0, ">": self.figure.value}.get(self.relation, max(0, self.figure.low))

    @property
    def high(self) -> float:
        return {"<": self.figure.value, ">": 1}.get(self.relation, min(1, self.figure.high))

    @property
    def is_floor(self) -> bool:
        """Many programs print .001 or .0001 for any smaller p."""
        return self.relation == "=" and self.figure.value in (0, 0.001, 0.0001)


@lru_cache(maxsize=4096)
def standard_notation(text: str) -> str:
    """Gives the text without markup, and with one spelling for each sign and for the decimal point."""
    text = _QUARTER_FOR_EQUALS.sub(" = ", text) if "¼" in text or "⁄" in text else text
    text = _SUBSCRIPT_DF.sub(r"(\1)", text) if "~" in text else text
    text = _LOOSE_POWER.sub("×10^-", text) if "10" in text else text
    text = _DF_BEFORE_SQUARE.sub(r"χ2(\1)", plain(_MARKUP.sub("", _UNMAPPED.sub("\ufffd", text))))
    return _with_decimal_points(text) if re.search(r",\d", text) else text


def relation_of(sign: str) -> str:
    return "<" if "<" in sign else {"≤": "<", "≥": ">", "≈": "=", "of": "=", ":": "="}.get(sign, sign[0])


def normal_p(z: float) -> float:
    """Gives the two-tailed p of a standard normal statistic."""
    return math.erfc(abs(z) / math.sqrt(2))


def normal_z(p: float) -> float:
    """Gives the size of the standard normal statistic that has this two-tailed p."""
    return -_NORMAL.inv_cdf(max(_SMALLEST_P, min(p, 1) / 2))


def _with_decimal_points(text: str) -> str:
    """Takes every comma between digits for a decimal one where the text has no decimal point."""
    values = _DF_OR_COMMA.sub(lambda found: found["comma"] or "", text)
    uses_commas = _SURELY_DECIMAL_COMMA.search(values) or len(_LIKELY_DECIMAL_COMMA.findall(values)) > 1
    if uses_commas and not re.search(r"\.\d", values):
        return _DF_OR_COMMA.sub(lambda found: "." if found["comma"] else found[0], text)
    return _VALUE_WITH_COMMA.sub(lambda found: f"{found[1]}{found[2] or found[3] or ''}.", text)
