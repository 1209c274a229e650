"""Recorded votes under a policy, as if they came to the gate one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from demur.core.audit import drawn_for_audit
from demur.core.bounds import Audits
from demur.core.evidence import Evidence, Truth, Verdict, Vote
from demur.core.items import Item
from demur.core.policies import FixedPolicy, Policy, agreed


@dataclass(frozen=True, slots=True)
class Settings:
    known: frozenset[str] = frozenset()
    hold_out: str | None = None
    """A class that is never a known reversal."""
    frozen: bool = False
    deepen: bool = False
    budget: float | Literal["D"] = "D"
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


@dataclass(slots=True)
class Trial:
    """One policy's way through the accepted items."""

    policy: Policy
    settings: Settings
    audits: Audits = field(default_factory=Audits)
    caught: int = 0
    escalated: int = 0
    escaped: int = 0
    extra_calls: int = 0
    _known: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self._known = set(self.settings.known) - {self.settings.hold_out}

    @classmethod
    def of(cls, name: str, settings: Settings) -> "Trial":
        return cls(FixedPolicy(name), settings)

    def take(self, case: Case, *, drawn: bool) -> bool:
        """Whether the policy escalated it. `drawn` says whether it is audited if it passes."""
        evidence = self._deepened(case) if self.settings.deepen else case.evidence
        escalated, bad = bool(self.policy.assess(evidence, self._known).reasons), case.truth is Truth.BAD
        if escalated:
            self.escalated += 1
            self.caught += bad
        else:
            self.escaped += bad
            self.audits.at(self.settings.audit).add(audited=drawn, answer=case.truth)
        if (escalated or drawn) and not self.settings.frozen:
            self.policy.learn(evidence, case.truth)
            if bad and evidence.item_class != self.settings.hold_out:
                self._known.add(evidence.item_class)
        return escalated

    def _deepened(self, case: Case) -> Evidence:
        evidence, unasked = case.evidence, list(case.spares)
        while unasked and (spare := self.policy.spare_to_ask(evidence, unasked, self._known)):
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
