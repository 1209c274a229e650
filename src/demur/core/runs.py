"""What a run came to, beyond its entries."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from demur.core.entries import Entry
from demur.core.evidence import Verdict
from demur.core.items import Kind
from demur.core.policies import LEARNED
from demur.core.reasons import Reason
from demur.core.routing import Outcome

POLICY_REASONS = frozenset(
    {Reason.DIVERGENCE, Reason.KNOWN_REVERSAL, Reason.AGREED_IN_KNOWN_REVERSAL, Reason.LEARNED}
)
FEWEST_FOR_A_SHARE = 3


@dataclass(slots=True)
class Tally:
    audits: int = 0
    accepted: int = 0
    escalated: int = 0
    """Accepted items that the policy sent to review."""
    unjudged: Counter[Kind] = field(default_factory=Counter)
    abstentions: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)
    same_family: Counter[str] = field(default_factory=Counter)
    shadow_reviews: Counter[str] = field(default_factory=Counter)

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.audits += entry.audit
            self.unjudged[entry.kind] += entry.route.reasons == (Reason.NO_EVIDENCE,)
            # An abstention goes to review under every policy, so no other policy would mend it.
            abstained = entry.evidence.count(Verdict.ABSTAIN)
            by_policy = not abstained and not POLICY_REASONS.isdisjoint(entry.route.reasons)
            if entry.was_accepted or (by_policy and not entry.evidence.votes):
                self.accepted += 1
                self.escalated += by_policy
            for vote in entry.evidence.votes + entry.evidence.spare_votes:
                if vote.verdict is Verdict.ABSTAIN and vote.cause:
                    self.abstentions[vote.judge, vote.cause] += 1
                    self.examples.setdefault((vote.judge, vote.cause), vote.reason[:160])
                if vote.same_family:
                    self.same_family[vote.judge] += 1
            for policy, route in entry.shadow_routes.items():
                self.shadow_reviews[policy] += route.outcome is Outcome.REVIEW

    def notes(self, policy: str) -> list[str]:
        notes = [
            full_stop(
                f"Judge {judge} abstained on {counted(count, 'item')} ({cause.replace('_', ' ')}): "
                f"{self.examples[judge, cause]}"
            )
            for (judge, cause), count in self.abstentions.items()
        ]
        notes += [
            f"Judge {judge} is of the same model family as the producer of {counted(count, 'item')}, "
            "and may share its blind spots."
            for judge, count in self.same_family.items()
        ]
        notes += [
            f"In shadow, policy {name} would have sent {count} to review."
            for name, count in self.shadow_reviews.items()
        ]
        if self.accepted >= FEWEST_FOR_A_SHARE and self.escalated > self.accepted / 2:
            advice = "" if policy == LEARNED else ' Use narrower classes, or policy "learned" with a budget.'
            notes.append(
                f"Policy {policy} sent most passes to review: {self.escalated} of {self.accepted}.{advice}"
            )
        if outputs := self.unjudged[Kind.OUTPUT]:
            notes.append(
                f"Nothing confirmed {counted(outputs, 'item')}, and a silent probe proves nothing. "
                "Add a judge, or a check that can confirm; `demur init` shows how."
            )
        if claims := self.unjudged[Kind.CLAIM]:
            notes.append(
                f"Nothing confirmed {counted(claims, 'claim')}: finding no fault does not show that a source "
                "supports a claim. Read the source yourself, or add a model as a judge."
            )
        return notes


def full_stop(note: str) -> str:
    return note if note.endswith((".", "?", "!", "…")) else f"{note}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
