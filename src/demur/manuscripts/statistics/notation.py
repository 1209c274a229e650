"""Finds test results in text: t(28) = 2.20, p = .036, and the other ways to write that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from demur.claims.printed import DIGITS, POWER, Figure, plain


class Test(StrEnum):
    T = "t"
    F = "F"
    R = "r"
    Z = "z"
    CHI_SQUARE = "chi-square"
    Q = "Q"

    @property
    def has_two_tails(self) -> bool:
        return self in (Test.T, Test.R, Test.Z)


@dataclass(frozen=True, slots=True)
class Reported:
    text: str
    test: Test
    df: tuple[float, ...]
    relation: str
    statistic: Figure
    p_relation: str
    p: Figure | None
    """None for "ns"."""
    df_from_n: bool

    @property
    def computable(self) -> bool:
        wanted = {Test.F: 2, Test.Z: 0}.get(self.test, 1)
        size = abs(self.statistic.value)
        possible = size <= 1 if self.test is Test.R else self.test.has_two_tails or self.statistic.value >= 0
        return len(self.df) == wanted and all(self.df) and possible and (not self.p or self.p.value <= 1)


_VALUE = rf"(?:{DIGITS}|\d{{1,9}},\d{{1,9}}){POWER}?(?![.,]?\d)"
_RELATION = r"(?:<=|>=|[=<>≤≥≈])"
_ONE_DF = r"(?:\d{1,3},\d{3}(?= ?[)\]])|\d{1,9}(?:\.\d{1,9})?)"
_DF = rf"\d{{1,9}}(?:\.\d{{1,9}})?(?: ?[,;] ?{_ONE_DF})?"
_SAMPLE_SIZE = r"\b[Nn] ?= ?(\d{1,3}(?:,\d{3})+|\d{1,9})"
_NAMED_DF = rf"(?:\b(?:df[12]?|DF|d\.f\.) ?= ?({_DF})|\b({_DF}) (?:df\b|d\.f\.|degrees? of freedom))"
_INTERVAL = r"\d\d ?% ?CI ?[=:]? ?[\[(]?[-\d.,;% to]{3,40}[\])]?"
_EFFECT_SIZE = rf"(?![pPzZtF] ?{_RELATION})[^\W\d][^=<>,;()]{{0,20}}{_RELATION} ?-?{_VALUE}%?"
_NAME = (
    r"(?:[χΧX]|[Cc]hi)[ ^-]?(?:2|[Ss]quared?)|Q[ -]?(?:[wbWBEM]|within|between)?"
    r"|(?:T|H|G\^?2|F(?:[12]|[ -]?change))(?= ?\()|[tFrzZ](?:[ -](?:value|score|statistic))?"
)
_STATISTIC = (
    rf"(?P<test>{_NAME})"
    rf"(?: ?[(\[] ?(?:df ?= ?)?(?P<bracketed>{_DF})?(?: ?[,;]? ?{_SAMPLE_SIZE})? ?[)\]]"
    rf"|(?P<subscript>{_DF}))?"
    rf" ?(?P<relation>{_RELATION}) ?\+?(?P<statistic>(?:- ?)?{_VALUE})"
    rf"(?:(?: ?[,;] ?| with | on ){_NAMED_DF})?"
)
_P = (
    r"(?:(?:[pP] ?= ?)?(?:n\.?s|N\.?S)\b"
    rf"|[pP](?:[ -]?value)? ?(?P<p_relation>{_RELATION}|of) ?(?P<p>10\^?\(?-\d{{1,3}}|{_VALUE}))"
)
_USUAL_ORDER = re.compile(
    rf"(?:(?<=\(){_NAMED_DF}[,;] )?(?<![^\s(\[,;:=Δ—]){_STATISTIC}"
    rf"(?: ?[,;] ?(?:{_INTERVAL}|{_EFFECT_SIZE})){{0,4}}?"
    rf" ?[,;(]? ?(?:(?:and|with) (?:an? )?)?(?:(?:one|two)-(?:tailed|sided),? )?{_P}"
    rf"(?:[,;] (?:{_NAMED_DF}|{_SAMPLE_SIZE})(?=[)\]]|\.?$))?"
)
_P_FIRST = re.compile(rf"(?<=\(){_P}[,;] {_STATISTIC}(?=\))")
_NO_SUCH_TEST = {
    "z": re.compile(r"\by ?= ?-?[\d.]+ ?[,;] ?z|\b(?:sample size|threshold\w*|redshift)\b", re.I),
    "T": re.compile("Wilcoxon|Hotelling|signed.rank"),
}
"""Where the letter stands for a coordinate, a setting or a statistic with another distribution."""
_MARKUP = re.compile(r"[*$_{}\\]")
_DF_BEFORE_SQUARE = re.compile(r"χ(\d{1,3})\^2")
_TESTS = {"t": Test.T, "f": Test.F, "r": Test.R, "z": Test.Z, "q": Test.Q}


def reported_results(text: str) -> Iterator[Reported]:
    text = _DF_BEFORE_SQUARE.sub(r"χ2(\1)", plain(_MARKUP.sub("", text)))
    for found in (*_USUAL_ORDER.finditer(text), *_P_FIRST.finditer(text)):
        other = _NO_SUCH_TEST.get(found["test"].replace("Z", "z"))
        if other and other.search(text, max(0, found.start() - 60), found.end() + 60):
            continue
        test = _TESTS.get(found["test"][0].lower(), Test.CHI_SQUARE)
        decimal_comma = "," in (found["p"] or "")
        p = found["p"] and re.sub(r"^10(?=[-^])", "1×10", found["p"])
        df = _degrees_of_freedom(found, test)
        n = re.search(_SAMPLE_SIZE, found[0]) if test is Test.R and not df else None
        yield Reported(
            text=found[0],
            test=test,
            df=(max(0, Figure.of(n[1]).value - 2),) if n else df,
            relation=_relation(found["relation"]),
            statistic=_figure(found["statistic"], decimal_comma),
            p_relation=_relation(found["p_relation"] or ">"),
            p=_figure(p, decimal_comma) if p else None,
            df_from_n=bool(n),
        )


def _degrees_of_freedom(found: re.Match[str], test: Test) -> tuple[float, ...]:
    # In r12, t1 or Q2, the subscript more often names variables or an analysis.
    subscript = found["subscript"] or ""
    if test in (Test.R, Test.Z, Test.Q) or (test is Test.T and subscript in ("1", "2")):
        subscript = ""
    beside = (
        found.string[found.start() : found.start("test")] + found.string[found.end("statistic") : found.end()]
    )
    named = "; ".join(before or after for before, after in re.findall(_NAMED_DF, beside))
    text = found["bracketed"] or named or subscript
    # F(1,204) has two degrees of freedom; in t(1,204) and F(1, 1,204) the comma groups digits.
    if test is not Test.F or len(re.findall("[,;]", text)) > 1:
        text = re.sub(r",(?=\d{3}$)", "", text)
    return tuple(float(part) for part in re.split("[,;]", text) if part)


def _relation(sign: str) -> str:
    return {"≤": "<", "≥": ">", "≈": "=", "of": "="}.get(sign, sign[0])


def _figure(text: str, decimal_comma: bool) -> Figure:
    is_decimal = decimal_comma or re.fullmatch(r"-? ?\d+,\d\d?", text)
    return Figure.of(
        text.replace(",", ".") if is_decimal and "." not in text and text.count(",") == 1 else text
    )
