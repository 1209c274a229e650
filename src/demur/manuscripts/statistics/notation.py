"""Finds test results in text, such as t(28) = 2.20, p = .036, and what only looks like one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from demur.claims.printed import Figure
from demur.manuscripts.statistics.symbols import (
    LOST_GLYPH,
    P_NAME,
    P_VALUE,
    RELATION,
    SIGNED,
    PrintedP,
    relation_of,
)


class Statistic(StrEnum):
    T = "t"
    F = "F"
    R = "r"
    RHO = "rho"
    Z = "z"
    CHI_SQUARE = "chi-square"
    Q = "Q"

    @property
    def has_two_tails(self) -> bool:
        return self in (Statistic.T, Statistic.Z) or self.is_correlation

    @property
    def is_correlation(self) -> bool:
        return self in (Statistic.R, Statistic.RHO)


@dataclass(frozen=True, slots=True)
class ReportedTest:
    text: str
    span: tuple[int, int]
    statistic: Statistic
    df: tuple[Figure, ...]
    relation: str
    value: Figure
    p: PrintedP | None
    """It is None for "ns"."""
    df_from_n: bool
    p_is_distant: bool
    """Words that were not understood stand before the p, so it may belong to another result."""

    def __str__(self) -> str:
        df = f"({', '.join(map(str, self.df))})" if self.df else ""
        return f"{self.statistic}{df} {self.relation} {self.value}, {self.p or 'ns'}"

    @property
    def has_its_df(self) -> bool:
        wanted = {Statistic.F: 2, Statistic.Z: 0}.get(self.statistic, 1)
        return len(self.df) == wanted and all(df.value for df in self.df)

    @property
    def value_is_possible(self) -> bool:
        if self.statistic.is_correlation:
            return abs(self.value.value) <= 1
        return self.statistic.has_two_tails or self.value.value >= 0


_ONE_DF = r"(?:\d{1,3},\d{3}(?=\s?[)\]])|\d{1,9}(?:[.,]\d{1,9})?)"  # 28, 27.4 or 1,204
_DF = rf"\d{{1,9}}(?:[.,]\d{{1,9}})?(?:\s?[,;]\s?{_ONE_DF})?"  # 1, 62
_SAMPLE_SIZE = r"\b[Nn]\s?=\s?(\d{1,3}(?:,\d{3})+|\d{1,9})"  # N = 1,204
_NAMED_DF = rf"""(?:
      \b (?: df[12]? | D[Ff] | d\.f\.? ) \s? = \s? ( \d{{1,9}} \s and \s \d{{1,9}} | {_DF} )  # df = 28
    | \b ( \d{{1,9}} \s and \s \d{{1,9}} | {_DF} )                        # 2 and 72 DF
      \s (?: df\b | DF\b | d\.f\. | degrees?\sof\sfreedom )
)"""
_SYMBOL = r"""(?:
      (?: [χΧX] | [Cc]hi ) [\s^-]? (?: 2 | [Ss]quared? )                 # χ2, X-squared
    | Q [\s-]? (?: [wbWBEM] | within | between )?                        # Qw
    | ρ | [Rr]ho | r\s?[sS] | rrho                                       # Spearman's
    | (?: T | H | G\^?2 | F[12] | [tF][\s-]?(?i:change|welch|paired|interaction|obs) ) (?=\s?\()
    | [HG] (?= \s? = \s? [\d.]+ [,;] \s (?i: d\.?f ) )                   # H = 11.8, df = 3
    | [tFrzZ] (?: [\s-] (?: value | score | statistic ) )?               # t, z-score
)"""
_STATISTIC = rf"""
    (?P<symbol> {_SYMBOL} )
    (?: \s? [(\[] \s? (?: df\s?=\s? )? (?P<bracketed> {_DF} )?           # (1, 62)
        (?: \s? [,;]? \s? {_SAMPLE_SIZE} )? \s? [)\]]                    # (2, N = 90)
      | (?P<subscript> {_DF} )                                           # F1,62
    )?
    \s? (?P<relation> {RELATION} | (?: (?<=value\s) | (?<=statistic\s) ) of ) \s? (?P<value> {SIGNED} )
    (?: (?: \s?[,;]\s? | \swith\s | \son\s ) (?: {_NAMED_DF} | {_SAMPLE_SIZE} ) )?
    (?: [,;] \s (?= df2 ) {_NAMED_DF} )?                                 # df1 = 2, df2 = 72
"""
_INTERVAL = r"\d\d\s?%\s?CI\s?[=:]?\s?[\[(]?[-\d.,;%\sto]{3,40}[\])]?"  # 95% CI [0.1, 1.5]
_EFFECT_SIZE = rf"(?![pPzZtF]\s?{RELATION})[^\W\d][^=<>,;()]{{0,20}}{RELATION}\s?{SIGNED}%?"  # η2 = .07
_P_OR_NS = rf"(?: (?: [pP]\s?=\s? )? (?: n\.?s | N\.?S ) \b | {P_VALUE} )"
_STARTS_A_TERM = r"(?<![^\s(\[,;:=Δ—])"
_USUAL_ORDER = re.compile(
    rf"""
    (?: (?<=\() {_NAMED_DF} [,;] \s )?
    {_STARTS_A_TERM} {_STATISTIC}                                        # t(28) = 2.20
    (?: \s? \[ [-\d.,;%\stoCI]{{3,40}} \] )?                             # [0.1, 1.5]
    (?: (?: \s?[,;]\s? (?: {_INTERVAL} | {_EFFECT_SIZE} ) ){{0,4}}?      # , d = 0.41
        \s? [,;(]? \s? (?: (?:and|with) \s (?:an?\s)? )?
        (?: (?:one|two) - (?:tailed|sided) ,? \s )?
      | (?(bracketed) (?P<distant> [,;]? \s (?: (?! \s[tFrzZχ]\s?[(\[=] ) [^;=<>] ){{1,60}}? [\s(] ) | (?!) )
    )
    {_P_OR_NS}                                                           # , p = .036
    (?: [,;] \s (?: {_NAMED_DF} | {_SAMPLE_SIZE} ) (?= [)\]] | \.?$ ) )?
    """,
    re.X,
)
_P_FIRST = re.compile(rf"(?<=\() {_P_OR_NS} [,;] \s {_STATISTIC} (?=\))", re.X)  # (p = .036, t(28) = 2.20)
_BRACKETS = re.compile(r"\(((?:[^()]|\([^()]{1,20}\)){8,200})\)")
_TERM = re.compile(
    rf"""
    {_STARTS_A_TERM}
    (?: (?P<test> {_STATISTIC} )                   # t = 2.20
      | (?P<size> {_NAMED_DF} | {_SAMPLE_SIZE} )   # df = 28
      | {P_VALUE} )
    """,
    re.X,
)
_MENTIONS_P = re.compile(rf"{P_NAME}\s?(?:{RELATION}|of|:)|\b(?:n\.?s|N\.?S)\b")
_NO_SUCH_TEST = {
    "z": re.compile(r"\by ?= ?-?[\d.]+ ?[,;] ?z|\b(?:sample size|threshold\w*|redshift)\b", re.I),
    "T": re.compile("Wilcoxon|Hotelling|signed.rank"),
}
"""Where the letter stands for a coordinate, a setting or a statistic with another distribution."""
_BY_INITIAL = {"t": Statistic.T, "f": Statistic.F, "r": Statistic.R, "z": Statistic.Z, "q": Statistic.Q}
_RANKED = re.compile(r"Spearman", re.I)

_BRACKETED_DF = rf"[(\[]\s?{_DF}(?:\s?[,;]?\s?[Nn]\s?\S\s?[\d,]+)?\s?[)\]]"
_LOST = rf"{LOST_GLYPH}{{1,3}}"
_DAMAGED = re.compile(
    rf"""
    (?: (?: {_STARTS_A_TERM} {_SYMBOL} | {_LOST} (?:\^?2)? ) \s? {_BRACKETED_DF}   # t(88) or �(1, 58)
        \s? (?: {RELATION} | {_LOST} | [-\d.] )
      | (?: (?<=\() | (?<=[,;]\s) ) \s? (?:\^?2\s?)? {_BRACKETED_DF} \s? =         # the symbol is gone
      | {_STARTS_A_TERM} [zZ] \s? {_LOST} \s? [-\d.]                               # z � 2.20
    )
    (?: (?! {_BRACKETED_DF} ) [^()] ){{1,60}}?
    (?: \b [pP] \s? (?: {RELATION} | {_LOST} | [5b,.]\s )?                         # p 5 .03, in some fonts
      | (?<=[,;]\s) (?: {_LOST} \s? )? (?: {RELATION} | {_LOST} )                  # � = .16
    )
    \s? (?: {_LOST} | [-.,O] )* \s? \d [\d.,]{{0,20}} (?<![.,])
    """,
    re.X,
)
_ANY_BRACKETED_DF = re.compile(rf"{_BRACKETED_DF}|[zZ]\s?{LOST_GLYPH}")
_ANY_TEST = re.compile(
    rf"""
    {_STARTS_A_TERM} (?: {_SYMBOL} | [UWVHGDTKS] | [Λλ] | τ | tau )
    (?: \s? [(\[] [^()\[\]]{{1,20}} [)\]] | [\d,.]{{1,12}} )? \s? = \s? -? \.? \d   # W = 1043, t(n - 1) = 2.2
    [^()]{{0,60}}? [\s(,;] {P_VALUE}
    """,
    re.X,
)


def reported_tests(text: str) -> Iterator[ReportedTest]:
    """Gives the test results of a text in standard notation."""
    if not _MENTIONS_P.search(text):
        return
    tests = list(_read(text, (*_USUAL_ORDER.finditer(text), *_P_FIRST.finditer(text))))
    for brackets in _BRACKETS.finditer(text):
        inside = [test for test in tests if brackets.start() <= test.span[0] < brackets.end()]
        if not any(test.has_its_df for test in inside) and (test := _in_any_order(brackets)):
            tests = [*(each for each in tests if each not in inside), test]
    yield from tests


def _in_any_order(brackets: re.Match[str]) -> ReportedTest | None:
    """Reads brackets that hold one statistic, one p and perhaps its df or n, side by side in any order."""
    text = brackets.string
    if brackets[1].count("=") + brackets[1].count("<") < 2:
        return None
    terms = list(_TERM.finditer(text, *brackets.span(1)))
    parts = [[term[0] for term in terms if term[name]] for name in ("test", "size", "p")]
    if len(parts[0]) != 1 or len(parts[1]) > 1 or len(parts[2]) != 1:
        return None
    if any(text[one.end() : other.start()].strip() not in (",", ";") for one, other in pairwise(terms)):
        return None
    span = terms[0].start(), terms[-1].end()
    # The words around it stay, since they may say that the letter means something else.
    usual = text[: span[0]] + ", ".join(term for part in parts for term in part) + text[span[1] :]
    test = next(_read(usual, filter(None, [_USUAL_ORDER.match(usual, span[0])])), None)
    return replace(test, text=text[slice(*span)], span=span) if test and test.has_its_df else None


def _read(text: str, matches: Iterable[re.Match[str]]) -> Iterator[ReportedTest]:
    for found in matches:
        around = text[max(0, found.start() - 60) : found.end() + 60]
        other = _NO_SUCH_TEST.get(found["symbol"].replace("Z", "z"))
        if other and other.search(around):
            continue
        statistic = _statistic(found["symbol"], around)
        df = _degrees_of_freedom(found, statistic)
        n = re.search(_SAMPLE_SIZE, found[0]) if statistic.is_correlation and not df else None
        yield ReportedTest(
            text=found[0],
            span=found.span(),
            statistic=statistic,
            df=(Figure.of(f"{max(0, Figure.of(n[1]).value - 2):.0f}"),) if n else df,
            relation=relation_of(found["relation"]),
            value=Figure.of(found["value"].lstrip("+")),
            p=PrintedP.of(found) if found["p"] else None,
            df_from_n=bool(n),
            p_is_distant=bool(found.groupdict().get("distant")) or "RMSEA" in found[0],  # It has a p too.
        )


def damaged_tests(text: str, read: Sequence[ReportedTest]) -> Iterator[str]:
    """Gives what has the shape of a test with its p, but is none of those that were read."""
    if not _ANY_BRACKETED_DF.search(text) or _NO_SUCH_TEST["T"].search(text):
        return
    for found in _DAMAGED.finditer(text):
        if not any(test.span[0] < found.end() and found.start() < test.span[1] for test in read):
            yield found[0].strip()


def other_tests(text: str, known: Sequence[str]) -> Iterator[str]:
    """Gives whatever else sets a statistic beside a p, so that no test is passed over in silence."""
    for each in known:
        text = text.replace(each, "()")
    if "=" in text and _MENTIONS_P.search(text):
        yield from (found[0] for found in _ANY_TEST.finditer(text))


def _statistic(symbol: str, around: str) -> Statistic:
    initial = symbol[0].lower()
    if re.match(r"ρ|r?rho|r\s?s$", symbol, re.I) or (initial == "r" and _RANKED.search(around)):
        return Statistic.RHO
    return _BY_INITIAL.get(initial, Statistic.CHI_SQUARE)


def _degrees_of_freedom(found: re.Match[str], statistic: Statistic) -> tuple[Figure, ...]:
    # In r12, t1 or Q2, the subscript more often names variables or an analysis.
    subscript = found["subscript"] or ""
    is_label = statistic.is_correlation or statistic in (Statistic.Z, Statistic.Q)
    if is_label or (statistic is Statistic.T and subscript in ("1", "2")):
        subscript = ""
    text = found.string
    beside = text[found.start() : found.start("symbol")] + text[found.end("value") : found.end()]
    named = "; ".join(before or after for before, after in re.findall(_NAMED_DF, beside, re.X))
    return tuple(map(Figure.of, _split_df(found["bracketed"] or named or subscript, statistic)))


def _split_df(text: str, statistic: Statistic) -> list[str]:
    """A comma parts F(1,204), groups digits in t(1,204) and F(1, 1,204), and is decimal in t(27,4)."""
    if statistic is Statistic.F and len(re.findall("[,;]", text)) < 2:
        return re.findall(r"[\d.]+", text)
    parts = re.split(r"\s?(?:;|,\s)\s?", re.sub(r",(?=\d{3}$)", "", text))
    if statistic is Statistic.F and len(parts) == 1:
        return re.findall(r"[\d.]+", parts[0])
    # Welch's df is fractional, but in t(1,28) or t(2,28) the author more likely gave two.
    is_welch = statistic is Statistic.T and not re.match("[1-4],", text)
    are_decimal = (is_welch or statistic is Statistic.F) and "." not in text
    return re.findall(r"[\d.]+", " ".join(part.replace(",", "." if are_decimal else " ") for part in parts))
