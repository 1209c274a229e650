"""Escalates the riskiest items that the budget allows, and asks spare judges about the close calls."""

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from math import erfc, exp, hypot, inf, pi, sqrt

from demur.core.evidence import Evidence
from demur.core.policies import Assessment, Budget, agreed
from demur.core.reasons import Reason
from demur.risk.learning.model import FeatureSet, RiskModel
from demur.risk.learning.regression import logistic

RECENT = 300
"""An item is ranked among this many before it."""
HORIZON = 30
"""Credit above or below the reserve is spent or made up over about this many items."""
FADE = 0.99
"""The reserve is sized on about the last hundred items."""
FIRST_TRUTHS = 10
"""Under budget D, the policy is D until it has this many truths."""
RISEN = 0.05
"""An item that has passed before is weighed again only if its risk has risen by this much."""

CALLS_PER_ITEM = 2
MOST_CALLS_SAVED = 200
PRICE = 0.001
"""The misses that a call must be expected to catch, when calls are plentiful."""
THRESHOLD_SPREAD = 0.4
"""How uncertain the threshold itself is, in log odds."""


@dataclass(slots=True)
class _RankedItem:
    feature_set: FeatureSet
    earned: float
    log_odds: float


class LearnedPolicy:
    """Each item earns credit and each escalation costs one, so the load is within budget at every moment."""

    weighs_splits = True

    def __init__(self, model: RiskModel, budget: Budget) -> None:
        self.credit = 0.0
        self._model, self._budget = model, budget
        self._recent: deque[_RankedItem] = deque()
        self._ranked: list[float] = []
        self._earned_lately = 0.0
        self._ranked_with = 0
        """The number of truths that the model had when the recent items were last ranked."""
        self._shortfall = 0.0
        """What the latest items over the threshold would cost beyond their own earnings."""
        self._calls = 0

    def spare_to_ask(
        self, evidence: Evidence, spares: Sequence[str], known_reversals: Set[str]
    ) -> str | None:
        if not evidence.spare_votes:
            self._calls = min(self._calls + CALLS_PER_ITEM, MOST_CALLS_SAVED)
        # While it follows D, a vote can only teach, and only where a person will give the truth.
        if not self._calls or (self._follows_d and agreed(evidence)):
            return None
        feature_set = self._model.read(evidence)
        swing, spare = max((self._model.swing(judge, evidence, feature_set), judge) for judge in spares)
        log_odds = self._model.log_odds(feature_set, known_reversals)
        threshold = log_odds if self._follows_d else self._threshold(self._earns(evidence))
        scarcity = 1 + 10 * exp(-self._calls / 20)
        if _value_of_information(log_odds, threshold, swing) < PRICE * scarcity:
            return None
        self._calls -= 1
        return spare

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        feature_set, earned = self._model.read(evidence), self._earns(evidence)
        wanted = self._wants(evidence, self._model.log_odds(feature_set, known_reversals), earned)
        estimate = self._model.estimate(feature_set, known_reversals)
        self.credit += earned
        self.remember(evidence, known_reversals, feature_set)
        return self._paid_for(estimate) if wanted else estimate

    def reassess(self, evidence: Evidence, known_reversals: Set[str], passed_at: float) -> Assessment:
        """Weighs an item that passed before, at the risk `passed_at`. The item earns no second credit."""
        estimate = self.estimate(evidence, known_reversals)
        log_odds = self._model.log_odds(self._model.read(evidence), known_reversals)
        risen = (estimate.risk or 0) > passed_at + RISEN
        return self._paid_for(estimate) if risen and self._wants(evidence, log_odds, 0.0) else estimate

    def estimate(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        return self._model.estimate(self._model.read(evidence), known_reversals)

    def remember(
        self, evidence: Evidence, known_reversals: Set[str], feature_set: FeatureSet | None = None
    ) -> None:
        """Adds an item to those that the next are ranked among."""
        feature_set = feature_set or self._model.read(evidence)
        self._model.watch_spares(evidence)
        if len(self._recent) == RECENT:
            oldest = self._recent.popleft()
            self._earned_lately -= oldest.earned
            del self._ranked[bisect_left(self._ranked, oldest.log_odds)]
        seen = _RankedItem(
            feature_set, self._earns(evidence), self._model.log_odds(feature_set, known_reversals)
        )
        self._recent.append(seen)
        self._earned_lately += seen.earned
        insort(self._ranked, seen.log_odds)
        self._count_shortfall([seen])
        if self._model.truths - self._ranked_with > min(self._ranked_with / 10, 50):
            self.rank_again(known_reversals)

    def rank_again(self, known_reversals: Set[str]) -> None:
        """Ranks the recent items by what the model knows now."""
        for seen in self._recent:
            seen.log_odds = self._model.log_odds(seen.feature_set, known_reversals)
        self._ranked = sorted(seen.log_odds for seen in self._recent)
        self._ranked_with, self._shortfall = self._model.truths, 0.0
        self._count_shortfall(self._recent)

    def _count_shortfall(self, items: Iterable[_RankedItem]) -> None:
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

    def _threshold(self, earned: float) -> float:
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
        threshold = self._threshold(earned)
        # Many items may tie at the threshold, and must not drain the reserve.
        return log_odds > threshold or (log_odds == threshold and self._surplus + earned >= 1)

    def _paid_for(self, estimate: Assessment) -> Assessment:
        if self.credit < 1 - 1e-9:
            return replace(estimate, why=f"{estimate.why} The review budget was spent.")
        self.credit -= 1
        return replace(estimate, reasons=(Reason.LEARNED,))


@dataclass(frozen=True, slots=True)
class RerunPolicy:
    """The learned policy on an item that it has met before. A rerun neither dodges review nor pays twice."""

    policy: LearnedPolicy
    escalated: bool
    risk: float
    weighs_splits = True

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        if self.escalated:
            return replace(self.estimate(evidence, known_reversals), reasons=(Reason.LEARNED,))
        return self.policy.reassess(evidence, known_reversals, self.risk)

    def estimate(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        return self.policy.estimate(evidence, known_reversals)


def _value_of_information(log_odds: float, threshold: float, swing: float) -> float:
    """The misses that a vote is expected to catch, by moving this item across the threshold."""
    if threshold == -inf:
        return 0.0

    def expected_crossing(spread: float) -> float:
        gap = abs(log_odds - threshold) / spread
        return spread * (exp(-(gap**2) / 2) / sqrt(2 * pi) - gap * erfc(gap / sqrt(2)) / 2)

    risk = logistic(threshold)
    return (
        (expected_crossing(hypot(swing, THRESHOLD_SPREAD)) - expected_crossing(THRESHOLD_SPREAD))
        * risk
        * (1 - risk)
    )
