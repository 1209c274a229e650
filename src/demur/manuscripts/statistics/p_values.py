"""Does a p-value follow from its test statistic and degrees of freedom?"""

import math
import re
from dataclasses import dataclass
from enum import StrEnum

from demur.core.evidence import Result
from demur.core.manuscript import Manuscript, Sentence
from demur.core.subjects import StatisticSubject
from demur.manuscripts.spots import Criterion, Spot, sentences_and_cells
from demur.manuscripts.statistics.columns import results_in_columns
from demur.manuscripts.statistics.notation import Reported, Test, reported_results

P_VALUE = Criterion("p-value", "The p-value follows from the statistic and its degrees of freedom.")

_ONE_TAILED = re.compile(r"\b(?:one|1|single)[\s‐–-]?(?:tail(?:ed)?|sided)\b|(?<!-)\bdirectional\b", re.I)
_ADJUSTED = re.compile(
    r"\b(?:corrected|corrections?|adjusted|bonferroni|holm|tukey|[sš]id[aá]k|scheff[eé]|dunnett|fdr|fwe"
    r"|greenhouse|huynh|permutation|bootstrap\w*|monte.carlo|exact)\b",
    re.I,
)
_MAY_BE_RAISED = re.compile(r"\b(?:post.?hoc|pairwise|multiple comparisons?)\b|[εϵ] ?=", re.I)
_SPHERICITY = re.compile(r"\b(?:greenhouse|huynh)\b", re.I)
_P_RELATION = {"=": "=", "<": ">", ">": "<"}


class Consistency(StrEnum):
    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"
    DECISION_ERROR = "decision_error"


@dataclass(frozen=True, slots=True)
class Recomputed:
    p: float
    low: float
    high: float
    """The statistic was rounded, so p lies anywhere from `low` to `high`."""

    def halved(self) -> "Recomputed":
        return Recomputed(self.p / 2, self.low / 2, self.high / 2)

    def opposite(self) -> "Recomputed":
        return Recomputed(1 - self.p, 1 - self.high, 1 - self.low)


@dataclass(frozen=True, slots=True)
class Setting:
    """What the text around a result says about how its p was found."""

    alpha: float
    one_tailed: bool
    adjusted: bool
    may_be_raised: bool
    in_columns: bool
    one_tailed_elsewhere: bool
    sphericity_elsewhere: bool


def check_p_values(manuscript: Manuscript, alpha: float) -> tuple[list[Spot], list[str]]:
    """The results that can be recomputed, and a note on each that cannot."""
    places = list(sentences_and_cells(manuscript))
    one_tailed_anywhere = any(_ONE_TAILED.search(place.text) for place in places)
    sphericity = any(_SPHERICITY.search(place.text) for place in places)
    spelt_out = dict.fromkeys(result for table in manuscript.tables for result in results_in_columns(table))
    spots, notes = [], []
    for place in (*places, *spelt_out):
        if not (results := list(reported_results(place.text))):
            continue
        setting = Setting(
            alpha,
            one_tailed=bool(_ONE_TAILED.search(place.text)),
            adjusted=bool(_ADJUSTED.search(place.text)),
            may_be_raised=bool(_MAY_BE_RAISED.search(place.text)),
            in_columns=place in spelt_out,
            one_tailed_elsewhere=one_tailed_anywhere,
            sphericity_elsewhere=sphericity,
        )
        spots += [_check(result, place, setting) for result in results if result.computable]
        notes += [
            f"{place.location}: not checked, for lack of suitable degrees of freedom: {result.text}"
            for result in results
            if not result.computable
        ]
    return spots, notes


def _check(reported: Reported, place: Sentence, setting: Setting) -> Spot:
    usual = _recompute(reported)
    one_tailed = setting.one_tailed and reported.test.has_two_tails
    readings = [usual.halved(), usual, usual.halved().opposite()] if one_tailed else [usual]
    fitting = next((reading for reading in readings if _fits(reported, reading, setting.alpha)), None)
    found = fitting or readings[0]
    gives = f"the statistic gives p {_P_RELATION[reported.relation]} {found.p:.3g}"
    gives += ", one-tailed" * (found is not usual)
    if fitting:
        consistency, result, message = Consistency.CONSISTENT, Result.CONFIRMS, gives
    else:
        reverses = _reverses_decision(reported, found, setting.alpha)
        consistency = Consistency.DECISION_ERROR if reverses else Consistency.INCONSISTENT
        excuse = _excuse(reported, usual, setting)
        result = Result.SUSPECTS if excuse else Result.REFUTES
        printed = f"p {reported.p_relation} {reported.p}" if reported.p else "ns"
        weight = (
            "a decision error: they lie on opposite sides" if reverses else "a slip: both lie on one side"
        )
        message = f"{printed} is reported, but {gives}; {weight} of {setting.alpha:g}"
        message += f". {excuse}" if excuse else ""
    subject = StatisticSubject(reported.text, place.text[:1000], consistency.value, found.p)
    return Spot(reported.text, place.location, (P_VALUE.finds(result, message),), subject)


def _recompute(reported: Reported) -> Recomputed:
    size, half_unit = abs(reported.statistic.value), reported.statistic.half_unit
    p, low, high = (_tail(reported, max(0, size + shift)) for shift in (0, half_unit, -half_unit))
    if reported.relation == "<":
        return Recomputed(p, high if size > half_unit else p, 1)
    return Recomputed(p, 0, low) if reported.relation == ">" else Recomputed(p, low, high)


def _tail(reported: Reported, size: float) -> float:
    from scipy import special

    df = reported.df
    match reported.test:
        case Test.Z:
            return math.erfc(size / math.sqrt(2))
        case Test.T:
            return 2 * float(special.stdtr(df[0], -size))
        case Test.R:
            return float(special.betainc(df[0] / 2, 0.5, max(0, 1 - size**2)))
        case Test.F:
            return float(special.fdtrc(df[0], df[1], size))
        case Test.CHI_SQUARE | Test.Q:
            return float(special.chdtrc(df[0], size))


def _fits(reported: Reported, found: Recomputed, alpha: float) -> bool:
    if reported.p is None:
        return found.high >= alpha
    if reported.p.value == 0:
        return False
    if reported.p_relation == "=":
        return reported.p.meets(found.low, found.high)
    return reported.p.value >= found.low if reported.p_relation == "<" else reported.p.value <= found.high


def _reverses_decision(reported: Reported, found: Recomputed, alpha: float) -> bool:
    p = reported.p.value if reported.p else alpha
    says_significant = reported.p_relation != ">" and p <= alpha
    says_not = p >= alpha if reported.p_relation == ">" else reported.p_relation == "=" and p > alpha
    if found.p <= alpha:
        return says_not and reported.relation != "<"
    return says_significant and reported.relation != ">"


def _excuse(reported: Reported, usual: Recomputed, setting: Setting) -> str | None:
    """An innocent reading, which leaves the matter to a person."""
    if reported.p and reported.p.value == 0 and usual.low < reported.p.high:
        return "No p is exactly zero; give an upper bound"
    if reported.p and reported.p.value in (0.001, 0.0001) and usual.high < reported.p.value:
        return 'It would fit with "<" for "="'
    if reported.test.has_two_tails and _fits(reported, usual.halved(), setting.alpha):
        mention = "mentions such tests elsewhere" if setting.one_tailed_elsewhere else "mentions no such test"
        return f"It would fit a one-tailed test; the manuscript {mention}"
    if reported.df_from_n:
        return "That takes n - 2 degrees of freedom, as for a plain Pearson correlation"
    if setting.in_columns:
        return "The figures come from separate columns, and a table may give corrected p-values"
    is_raised = not reported.p or reported.p.value > usual.p
    if is_raised and setting.may_be_raised:
        return "It may be corrected for multiple tests or for sphericity, which raises a p"
    if setting.adjusted:
        return "The sentence speaks of a correction or an exact test, and such a p does not recompute"
    if setting.sphericity_elsewhere and reported.test is Test.F and reported.df[0] > 1:
        return "The manuscript corrects for sphericity, and may print uncorrected degrees of freedom"
    return None
