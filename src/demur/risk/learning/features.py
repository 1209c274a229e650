"""What may bear on an item's risk, and what is assumed of each thing before any truth is known.

Weights are in log odds. Most come in pairs: one that all judges or classes share, which is learnt
quickly, and one for how this judge or class differs, which moves only on evidence.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import log
from typing import NamedTuple

from demur.core.evidence import Evidence, Result, Verdict, Vote
from demur.core.policies import CONFIDENT
from demur.risk.learning.belief import Feature, Terms

BASE_RATE = Feature("base rate", "", -1.2, 1.5)
DISSENT = Feature("dissent", "", 1.0, 0.5)
DOUBT = Feature("doubt", "", 0.3, 0.3)
SPARE = Feature("spare", "", 0.7, 0.5)
OBJECTION = Feature("objection", "", 1.0, 0.7)
CLASS_SPREAD = 0.9
PATTERN_SPREAD = 0.6
JUDGE_SPREAD = 0.7
SLIGHT_SPREAD = 0.3
FINDING_WEIGHTS = {Result.CONFIRMS: -1.5, Result.SUSPECTS: 1.5, Result.REFUTES: 3.0}

_DID = {Verdict.PASS: "passed it", Verdict.FAIL: "failed it", Verdict.ABSTAIN: "abstained"}


class Cause(NamedTuple):
    words: str
    terms: Terms


def merged(causes: Iterable[Cause]) -> Terms:
    values: defaultdict[Feature, float] = defaultdict(float, {BASE_RATE: 1.0})
    for cause in causes:
        for feature, value in cause.terms:
            values[feature] += value
    return list(values.items())


def of_class(item_class: str) -> Feature:
    return Feature("class", item_class.casefold(), 0.0, CLASS_SPREAD)


def panel_causes(evidence: Evidence) -> Iterator[Cause]:
    """All that is known before a spare judge is asked."""
    yield Cause(f"the record of class {evidence.item_class}", [(of_class(evidence.item_class), 1.0)])
    pattern = " ".join(f"{vote.judge} {vote.verdict}" for vote in evidence.votes)
    cell = Feature(f"votes {pattern}", evidence.item_class.casefold(), 0.0, PATTERN_SPREAD)
    yield Cause("the record of these same votes in its class", [(cell, 1.0)])
    for vote in evidence.votes:
        if vote.verdict is not Verdict.PASS:
            dissent = (DISSENT, 1.0 if vote.verdict is Verdict.FAIL else 0.5)
            whose = (Feature(vote.verdict, vote.judge, 0.0, JUDGE_SPREAD), 1.0)
            yield Cause(f"{vote.judge} {_DID[vote.verdict]}", [dissent, whose])
        if doubt := _doubt(vote):
            whose = (Feature("doubt", vote.judge, 0.0, SLIGHT_SPREAD), doubt)
            yield Cause(f"{vote.judge}'s confidence of {vote.confidence:.2f}", [(DOUBT, doubt), whose])
    yield from _other_causes(evidence)


def _other_causes(evidence: Evidence) -> Iterator[Cause]:
    found = dict.fromkeys(
        (finding.probe, finding.result)
        for finding in evidence.findings
        if not finding.shadow
        and (finding.passes_alone or finding.result in (Result.SUSPECTS, Result.REFUTES))
    )
    for probe, result in found:
        yield Cause(f"{probe} {result} it", [(Feature(result, probe, FINDING_WEIGHTS[result], 1.0), 1.0)])
    if any(advice.objects for advice in evidence.advice):
        yield Cause("another model objects", [(OBJECTION, 1.0)])


def spare_terms(judge: str, item_class: str, surprise: float) -> Terms:
    """`surprise` is the part of a fail that the votes before it did not foretell; of a pass, below zero."""
    return [
        (SPARE, surprise),
        (Feature("spare", judge, 0.0, JUDGE_SPREAD), surprise),
        (Feature(f"spare {judge}", item_class.casefold(), 0.0, SLIGHT_SPREAD), surprise),
    ]


def spare_cause(vote: Vote, item_class: str, surprise: float) -> Cause:
    return Cause(
        f"spare judge {vote.judge} {_DID[vote.verdict]}", spare_terms(vote.judge, item_class, surprise)
    )


def vote_terms(evidence: Evidence, surprise_so_far: float) -> Terms:
    """What foretells a spare judge's vote."""
    dissenters = [vote.judge for vote in evidence.votes if vote.verdict is not Verdict.PASS]
    return [
        (BASE_RATE, 1.0),
        (of_class(evidence.item_class), 1.0),
        (SPARE, surprise_so_far),
        *((Feature("dissent", judge, 0.7, 1.0), 1.0) for judge in dissenters),
    ]


def _doubt(vote: Vote) -> float:
    """How much further toward "bad" it leans than the same verdict at the usual confidence."""
    if vote.confidence is None or vote.verdict is Verdict.ABSTAIN:
        return 0.0
    surer = (_log_odds(min(0.99, max(0.5, vote.confidence))) - _log_odds(CONFIDENT)) / 2
    return surer if vote.verdict is Verdict.FAIL else -surer


def _log_odds(chance: float) -> float:
    return log(chance / (1 - chance))
