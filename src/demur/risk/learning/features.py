"""What may bear on an item's risk, and what is assumed of each thing before any truth is known.

Weights are in log odds. Most come in pairs: one that all judges or classes share, which is learnt
quickly, and one for how this judge or class differs, which moves only on evidence.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import log
from typing import NamedTuple

from demur.core.evidence import Evidence, ProbeResult, Verdict, Vote
from demur.core.policies import CONFIDENT
from demur.risk.learning.regression import Feature, Terms

BASE_RATE = Feature("base rate", "", -1.2, 1.5)
DISSENT = Feature("dissent", "", 1.0, 0.5)
DOUBT = Feature("doubt", "", 0.3, 0.3)
SPARE = Feature("spare", "", 0.7, 0.5)
OBJECTION = Feature("objection", "", 1.0, 0.7)
CLASS_SPREAD = 0.9
PATTERN_SPREAD = 0.6
JUDGE_SPREAD = 0.7
SLIGHT_SPREAD = 0.3
FINDING_WEIGHTS = {ProbeResult.CONFIRMS: -1.5, ProbeResult.SUSPECTS: 1.5, ProbeResult.REFUTES: 3.0}

_DID = {Verdict.PASS: "passed it", Verdict.FAIL: "failed it", Verdict.ABSTAIN: "abstained"}


class RiskFactor(NamedTuple):
    """One fact about an item, in words and as the terms that it adds to the log odds."""

    words: str
    terms: Terms


def merged(factors: Iterable[RiskFactor]) -> Terms:
    values: defaultdict[Feature, float] = defaultdict(float, {BASE_RATE: 1.0})
    for factor in factors:
        for feature, value in factor.terms:
            values[feature] += value
    return list(values.items())


def of_class(item_class: str) -> Feature:
    return Feature("class", item_class.casefold(), 0.0, CLASS_SPREAD)


def panel_factors(evidence: Evidence) -> Iterator[RiskFactor]:
    """The factors that are known before a spare judge is asked."""
    yield RiskFactor(f"the record of class {evidence.item_class}", [(of_class(evidence.item_class), 1.0)])
    pattern = " ".join(f"{vote.judge} {vote.verdict}" for vote in evidence.votes)
    cell = Feature(f"votes {pattern}", evidence.item_class.casefold(), 0.0, PATTERN_SPREAD)
    yield RiskFactor("the record of these same votes in its class", [(cell, 1.0)])
    for vote in evidence.votes:
        if vote.verdict is not Verdict.PASS:
            dissent = (DISSENT, 1.0 if vote.verdict is Verdict.FAIL else 0.5)
            whose = (Feature(vote.verdict, vote.judge, 0.0, JUDGE_SPREAD), 1.0)
            yield RiskFactor(f"{vote.judge} {_DID[vote.verdict]}", [dissent, whose])
        if doubt := _lean_to_bad(vote):
            whose = (Feature("doubt", vote.judge, 0.0, SLIGHT_SPREAD), doubt)
            yield RiskFactor(f"{vote.judge}'s confidence of {vote.confidence:.2f}", [(DOUBT, doubt), whose])
    yield from _other_factors(evidence)


def _other_factors(evidence: Evidence) -> Iterator[RiskFactor]:
    found = dict.fromkeys(
        (finding.probe, finding.result)
        for finding in evidence.findings
        if not finding.shadow
        and (finding.passes_alone or finding.result in (ProbeResult.SUSPECTS, ProbeResult.REFUTES))
    )
    for probe, result in found:
        yield RiskFactor(
            f"{probe} {result} it", [(Feature(result, probe, FINDING_WEIGHTS[result], 1.0), 1.0)]
        )
    for finding in evidence.findings:
        if finding.log_odds and not finding.shadow:
            feature = Feature(finding.code, finding.probe, finding.log_odds, JUDGE_SPREAD)
            yield RiskFactor(f"{finding.probe}: {finding.code.replace('-', ' ')}", [(feature, 1.0)])
    if any(advice.objects for advice in evidence.advice):
        yield RiskFactor("another model objects", [(OBJECTION, 1.0)])


def spare_terms(judge: str, item_class: str, residual: float) -> Terms:
    """`residual` is the vote, as 1 for a fail and 0 for a pass, less what the votes before it predicted."""
    return [
        (SPARE, residual),
        (Feature("spare", judge, 0.0, JUDGE_SPREAD), residual),
        (Feature(f"spare {judge}", item_class.casefold(), 0.0, SLIGHT_SPREAD), residual),
    ]


def spare_factor(vote: Vote, item_class: str, residual: float) -> RiskFactor:
    return RiskFactor(
        f"spare judge {vote.judge} {_DID[vote.verdict]}", spare_terms(vote.judge, item_class, residual)
    )


def vote_terms(evidence: Evidence, residual_so_far: float) -> Terms:
    """The terms that predict a spare judge's vote."""
    dissenters = [vote.judge for vote in evidence.votes if vote.verdict is not Verdict.PASS]
    return [
        (BASE_RATE, 1.0),
        (of_class(evidence.item_class), 1.0),
        (SPARE, residual_so_far),
        *((Feature("dissent", judge, 0.7, 1.0), 1.0) for judge in dissenters),
    ]


def _lean_to_bad(vote: Vote) -> float:
    """Gives how much further toward "bad" the vote leans than the same verdict at the usual confidence."""
    if vote.confidence is None or vote.verdict is Verdict.ABSTAIN:
        return 0.0
    surer = (_log_odds(min(0.99, max(0.5, vote.confidence))) - _log_odds(CONFIDENT)) / 2
    return surer if vote.verdict is Verdict.FAIL else -surer


def _log_odds(chance: float) -> float:
    return log(chance / (1 - chance))
