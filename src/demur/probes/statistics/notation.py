"""Finds test results in text: t(28) = 2.20, p = .036, and the other ways to write that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from demur.probes.printed import DIGITS, POWER, Figure, plain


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

    @property
    def computable(self) -> bool:
        wanted = {Test.F: 2, Test.Z: 0}.get(self.test, 1)
        size = abs(self.statistic.value)
        possible = size <= 1 if self.test is Test.R else self.test.has_two_tails or self.statistic.value >= 0
        return len(self.df) == wanted and all(self.df) and possible and (not self.p or self.p.value <= 1)


_VALUE = rf"(?:{DIGITS}|\d{{1,9}},\d{{1,9}}){POWER}?(?![.,]?\d)"
_RELATION = r"(?:<=|>=|[=<>≤≥])"
_DF = r"\d{1,9}(?:\.\d{1,9})?(?: ?[,;] ?\d{1,9}(?:\.\d{1,9})?)?"
_SAMPLE_SIZE = r" ?[,;] ?[Nn] ?= ?\d[\d,]{0,12}"
_INTERVAL = r"\d\d ?% ?CI ?[=:]? ?[\[(]?[-\d.,;% to]{3,40}[\])]?"
_EFFECT_SIZE = rf"(?![pPzZtF] ?{_RELATION})[^\W\d][^=<>,;()]{{0,20}}{_RELATION} ?-?{_VALUE}"
_RESULT = re.compile(
    r"(?<![^\s(\[,;:=Δ])"
    r"(?P<test>(?:[χΧX]|[Cc]hi)[ ^-]?(?:2|[Ss]quared?)|Q[ -]?(?:[wbWBEM]|within|between)?|[tFrzZ])"
    rf"(?: ?[(\[] ?(?:df ?= ?)?(?P<bracketed>{_DF})(?:{_SAMPLE_SIZE})? ?[)\]]|(?P<subscript>{_DF}))?"
    rf" ?(?P<relation>{_RELATION}) ?(?P<statistic>(?:- ?)?{_VALUE})"
    rf"(?: ?[,;] ?(?:df|DF|d\.f\.) ?= ?(?P<named>{_DF}))?"
    rf"(?: ?[,;] ?(?:{_INTERVAL}|{_EFFECT_SIZE})){{0,4}}?"
    r" ?[,;(]? ?(?:(?:one|two)-(?:tailed|sided),? )?"
    rf"(?:n\.?s\b|[pP](?:[ -]?value)? ?(?P<p_relation>{_RELATION}) ?(?P<p>10\^?\(?-\d{{1,3}}|{_VALUE}))"
)
_MARKUP = re.compile(r"[*$_{}\\]")
_TESTS = {"t": Test.T, "f": Test.F, "r": Test.R, "z": Test.Z, "q": Test.Q}


def reported_results(text: str) -> Iterator[Reported]:
    for found in _RESULT.finditer(plain(_MARKUP.sub("", text))):
        test = _TESTS.get(found["test"][0].lower(), Test.CHI_SQUARE)
        decimal_comma = "," in (found["p"] or "")
        p = found["p"] and re.sub(r"^10(?=[-^])", "1×10", found["p"])
        yield Reported(
            text=found[0],
            test=test,
            df=_degrees_of_freedom(found, test),
            relation=_relation(found["relation"]),
            statistic=_figure(found["statistic"], decimal_comma),
            p_relation=_relation(found["p_relation"] or ">"),
            p=_figure(p, decimal_comma) if p else None,
        )


def _degrees_of_freedom(found: re.Match[str], test: Test) -> tuple[float, ...]:
    # In r12 or t1, the subscript more often names variables or an analysis.
    subscript = found["subscript"] or ""
    if test is not Test.F and (test is not Test.T or len(subscript) < 2):
        subscript = ""
    text = found["bracketed"] or found["named"] or subscript
    if test is not Test.F and re.fullmatch(DIGITS, text):
        text = text.replace(",", "")
    return tuple(float(part) for part in re.split("[,;]", text) if part)


def _relation(sign: str) -> str:
    return {"≤": "<", "≥": ">"}.get(sign, sign[0])


def _figure(text: str, decimal_comma: bool) -> Figure:
    is_decimal = decimal_comma or re.fullmatch(r"-? ?\d+,\d\d?", text)
    return Figure.of(text.replace(",", ".") if is_decimal and "." not in text else text)
