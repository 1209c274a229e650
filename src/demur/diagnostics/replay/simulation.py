"""Recorded votes under a policy, as if they came to the gate one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from demur.core.audit import drawn_for_audit
from demur.core.evidence import Evidence, Truth, Verdict, Vote
from demur.core.items import Item
from demur.core.policies import DEFAULT_OUTGOING_LIMIT, LEARNED, Budget, FixedPolicy, Policy, agreed
from demur.core.reversals import Classes
from demur.risk.bounds import AuditSample
from demur.risk.learning.escape_limit import EscapeLimitPolicy
from demur.risk.learning.model import RiskModel
from demur.risk.learning.policy import LearnedPolicy
from demur.risk.sampling import SamplingPlan, clearance_number


@dataclass(frozen=True, slots=True)
class ReplaySettings:
    known: frozenset[str] = frozenset()
    """The classes that are known reversals throughout."""
    hold_out: str | None = None
    """A class that is never a known reversal."""
    frozen: bool = False
    deepen: bool = False
    budget: Budget = "D"
    max_escape: float | None = None
    audit: float = 0.1
    seed: int = 0
    outgoing_limit: float = DEFAULT_OUTGOING_LIMIT


@dataclass(frozen=True, slots=True)
class RecordedItem:
    """A recorded item. A policy is shown `evidence`, and a spare vote once it has paid for it."""

    evidence: Evidence
    spares: Mapping[str, Vote]
    truth: Truth

    @property
    def is_miss(self) -> bool:
        return self.truth is Truth.BAD and self.evidence.accepted

    @property
    def is_unanimous_miss(self) -> bool:
        return self.is_miss and agreed(self.evidence)


def case_of(item: Item, truth: Truth, panel: int, *, ignore_abstentions: bool) -> RecordedItem:
    seated = item.votes[:panel]
    if ignore_abstentions:
        voted = tuple(vote for vote in seated if vote.verdict is not Verdict.ABSTAIN)
        # One voice left of a panel is no unanimity.
        seated = voted if len(voted) > 1 else seated
    spares = {vote.judge: vote for vote in item.votes[panel:]}
    return RecordedItem(Evidence(item.item_class, seated), spares, truth)


class PolicyRun:
    """Follows one policy through the accepted items."""

    def __init__(self, name: str, settings: ReplaySettings) -> None:
        self.settings, self.audits = settings, AuditSample()
        self.caught = self.escalated = self.escaped = self.extra_calls = 0
        self._held_out = Classes([settings.hold_out] if settings.hold_out else [])
        self._known = SamplingPlan(
            (name for name in settings.known if name not in self._held_out),
            clearance_number(settings.audit, settings.outgoing_limit),
        )
        self._model = RiskModel()
        self._learned = LearnedPolicy(self._model, settings.budget) if name == LEARNED else None
        self._policy: Policy = self._learned or FixedPolicy(name)
        if settings.max_escape is not None:
            self._policy = EscapeLimitPolicy(self._policy, self._model, self.audits, settings.max_escape)

    def take(self, case: RecordedItem, *, drawn: bool) -> bool:
        """Routes an item, and says whether it was escalated. If it passes and is `drawn`, it is audited."""
        evidence = (
            self._deepened(case, self._learned) if self._learned and self.settings.deepen else case.evidence
        )
        escalated, bad = bool(self._policy.assess(evidence, self._known).reasons), case.truth is Truth.BAD
        if escalated:
            self.escalated += 1
            self.caught += bad
        else:
            self.escaped += bad
            counts = self.audits.at(self.settings.audit, self.settings.max_escape)
            counts.add(audited=drawn, answer=case.truth if drawn else None)
        if (escalated or drawn) and not self.settings.frozen:
            self._learn(evidence, case.truth)
        return escalated

    def _learn(self, evidence: Evidence, truth: Truth) -> None:
        if not isinstance(self._policy, FixedPolicy):
            self._model.learn(evidence, truth)
        if truth is Truth.GOOD:
            self._known.clean_review(evidence.item_class)
        elif evidence.item_class not in self._held_out:
            self._known.wrong_pass(evidence.item_class)

    def _deepened(self, case: RecordedItem, policy: LearnedPolicy) -> Evidence:
        evidence, unasked = case.evidence, list(case.spares)
        while unasked and (spare := policy.spare_to_ask(evidence, unasked, self._known)):
            unasked.remove(spare)
            self.extra_calls += 1
            evidence = replace(evidence, spare_votes=(*evidence.spare_votes, case.spares[spare]))
        return evidence


@dataclass(slots=True)
class Replay:
    """Runs several policies side by side, with the same draws for the audit."""

    settings: ReplaySettings
    trials: Sequence[PolicyRun]
    items: int = 0
    accepted: int = 0
    misses: int = 0
    unanimous_misses: int = 0
    drawn: bool = False
    """Whether the audit drew the last accepted item."""

    def take(self, case: RecordedItem) -> None:
        self.items += 1
        if not case.evidence.accepted:
            return
        self.accepted += 1
        self.misses += case.is_miss
        self.unanimous_misses += case.is_unanimous_miss
        self.drawn = drawn_for_audit(str(self.settings.seed), str(self.items), self.settings.audit)
        for trial in self.trials:
            trial.take(case, drawn=self.drawn)
