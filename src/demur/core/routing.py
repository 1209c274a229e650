"""From evidence to an outcome. Facts come first, then the panel, then the policy."""

from collections.abc import Set
from dataclasses import dataclass, replace
from enum import StrEnum

from demur.core.evidence import Evidence, Result, Verdict
from demur.core.policies import Policy, agreed

NOT_ASKED = frozenset({"no_consent", "no_key", "capped"})
"""Causes of abstention that the next run can mend, so that no person is called for them."""


class Outcome(StrEnum):
    PASS = "pass"
    REJECT = "reject"
    REVIEW = "review"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Route:
    outcome: Outcome
    reasons: tuple[str, ...]
    risk: float | None = None
    why: str = ""
    """The risk in plain words."""


def route(evidence: Evidence, policy: Policy, known_reversals: Set[str]) -> Route:
    if evidence.found(Result.REFUTES):
        return Route(Outcome.REJECT, ("refuted",))
    fails, doubts = evidence.count(Verdict.FAIL), _doubts(evidence)
    if fails and fails == len(evidence.votes):
        if confirmed(evidence):
            return Route(Outcome.REVIEW, (*doubts, "conflict"), policy.risk(evidence))
        return Route(Outcome.REJECT, ("panel_failed",))
    if confirmed(evidence) and not fails and not agreed(evidence):
        # The probe's word is enough, and no judge spoke against it.
        return _weigh(replace(evidence, votes=()), policy, known_reversals)
    if not fails and not confirmed(evidence) and _unheard(evidence):
        if doubts:
            return Route(Outcome.REVIEW, doubts, policy.risk(evidence))
        return Route(Outcome.UNCHECKED, ("no_verdict" if evidence.votes else "no_evidence",))
    if evidence.votes and not evidence.accepted:
        return Route(Outcome.REVIEW, (*doubts, "D"), policy.risk(evidence))
    return _weigh(evidence, policy, known_reversals)


def confirmed(evidence: Evidence) -> bool:
    return any(finding.passes_alone for finding in evidence.found(Result.CONFIRMS))


def _doubts(evidence: Evidence) -> tuple[str, ...]:
    suspected = ["suspected"] if evidence.found(Result.SUSPECTS) else []
    objected = ["objection"] if any(advice.objects for advice in evidence.advice) else []
    return (*suspected, *objected)


def _unheard(evidence: Evidence) -> bool:
    return not evidence.count(Verdict.PASS) or any(vote.cause in NOT_ASKED for vote in evidence.votes)


def _weigh(evidence: Evidence, policy: Policy, known_reversals: Set[str]) -> Route:
    """The item would pass. Should a person see it first?"""
    assessment = policy.assess(evidence, known_reversals)
    split = evidence.count(Verdict.ABSTAIN) or (evidence.count(Verdict.FAIL) and not policy.weighs_splits)
    reasons = tuple(dict.fromkeys((*_doubts(evidence), *(["D"] if split else []), *assessment.reasons)))
    if reasons:
        return Route(Outcome.REVIEW, reasons, assessment.risk, assessment.why)
    grounds = "confirmed" if confirmed(evidence) else "panel_passed"
    return Route(Outcome.PASS, (grounds,), assessment.risk, assessment.why)
