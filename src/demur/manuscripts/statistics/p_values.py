"""Does a p-value follow from its test statistic and degrees of freedom?"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product

from demur.core.evidence import ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.core.unread import Unread
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Remark, Scanned
from demur.manuscripts.statistics.columns import spelt_out_tests
from demur.manuscripts.statistics.declarations import (
    ONE_TAILED,
    OTHER_METHOD,
    OWN_DISTRIBUTION,
    Declarations,
    declarations_of,
)
from demur.manuscripts.statistics.notation import (
    ReportedTest,
    Statistic,
    damaged_tests,
    other_tests,
    reported_tests,
)
from demur.manuscripts.statistics.symbols import LOST_GLYPH, normal_p, standard_notation

_MAY_BE_RAISED = re.compile(r"\b(?:post.?hoc|pairwise|multiple comparisons?)\b|[εϵ] ?=", re.I)
_P_RELATION = {"=": "=", "<": ">", ">": "<"}
_MOST_UNREAD = 3
"""More unreadable tests than this have one cause, such as a font, and are reported together."""
_SMALL_SLIP = 0.02
_RANK_ROOM = 0.06
"""Over the square root of df, this is the room in Spearman's ρ for an exact test in place of t."""


class Consistency(StrEnum):
    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"
    DECISION_ERROR = "decision_error"


@dataclass(frozen=True, slots=True)
class _Recomputed:
    p: float
    low: float
    high: float
    """The figures were rounded, so p lies anywhere from `low` to `high`."""

    def halved(self) -> "_Recomputed":
        return _Recomputed(self.p / 2, self.low / 2, self.high / 2)

    def opposite(self) -> "_Recomputed":
        return _Recomputed(1 - self.p, 1 - self.high, 1 - self.low)


@dataclass(frozen=True, slots=True)
class _Setting:
    """Where a result stands, and what the paper says about how its p was found."""

    sentence: Sentence
    alpha: float
    declared: Declarations
    table: str
    """The table whose columns gave the result, if any did."""


@dataclass(frozen=True, slots=True)
class _Excuse:
    """An innocent reading of a p that does not fit, which leaves the matter to a person."""

    text: str
    declaration: str = ""
    """The sentence elsewhere in the paper that it rests on."""
    is_likely: bool = True


class PValueProbe(ManuscriptProbe):
    name = "p-value"
    criterion = "The p-value follows from the statistic and its degrees of freedom."
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        unread: list[Unread] = []
        others: list[Sentence] = []
        for sentence, table in (*((each, "") for each in paper.with_figures), *spelt_out_tests(paper)):
            text = standard_notation(sentence.text)
            tests = list(reported_tests(text))
            all_damaged = list(damaged_tests(text, tests))
            known = [*all_damaged, *(test.text for test in tests)]
            others += (replace(sentence, text=other) for other in other_tests(text, known))
            for damaged in all_damaged:
                if OTHER_METHOD.search(text) and not re.search(LOST_GLYPH, damaged):
                    problem = f"not checked, since it lacks a symbol and its p is a corrected one: {damaged}"
                    yield Remark(problem, sentence.location, unchecked_statistics=1)
                else:
                    unread.append(_unreadable(damaged, sentence))
            for test in tests:
                yield from _scan_test(
                    test, _Setting(sentence, paper.alpha, paper.derive(declarations_of), table)
                )
        yield from unread if len(unread) <= _MOST_UNREAD else [_together(unread)]
        if others:
            yield _not_recomputed(others)


P_VALUE = PValueProbe()


def _scan_test(test: ReportedTest, setting: _Setting) -> Iterator[Scanned]:
    location = setting.sentence.location
    if not test.value_is_possible or (test.p and not test.p.is_possible):
        return  # The probe of impossible values reports it.
    if not test.has_its_df:
        problem = f"not checked, for lack of suitable degrees of freedom: {test.text}"
        yield Remark(problem, location, unchecked_statistics=1)
        return
    checked = _check(test, setting)
    fails = checked.findings[0].speaks_against
    if fails and (method := OWN_DISTRIBUTION.search(setting.sentence.text)):
        problem = f'not checked, since "{method[0]}" names a test with a distribution of its own: {test.text}'
        yield Remark(problem, location, unchecked_statistics=1)
    elif fails and test.p_is_distant:
        problem = "the p-value does not fit this test, and it is not clear that it belongs to it"
        yield Unread("unpaired-p-value", problem, "check it by hand", location, test.text)
    else:
        yield checked


def _unreadable(text: str, sentence: Sentence) -> Unread:
    problem = "this looks like a test result, but a symbol or a figure in it could not be read"
    remedy = "check it by hand, or give demur the manuscript in its source format"
    return Unread("unreadable-test", problem, remedy, sentence.location, text)


def _not_recomputed(tests: Sequence[Sentence]) -> Remark:
    named = "; ".join(test.text for test in tests[:_MOST_UNREAD])
    more = f"; and {len(tests) - _MOST_UNREAD} more" * (len(tests) > _MOST_UNREAD)
    problem = f"not checked, since demur cannot recompute a test of this kind or form: {named}{more}"
    return Remark(problem, tests[0].location, unchecked_statistics=len(tests))


def _together(unread: Sequence[Unread]) -> Unread:
    places = ", ".join(dict.fromkeys(str(part.location) for part in unread[:20]))
    problem = f"{len(unread)} test results have a symbol or a figure that could not be read ({places})"
    remedy = "check them by hand, or give demur the manuscript in its source format"
    return replace(unread[0], problem=problem, remedy=remedy, text="\n".join(part.text for part in unread))


def _check(test: ReportedTest, setting: _Setting) -> CheckedText:
    usual = _recompute(test, setting.declared.approximate_df)
    one_tailed = test.statistic.has_two_tails and ONE_TAILED.search(setting.sentence.text)
    readings = [usual.halved(), usual, usual.halved().opposite()] if one_tailed else [usual]
    fitting = next((reading for reading in readings if _fits(test, reading, setting.alpha)), None)
    is_cut_short = not fitting and bool(setting.table) and _is_cut_short(test, usual, setting.alpha)
    fitting = usual if is_cut_short else fitting
    found = fitting or readings[0]
    gives = f"the statistic gives p {_P_RELATION[test.relation]} {found.p:.3g}"
    gives += ", one-tailed" * (found is not usual) + "; it was cut short, not rounded" * is_cut_short
    excuse = None if fitting else _excuse(test, usual, setting)
    if fitting:
        consistency = Consistency.CONSISTENT
        finding = P_VALUE.finds(ProbeResult.CONFIRMS, consistency.value, gives, test)
    else:
        reverses = _reverses_decision(test, found, setting.alpha)
        consistency = Consistency.DECISION_ERROR if reverses else Consistency.INCONSISTENT
        grade = "a decision error: they lie on opposite sides" if reverses else "a slip: both lie on one side"
        message = f"{test.p or 'ns'} is reported, but {gives}; {grade} of {setting.alpha:g}"
        finding = P_VALUE.finds(
            ProbeResult.SUSPECTS if excuse else ProbeResult.REFUTES,
            consistency.value.replace("_", "-"),
            f"{message}. {excuse.text}" if excuse else message,
            test,
            weight=_weight(test, found, reverses, excuse),
        )
    against = setting.table or (excuse.declaration if excuse else "")
    checked = CheckedText.within(setting.sentence, test.text, finding, against=against)
    return replace(checked, consistency=consistency.value, recomputed_p=found.p)


def _weight(test: ReportedTest, found: _Recomputed, reverses: bool, excuse: _Excuse | None) -> Weight:
    is_excused = excuse and excuse.is_likely
    if reverses:
        return Weight.MODERATE if is_excused else Weight.MAJOR
    is_small = test.p and abs(test.p.figure.value - found.p) < max(_SMALL_SLIP, found.p / 4)
    return Weight.MINOR if is_excused or is_small else Weight.MODERATE


def _recompute(test: ReportedTest, approximate_df: bool) -> _Recomputed:
    size, room = abs(test.value.value), test.value.half_unit
    if test.statistic is Statistic.RHO:
        room += _RANK_ROOM / math.sqrt(test.df[0].value)
    p = _tail(test.statistic, [df.value for df in test.df], size)
    corners = list(product(*_df_ranges(test, approximate_df)))
    low = min(_tail(test.statistic, df, size + room) for df in corners)
    high = max(_tail(test.statistic, df, max(0, size - room)) for df in corners)
    if test.relation == "<":
        return _Recomputed(p, high if size > room else p, 1)
    return _Recomputed(p, 0, low) if test.relation == ">" else _Recomputed(p, low, high)


def _df_ranges(test: ReportedTest, approximate_df: bool) -> Iterator[set[float]]:
    """Gives the ends of the range that each printed df may stand for."""
    for df in test.df:
        if df.decimals:
            yield {df.low, df.high}
        elif test.statistic is Statistic.RHO and not test.df_from_n:
            yield {max(1, df.value - 2), df.value}  # Some authors put n in the brackets.
        elif approximate_df and df is test.df[-1] and test.statistic in (Statistic.T, Statistic.F):
            yield {df.low, df.value + 1}
        else:
            yield {df.value}


def _tail(statistic: Statistic, df: Sequence[float], size: float) -> float:
    if statistic is Statistic.Z:
        return normal_p(size)
    from scipy import special

    match statistic:
        case Statistic.T:
            return 2 * float(special.stdtr(df[0], -size))
        case Statistic.R | Statistic.RHO:
            return float(special.betainc(df[0] / 2, 0.5, max(0, 1 - size**2)))
        case Statistic.F:
            return float(special.fdtrc(df[0], df[1], size))
        case Statistic.CHI_SQUARE | Statistic.Q:
            return float(special.chdtrc(df[0], size))


def _fits(test: ReportedTest, found: _Recomputed, alpha: float) -> bool:
    if test.p is None:
        return found.high >= alpha
    return test.p.figure.value != 0 and test.p.low <= found.high and found.low <= test.p.high


def _is_cut_short(test: ReportedTest, found: _Recomputed, alpha: float) -> bool:
    if not test.p or test.p.relation != "=" or _reverses_decision(test, found, alpha):
        return False
    return test.p.figure.value <= found.high and found.low < test.p.figure.value + 2 * test.p.figure.half_unit


def _reverses_decision(test: ReportedTest, found: _Recomputed, alpha: float) -> bool:
    relation, p = (test.p.relation, test.p.figure.value) if test.p else (">", alpha)
    says_significant = relation != ">" and p <= alpha
    says_not = p >= alpha if relation == ">" else relation == "=" and p > alpha
    if found.p <= alpha:
        return says_not and test.relation != "<"
    return says_significant and test.relation != ">"


def _excuse(test: ReportedTest, usual: _Recomputed, setting: _Setting) -> _Excuse | None:
    p, declared = test.p, setting.declared
    if p and p.figure.value == 0 and usual.low < p.figure.high:
        return _Excuse("No p is exactly zero; give an upper bound")
    if p and p.is_floor and usual.high < p.figure.value:
        return _Excuse('It would fit with "<" for "="')
    if test.statistic.has_two_tails and _fits(test, usual.halved(), setting.alpha):
        mention = "mentions such tests elsewhere" if declared.one_tailed else "mentions no such test"
        text = f"It would fit a one-tailed test; the manuscript {mention}"
        return _Excuse(text, declared.one_tailed, is_likely=bool(declared.one_tailed))
    if excuse := _corrected(test, usual, setting):
        return excuse
    if test.statistic is Statistic.RHO:
        return _Excuse(
            "That is by the t approximation, which is rough with ties or few pairs", is_likely=False
        )
    if test.df_from_n:
        return _Excuse("That takes n - 2 degrees of freedom, as for a plain correlation", is_likely=False)
    if setting.table:
        return _Excuse("The figures come from separate columns of a table", is_likely=False)
    return None


def _corrected(test: ReportedTest, usual: _Recomputed, setting: _Setting) -> _Excuse | None:
    text, declared = setting.sentence.text, setting.declared
    is_raised = not test.p or test.p.figure.value > usual.p
    if is_raised and _MAY_BE_RAISED.search(text):
        return _Excuse("It may be corrected for multiple tests or for sphericity, which raises a p")
    if OTHER_METHOD.search(text):
        return _Excuse(
            "The sentence speaks of a correction or an exact test, and such a p does not recompute"
        )
    if declared.sphericity and test.statistic is Statistic.F and test.df[0].value > 1:
        excuse = "The manuscript corrects for sphericity, and may print uncorrected degrees of freedom"
        return _Excuse(excuse, declared.sphericity)
    if is_raised and declared.multiple_tests:
        excuse = "The manuscript declares a correction for multiple tests, which raises a p"
        return _Excuse(excuse, declared.multiple_tests)
    return None
