"""Is a figure outside the values that its kind can take, such as a p above 1?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from demur.claims.printed import Figure
from demur.core.evidence import ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned
from demur.manuscripts.statistics.columns import spelt_out_tests
from demur.manuscripts.statistics.intervals import placed_estimates
from demur.manuscripts.statistics.notation import ReportedTest, reported_tests
from demur.manuscripts.statistics.samples import PEOPLE
from demur.manuscripts.statistics.symbols import P_NAME, standard_notation

_INFINITY = float("inf")
_LEAST_P_VALUES = 3
_DECIMAL = r"(?P<value>-?\d{0,6}\.\d{1,9})"
_STANDS_ALONE = r"(?=\s?[)\];]|[,.](?!\d)|$|\s(?:and|for|in|with|at)\b)"
_IS = r"(?:\s?[=:]\s?|\s(?:of|was|is)\s)"
_EQUALS = r"\s?=\s?"


@dataclass(frozen=True, slots=True)
class _Bounded:
    """A kind of figure with the values that it can take."""

    code: str
    name: str
    least: float
    most: float
    pattern: re.Pattern[str]
    needs: re.Pattern[str] | None
    """The sentence must match this, where the symbol has other meanings too."""

    def rule(self) -> str:
        if self.most == _INFINITY:
            return f"{self.name} cannot be negative"
        if self.least == -_INFINITY:
            return f"{self.name} cannot exceed {self.most:g}"
        return f"{self.name} lies between {self.least:g} and {self.most:g}"


def _bounded(code: str, name: str, least: float, most: float, label: str, needs: str = "") -> _Bounded:
    # A unit, an exponent or a percent sign changes a figure's size, but not its sign.
    ending = "" if most == _INFINITY else _STANDS_ALONE
    pattern = re.compile(rf"(?<![^\s(\[,;:]){label}{_DECIMAL}{ending}")
    return _Bounded(code, name, least, most, pattern, re.compile(needs) if needs else None)


_OF_A_TEST = r"(?i:significan|differ|associat|correlat|\btests?\b)|\b(?:CI|OR|HR|RR|SE)\b"
_OF_A_CORRELATION = r"(?i:correlat|\brelated\b|associat|Pearson|Spearman)|\b[pP]\s?[=<>]\s?0?\.\d"
_P = _bounded("p-value", "a p-value", 0, 1, rf"{P_NAME}\s?[=<]\s?", _OF_A_TEST)  # p = 1.8
_R = rf"(?:rs?|ρ|rho)(?:\(\d+\))?{_EQUALS}"  # r = 1.24
_SD = rf"(?:SD{_EQUALS}|standard\sdeviation{_IS})"  # SD = -4.2
_SE = rf"(?:SEM?{_EQUALS}|standard\serror{_IS})"
_RATIO = r"a?(?:OR|HR|RR)[\s,=:]{1,3}(?=[-\d.]+[,;]?\s[(\[]?9\d\s?%)"  # OR -0.5, 95% CI
_EXPLAINED = rf"(?:R\^?2|η\^?2p?|ηp\^?2){_EQUALS}"  # R2 = 1.32
_AUC = rf"(?:AUROC|AUC|[cC]-statistic|area\sunder\sthe\sROC\scurve){_IS}"
_BOUNDED = (
    _P,
    _bounded("correlation", "a correlation", -1, 1, _R, _OF_A_CORRELATION),
    _bounded("correlation", "a correlation", -1, 1, rf"correlation(?:\scoefficient)?{_IS}"),
    _bounded("spread", "a standard deviation", 0, _INFINITY, _SD, r"\bM\b|(?i:mean|average)"),
    _bounded("spread", "a standard error", 0, _INFINITY, _SE, r"\b[MbBβ]\b|mean"),
    _bounded(
        "ratio", "a ratio of odds or risks", 0, _INFINITY, _RATIO, r"^(?!.*(?:heart|respiratory)\srate)"
    ),
    _bounded("share", "a share of variance", -_INFINITY, 1, _EXPLAINED, r"\b[pPF]\b|varian"),
    _bounded("share", "an area under the ROC curve", 0, 1, _AUC, r"ROC|[cC]-stat|(?i:discriminat|classifi)"),
    _bounded("share", "Cronbach's α", -_INFINITY, 1, rf"Cronbach'?s?\s(?:α|alpha){_IS}"),
)
_LOGARITHM = re.compile(r"\b(?:log|ln)\S{0,3}[\s(]{1,2}$")
_LIKELY_PERCENT = 2
"""A share this large is more likely a percentage without its sign."""
_COULD_BE_OUT = re.compile(r"-\d*\.\d|[1-9]\d*\.\d")
_COUNT = r"(?:\d{1,3}(?:,\d{3})+|\d{1,9})"
_MORE_THAN_ALL = re.compile(
    rf"""
      (?<![\w.,/-]) (?<!\d\s) (?P<part> {_COUNT} ) \s (?:out\s)? of \s (?:the\s)?
      (?P<total> {_COUNT} ) \s {PEOPLE} \b                                      # 45 of the 40 patients
    | (?<![\w.,-]) (?P<share> \d{{3}} (?:\.\d+)? ) \s? % \s of \s (?:the\s|all\s)?
      {PEOPLE} \s (?= had | were | [a-z]+ed\b )                                 # 112% of patients agreed
    """,
    re.X,
)
_LABELS_A_NUMBER = re.compile(
    r"\b(?:day|week|month|year|age|visit|wave|score|mean|median|study|trial|series|cohort|al\.)\s$", re.I
)


class ImpossibleValueProbe(ManuscriptProbe):
    name = "impossible"
    criterion = "A p-value, correlation, spread, ratio or count lies within the values that it can take."
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for sentence in paper.with_figures:
            text = standard_notation(sentence.text)
            tests = (
                [test for test in reported_tests(text) if test.has_its_df]
                if _COULD_BE_OUT.search(text)
                else []
            )
            yield from (each for test in tests for each in _check_test(test, sentence))
            yield from _check_figures(text, sentence, tests, paper)
            yield from _check_counts(text, sentence)
        for sentence, table in spelt_out_tests(paper):
            for test in reported_tests(sentence.text):
                yield from _check_test(test, sentence, table)
        for placed in paper.derive(placed_estimates):
            p = placed.estimate.p
            is_new = placed.table and not placed.estimate.statistic
            if is_new and p and not p.is_possible and p.figure.decimals:
                message = f"{p} is reported, but {_P.rule()}"
                yield placed.checked(
                    IMPOSSIBLE.finds(ProbeResult.SUSPECTS, _P.code, message, p, weight=Weight.MAJOR)
                )


IMPOSSIBLE = ImpossibleValueProbe()


def _check_test(test: ReportedTest, sentence: Sentence, table: str = "") -> Iterator[CheckedText]:
    """Within a test that has its degrees of freedom, no symbol has another meaning."""
    if test.p and not test.p.is_possible:
        code, message = _P.code, f"{test.p} is reported, but {_P.rule()}"
    elif not test.value_is_possible:
        rule = "lies between -1 and 1" if test.statistic.is_correlation else "cannot be negative"
        code, message = "statistic", f"{test.statistic} = {test.value} is reported, but it {rule}"
    else:
        return
    result = ProbeResult.SUSPECTS if table or test.p_is_distant else ProbeResult.REFUTES
    finding = IMPOSSIBLE.finds(result, code, message, test, weight=Weight.MAJOR)
    yield CheckedText.within(sentence, test.text, finding, against=table)


def _check_figures(
    text: str, sentence: Sentence, tests: list[ReportedTest], paper: Paper
) -> Iterator[CheckedText]:
    if not _COULD_BE_OUT.search(text):
        return
    reported = [
        range(*test.span)
        for test in tests
        if not (test.value_is_possible and (not test.p or test.p.is_possible))
    ]
    for kind in _BOUNDED:
        for found in kind.pattern.finditer(text):
            value = Figure.of(found["value"])
            if value.meets(kind.least, kind.most) or any(found.start() in span for span in reported):
                continue
            if _LOGARITHM.search(text, 0, found.start()) or (
                kind.code == "share" and value.value >= _LIKELY_PERCENT
            ):
                continue
            is_usual = kind is _P and value.decimals > 1 and paper.derive(_reports_p_values)
            if is_usual or not kind.needs or kind.needs.search(text):
                message = f"{found[0]} is reported, but {kind.rule()}"
                finding = IMPOSSIBLE.finds(
                    ProbeResult.SUSPECTS, kind.code, message, found[0], weight=Weight.MAJOR
                )
                yield CheckedText.within(sentence, found[0], finding)


def _reports_p_values(paper: Paper) -> bool:
    """In such a paper, a p with several decimals is no parameter of a model."""
    return len(re.findall(r"\b[pP] ?[<=] ?0?\.0\d", paper.text)) >= _LEAST_P_VALUES


def _check_counts(text: str, sentence: Sentence) -> Iterator[CheckedText]:
    for found in _MORE_THAN_ALL.finditer(text) if " of " in text else ():
        if found["share"]:
            is_impossible = float(found["share"]) > 100
        else:
            part, total = Figure.of(found["part"]), Figure.of(found["total"])
            is_label = part.could_be_year or _LABELS_A_NUMBER.search(text, 0, found.start())
            is_impossible = part.value > total.value and not is_label
        if is_impossible:
            message = f"{found[0].strip()} is more than all of them"
            finding = IMPOSSIBLE.finds(ProbeResult.SUSPECTS, "count", message, found[0], weight=Weight.MAJOR)
            yield CheckedText.within(sentence, found[0].strip(), finding)
