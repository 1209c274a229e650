"""Policies: which of the accepted items a person should still see."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Protocol

from demur.core.evidence import Evidence, Truth

CONFIDENT = 0.9
"""With a single judge, this confidence stands in for unanimity."""

FIXED_POLICIES = {"D": ("D",), "T1": ("T1",), "T2": ("T2",), "D+T2": ("D", "T2")}
POLICY_NAMES = (*FIXED_POLICIES, "learned")


@dataclass(frozen=True, slots=True)
class Assessment:
    reasons: tuple[str, ...] = ()
    """Why to escalate; empty to let the pass stand."""
    risk: float | None = None
    why: str = ""
    """The risk in plain words."""


class Policy(Protocol):
    name: str
    weighs_splits: bool
    """In the live gate it may pass a split that leans to pass."""

    def spare_to_ask(
        self, evidence: Evidence, spares: Sequence[str], known_reversals: Set[str]
    ) -> str | None:
        """The spare judge worth asking next about an accepted item, if any."""

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        """Decide an accepted item. Called once for each, in order."""

    def risk(self, evidence: Evidence) -> float | None:
        """An estimate that orders the queue, for any item. It changes nothing."""

    def learn(self, evidence: Evidence, truth: Truth) -> None:
        """A person has decided an item."""


def agreed(evidence: Evidence) -> bool:
    """Nothing in the votes casts doubt on the pass; so also where a probe passed it without a panel."""
    if len(evidence.votes) == 1:
        return evidence.unanimous_pass and (evidence.votes[0].confidence or 0) >= CONFIDENT
    return evidence.unanimous_pass or not evidence.votes


@dataclass(slots=True)
class FixedPolicy:
    name: str
    weighs_splits: bool = False

    def spare_to_ask(
        self, evidence: Evidence, spares: Sequence[str], known_reversals: Set[str]
    ) -> str | None:
        return None

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        known, sure = evidence.item_class in known_reversals, agreed(evidence)
        fired = {"D": not sure, "T1": known, "T2": known and sure}
        return Assessment(tuple(trigger for trigger in FIXED_POLICIES[self.name] if fired[trigger]))

    def risk(self, evidence: Evidence) -> float | None:
        return None

    def learn(self, evidence: Evidence, truth: Truth) -> None:
        """It has only the known reversals to go by, and is handed those."""
