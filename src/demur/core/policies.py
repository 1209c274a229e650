"""Policies: which of the accepted items a person should still see."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Literal, Protocol

from demur.core.evidence import Evidence
from demur.core.reasons import Reason

CONFIDENT = 0.9
"""With a single judge, this confidence stands in for unanimity."""

DEFAULT_OUTGOING_LIMIT = 0.08
"""The long-run share of a class's items that its sampling plan may let escape."""

FIXED_POLICIES = {
    "D": (Reason.DIVERGENCE,),
    "T1": (Reason.KNOWN_REVERSAL,),
    "T2": (Reason.AGREED_IN_KNOWN_REVERSAL,),
    "D+T2": (Reason.DIVERGENCE, Reason.AGREED_IN_KNOWN_REVERSAL),
}
LEARNED = "learned"
POLICY_NAMES = (*FIXED_POLICIES, LEARNED)

Budget = float | Literal["D"]
"""The share of accepted items that may be escalated, or as many as D would."""


@dataclass(frozen=True, slots=True)
class Assessment:
    reasons: tuple[Reason, ...] = ()
    """Why to escalate; empty to let the pass stand."""
    risk: float | None = None
    why: str = ""
    """The risk in plain words."""


class Policy(Protocol):
    @property
    def weighs_splits(self) -> bool:
        """In the live gate it may pass a split that leans to pass."""

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        """Decide an accepted item. Called once for each, in order."""

    def estimate(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        """The risk that orders the queue, for any item. It decides nothing and changes nothing."""


def agreed(evidence: Evidence) -> bool:
    """Nothing in the votes casts doubt on the pass; so also where a probe passed it without a panel."""
    if len(evidence.votes) == 1:
        return evidence.unanimous_pass and (evidence.votes[0].confidence or 0) >= CONFIDENT
    return evidence.unanimous_pass or not evidence.votes


@dataclass(slots=True)
class FixedPolicy:
    name: str
    weighs_splits: bool = False

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        known, sure = evidence.item_class in known_reversals, agreed(evidence)
        fired = {
            Reason.DIVERGENCE: not sure,
            Reason.KNOWN_REVERSAL: known,
            Reason.AGREED_IN_KNOWN_REVERSAL: known and sure,
        }
        return Assessment(tuple(trigger for trigger in FIXED_POLICIES[self.name] if fired[trigger]))

    def estimate(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        return Assessment()
