"""From evidence to an outcome. Facts come first, then the panel, then the policy."""

from collections.abc import Set
from dataclasses import dataclass, replace
from enum import StrEnum

from demur.core.evidence import Evidence, ProbeResult, Verdict
from demur.core.policies import CONFIDENT, Policy, agreed
from demur.core.reasons import Reason

NOT_ASKED = frozenset({"no_consent", "no_key", "capped", "rate_limited", "quota_spent", "timeout", "error"})
"""Causes of abstention that say nothing of the item. The next run can mend them, so no person is called."""


class Outcome(StrEnum):
    PASS = "pass"
    REJECT = "reject"
    REVIEW = "review"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Route:
    outcome: Outcome
    reasons: tuple[Reason, ...]
    risk: float | None = None
    why: str = ""
    """The risk in plain words."""


def route(evidence: Evidence, policy: Policy, known_reversals: Set[str]) -> Route:
    def review(*reasons: Reason) -> Route:
        estimate = policy.estimate(evidence, known_reversals)
        return Route(Outcome.REVIEW, reasons, estimate.risk, estimate.why)

    if evidence.found(ProbeResult.REFUTES):
        return Route(Outcome.REJECT, (Reason.REFUTED,))
    fails, doubts = evidence.count(Verdict.FAIL), _doubts(evidence)
    if fails and fails == len(evidence.votes):
        if confirmed(evidence):
            return review(*doubts, Reason.CONFLICT)
        if _lone_and_unsure(evidence):
            return review(*doubts, Reason.DIVERGENCE)
        return Route(Outcome.REJECT, (Reason.PANEL_FAILED,))
    if confirmed(evidence) and not fails and not agreed(evidence):
        # The probe's word is enough, and no judge spoke against it.
        return _weigh(replace(evidence, votes=()), policy, known_reversals)
    if not confirmed(evidence) and _unheard(evidence):
        if doubts:
            return review(*doubts)
        if evidence.unread:
            return Route(Outcome.UNCHECKED, (Reason.UNREAD,))
        return Route(Outcome.UNCHECKED, (Reason.NO_VERDICT if evidence.votes else Reason.NO_EVIDENCE,))
    if evidence.votes and not evidence.accepted:
        return review(*doubts, Reason.DIVERGENCE)
    return _weigh(evidence, policy, known_reversals)


def confirmed(evidence: Evidence) -> bool:
    return any(finding.passes_alone for finding in evidence.found(ProbeResult.CONFIRMS))


def _lone_and_unsure(evidence: Evidence) -> bool:
    """A grader that states no confidence, such as an exact match, is taken at its word."""
    confidence = evidence.votes[0].confidence
    return len(evidence.votes) == 1 and confidence is not None and confidence < CONFIDENT


def _doubts(evidence: Evidence) -> tuple[Reason, ...]:
    suspected = [Reason.SUSPECTED] if evidence.found(ProbeResult.SUSPECTS) else []
    objected = [Reason.OBJECTION] if any(advice.objects for advice in evidence.advice) else []
    return (*suspected, *objected)


def _unheard(evidence: Evidence) -> bool:
    """Nobody gave a verdict, or the judges that could not be reached may yet make the panel agree."""
    verdicts = {vote.verdict for vote in evidence.votes} - {Verdict.ABSTAIN}
    return not verdicts or (len(verdicts) == 1 and any(vote.cause in NOT_ASKED for vote in evidence.votes))


def up_to_policy(evidence: Evidence, policy: Policy) -> bool:
    """The panel accepted it, and nothing sends it to review whatever the policy says."""
    return evidence.accepted and not evidence.found(ProbeResult.REFUTES) and not _held(evidence, policy)


def _held(evidence: Evidence, policy: Policy) -> tuple[Reason, ...]:
    split = evidence.count(Verdict.ABSTAIN) or (evidence.count(Verdict.FAIL) and not policy.weighs_splits)
    passes = [vote for vote in evidence.votes if vote.verdict is Verdict.PASS]
    on_parts_alone = bool(passes) and all(vote.needs_whole for vote in passes) and not confirmed(evidence)
    return (*_doubts(evidence), *[Reason.PARTS] * on_parts_alone, *([Reason.DIVERGENCE] if split else []))


def _weigh(evidence: Evidence, policy: Policy, known_reversals: Set[str]) -> Route:
    """The item would pass. Should a person see it first?"""
    held = _held(evidence, policy)
    if evidence.unread and not held:
        return Route(Outcome.UNCHECKED, (Reason.UNREAD,))
    # A budget is not spent on an item that goes to review anyway.
    weigh = policy.estimate if held and policy.weighs_splits else policy.assess
    assessment = weigh(evidence, known_reversals)
    reasons = tuple(dict.fromkeys((*held, *assessment.reasons)))
    if reasons:
        return Route(Outcome.REVIEW, reasons, assessment.risk, assessment.why)
    grounds = Reason.CONFIRMED if confirmed(evidence) else Reason.PANEL_PASSED
    return Route(Outcome.PASS, (grounds,), assessment.risk, assessment.why)
