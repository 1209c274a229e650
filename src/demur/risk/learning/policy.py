"""Escalates the riskiest items that the budget allows, and asks spare judges about the close calls."""

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from math import erfc, exp, hypot, inf, pi, sqrt

from demur.core.evidence import Evidence
from demur.core.policies import LEARNED, Assessment, Budget, agreed
from demur.risk.learning.belief import chance_of
from demur.risk.learning.risk import Reading, RiskModel

RECENT = 300
"""An item is ranked among this many before it."""
HORIZON = 30
"""Credit above or below the reserve is spent or made up over about this many items."""
FADE = 0.99
"""The reserve is sized on about the last hundred items."""
FIRST_TRUTHS = 10
"""Until it has these, the policy under budget D is D."""
RISEN = 0.05
"""An item that it has passed before is weighed again only if its risk has risen by this much."""

CALLS_PER_ITEM = 2
MOST_CALLS_SAVED = 200
PRICE = 0.001
"""The misses that a call must be expected to catch, when calls are plentiful."""
BLUR = 0.4
"""How uncertain the bar itself is, in log odds."""


@dataclass(slots=True)
class _Seen:
    reading: Reading
    earned: float
    log_odds: float


class LearnedPolicy:
    """Each item earns credit and each escalation costs one, so the load is within budget at every moment."""

    weighs_splits = True

    def __init__(self, model: RiskModel, budget: Budget) -> None:
        self.credit = 0.0
        self._model, self._budget = model, budget
        self._recent: deque[_Seen] = deque()
        self._ranked: list[float] = []
        self._earned_lately = 0.0
        self._ranked_with = 0
        """The number of truths that the model had when the recent items were last ranked."""
        self._shortfall = 0.0
        """What the latest items over the bar would cost beyond their own earnings."""
        self._calls = 0

    def spare_to_ask(
        self, evidence: Evidence, spares: Sequence[str], known_reversals: Set[str]
    ) -> str | None:
        if not evidence.spare_votes:
            self._calls = min(self._calls + CALLS_PER_ITEM, MOST_CALLS_SAVED)
        # While it follows D, a vote can only teach, and only where a person will give the truth.
        if not self._calls or (self._follows_d and agreed(evidence)):
            return None
        reading = self._model.read(evidence)
        swing, spare = max((self._model.swing(judge, evidence, reading), judge) for judge in spares)
        log_odds = self._model.log_odds(reading, known_reversals)
        bar = log_odds if self._follows_d else self._bar(self._earns(evidence))
        scarcity = 1 + 10 * exp(-self._calls / 20)
        if _worth_of_vote(log_odds, bar, swing) < PRICE * scarcity:
            return None
        self._calls -= 1
        return spare

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        reading, earned = self._model.read(evidence), self._earns(evidence)
        wanted = self._wants(evidence, self._model.log_odds(reading, known_reversals), earned)
        estimate = self._model.estimate(reading, known_reversals)
        self.credit += earned
        self.remember(evidence, known_reversals, reading)
        return self._paid_for(estimate) if wanted else estimate

    def reassess(self, evidence: Evidence, known_reversals: Set[str], passed_at: float) -> Assessment:
        """An item that it has passed before, at the risk `passed_at`. It earns no second credit."""
        estimate = self.estimate(evidence, known_reversals)
        log_odds = self._model.log_odds(self._model.read(evidence), known_reversals)
        risen = (estimate.risk or 0) > passed_at + RISEN
        return self._paid_for(estimate) if risen and self._wants(evidence, log_odds, 0.0) else estimate

    def estimate(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        return self._model.estimate(self._model.read(evidence), known_reversals)

    def remember(self, evidence: Evidence, known_reversals: Set[str], reading: Reading | None = None) -> None:
        """Adds an item to those that the next are ranked among."""
        reading = reading or self._model.read(evidence)
        self._model.watch_spares(evidence)
        if len(self._recent) == RECENT:
            oldest = self._recent.popleft()
            self._earned_lately -= oldest.earned
            del self._ranked[bisect_left(self._ranked, oldest.log_odds)]
        seen = _Seen(reading, self._earns(evidence), self._model.log_odds(reading, known_reversals))
        self._recent.append(seen)
        self._earned_lately += seen.earned
        insort(self._ranked, seen.log_odds)
        self._count_shortfall([seen])
        if self._model.truths - self._ranked_with > min(self._ranked_with / 10, 50):
            self.rank_again(known_reversals)

    def rank_again(self, known_reversals: Set[str]) -> None:
        """By what the model knows now."""
        for seen in self._recent:
            seen.log_odds = self._model.log_odds(seen.reading, known_reversals)
        self._ranked = sorted(seen.log_odds for seen in self._recent)
        self._ranked_with, self._shortfall = self._model.truths, 0.0
        self._count_shortfall(self._recent)

    def _count_shortfall(self, items: Iterable[_Seen]) -> None:
        unaffordable = self._quantile((self._earned_lately + 1) / max(1, len(self._recent)))
        for seen in items:
            self._shortfall = FADE * self._shortfall + (seen.log_odds > unaffordable) * (1 - seen.earned)

    @property
    def _follows_d(self) -> bool:
        return self._budget == "D" and self._model.truths < FIRST_TRUTHS

    @property
    def _surplus(self) -> float:
        """Credit beyond a reserve for risky items that come in a row."""
        return self.credit - sqrt(self._shortfall)

    def _earns(self, evidence: Evidence) -> float:
        return float(not agreed(evidence)) if self._budget == "D" else self._budget

    def _bar(self, earned: float) -> float:
        """The log odds that as many recent items reached as the budget can pay for."""
        return self._quantile(
            (self._earned_lately + earned) / (len(self._recent) + 1) + self._surplus / HORIZON
        )

    def _quantile(self, share: float) -> float:
        if share >= 1 or not self._ranked:
            return -inf
        return self._ranked[min(int((1 - share) * len(self._ranked)), len(self._ranked) - 1)]

    def _wants(self, evidence: Evidence, log_odds: float, earned: float) -> bool:
        if self._follows_d:
            return not agreed(evidence)
        bar = self._bar(earned)
        # Many items may tie at the bar, and must not drain the reserve.
        return log_odds > bar or (log_odds == bar and self._surplus + earned >= 1)

    def _paid_for(self, estimate: Assessment) -> Assessment:
        if self.credit < 1 - 1e-9:
            return replace(estimate, why=f"{estimate.why} The review budget was spent.")
        self.credit -= 1
        return replace(estimate, reasons=(LEARNED,))


@dataclass(frozen=True, slots=True)
class Again:
    """For an item that the policy has met before: a rerun neither dodges a review nor pays twice."""

    policy: LearnedPolicy
    escalated: bool
    risk: float
    weighs_splits = True

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        if self.escalated:
            return replace(self.estimate(evidence, known_reversals), reasons=(LEARNED,))
        return self.policy.reassess(evidence, known_reversals, self.risk)

    def estimate(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        return self.policy.estimate(evidence, known_reversals)


def _worth_of_vote(log_odds: float, bar: float, swing: float) -> float:
    """The misses that it is expected to catch, by moving this item across the bar one way or the other."""
    if bar == -inf:
        return 0.0

    def expected_crossing(spread: float) -> float:
        gap = abs(log_odds - bar) / spread
        return spread * (exp(-(gap**2) / 2) / sqrt(2 * pi) - gap * erfc(gap / sqrt(2)) / 2)

    risk = chance_of(bar)
    return (expected_crossing(hypot(swing, BLUR)) - expected_crossing(BLUR)) * risk * (1 - risk)
