"""Recorded votes under a policy, as if they came to the gate one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from demur.core.audit import drawn_for_audit
from demur.core.evidence import Evidence, Truth, Verdict, Vote
from demur.core.items import Item
from demur.core.policies import LEARNED, Budget, FixedPolicy, Policy, agreed
from demur.core.reversals import Classes
from demur.risk.bounds import Audits
from demur.risk.learning.guard import Guarded
from demur.risk.learning.policy import LearnedPolicy
from demur.risk.learning.risk import RiskModel


@dataclass(frozen=True, slots=True)
class Settings:
    known: frozenset[str] = frozenset()
    hold_out: str | None = None
    """A class that is never a known reversal."""
    frozen: bool = False
    deepen: bool = False
    budget: Budget = "D"
    max_escape: float | None = None
    audit: float = 0.1
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Case:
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


def case_of(item: Item, truth: Truth, panel: int, *, ignore_abstentions: bool) -> Case:
    seated = item.votes[:panel]
    if ignore_abstentions:
        voted = tuple(vote for vote in seated if vote.verdict is not Verdict.ABSTAIN)
        # One voice left of a panel is no unanimity.
        seated = voted if len(voted) > 1 else seated
    spares = {vote.judge: vote for vote in item.votes[panel:]}
    return Case(Evidence(item.item_class, seated), spares, truth)


class Trial:
    """One policy's way through the accepted items."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.settings, self.audits = settings, Audits()
        self.caught = self.escalated = self.escaped = self.extra_calls = 0
        self._held_out = Classes([settings.hold_out] if settings.hold_out else [])
        self._known = Classes(name for name in settings.known if name not in self._held_out)
        self._model = RiskModel()
        self._learned = LearnedPolicy(self._model, settings.budget) if name == LEARNED else None
        self._policy: Policy = self._learned or FixedPolicy(name)
        if settings.max_escape is not None:
            self._policy = Guarded(self._policy, self._model, self.audits, settings.max_escape)

    def take(self, case: Case, *, drawn: bool) -> bool:
        """Whether the policy escalated it. `drawn` says whether it is audited if it passes."""
        evidence = (
            self._deepened(case, self._learned) if self._learned and self.settings.deepen else case.evidence
        )
        escalated, bad = bool(self._policy.assess(evidence, self._known).reasons), case.truth is Truth.BAD
        if escalated:
            self.escalated += 1
            self.caught += bad
        else:
            self.escaped += bad
            self.audits.at(self.settings.audit).add(audited=drawn, answer=case.truth)
        if (escalated or drawn) and not self.settings.frozen:
            self._learn(evidence, case.truth)
        return escalated

    def _learn(self, evidence: Evidence, truth: Truth) -> None:
        if not isinstance(self._policy, FixedPolicy):
            self._model.learn(evidence, truth)
        if truth is Truth.BAD and evidence.item_class not in self._held_out:
            self._known.add(evidence.item_class)

    def _deepened(self, case: Case, policy: LearnedPolicy) -> Evidence:
        evidence, unasked = case.evidence, list(case.spares)
        while unasked and (spare := policy.spare_to_ask(evidence, unasked, self._known)):
            unasked.remove(spare)
            self.extra_calls += 1
            evidence = replace(evidence, spare_votes=(*evidence.spare_votes, case.spares[spare]))
        return evidence


@dataclass(slots=True)
class Replay:
    """Several policies side by side, with the same draws for the audit."""

    settings: Settings
    trials: Sequence[Trial]
    items: int = 0
    accepted: int = 0
    misses: int = 0
    unanimous_misses: int = 0
    drawn: bool = False
    """Whether the audit drew the last accepted item."""

    def take(self, case: Case) -> None:
        self.items += 1
        if not case.evidence.accepted:
            return
        self.accepted += 1
        self.misses += case.is_miss
        self.unanimous_misses += case.is_unanimous_miss
        self.drawn = drawn_for_audit(str(self.settings.seed), str(self.items), self.settings.audit)
        for trial in self.trials:
            trial.take(case, drawn=self.drawn)
