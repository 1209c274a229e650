"""The chance that an item is bad, learnt from people's decisions.

The model is of the truth given the evidence. Escalation, deepening and the audit all choose by that
same evidence or by a coin, so their choices do not bias it, and the audit reaches what it never escalates.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from math import sqrt

from demur.core.evidence import Evidence, Truth, Verdict, Vote
from demur.core.policies import Assessment
from demur.core.reversals import Classes
from demur.core.runs import counted
from demur.risk.learning import features
from demur.risk.learning.features import RiskFactor
from demur.risk.learning.regression import BayesianLogistic, Terms, logistic, moderation

MEMORY = 3000
REVERSAL_WEIGHT = 0.7
"""What a known reversal adds to a class's log odds, until decisions in that class say more."""
OPTIMISM = 1.5
"""A spare judge is credited with this many standard deviations over its record, so each gets tried."""
WORTH_MENTIONING = 0.15


@dataclass(frozen=True, slots=True)
class FeatureSet:
    """An item as the model sees it."""

    item_class: str
    factors: list[RiskFactor]
    terms: Terms
    residual: float
    """The sum of the spare votes' residuals."""


class RiskModel:
    """Estimates the chance that an item is bad, and says what raised and lowered it."""

    def __init__(self) -> None:
        self.truths = 0
        self._regression = BayesianLogistic(MEMORY)
        self._classes_found_bad = Classes()
        self._spares: defaultdict[str, BayesianLogistic] = defaultdict(lambda: BayesianLogistic(MEMORY))
        """How each spare judge tends to vote, which takes no truth to learn."""

    def forget_truths(self) -> None:
        self.truths, self._regression, self._classes_found_bad = 0, BayesianLogistic(MEMORY), Classes()

    def learn(self, evidence: Evidence, truth: Truth, weight: float = 1.0) -> None:
        self.truths += 1
        if truth is Truth.BAD:
            self._classes_found_bad.add(evidence.item_class)
        self._regression.observe(self.read(evidence).terms, truth is Truth.BAD, weight)

    def watch_spares(self, evidence: Evidence) -> None:
        for vote, predictors, _ in self._spare_votes(evidence):
            self._spares[vote.judge].observe(predictors, vote.verdict is Verdict.FAIL)

    def read(self, evidence: Evidence) -> FeatureSet:
        factors, so_far = list(features.panel_factors(evidence)), 0.0
        for vote, _, residual in self._spare_votes(evidence):
            factors.append(features.spare_factor(vote, evidence.item_class, residual))
            so_far += residual
        return FeatureSet(evidence.item_class, factors, features.merged(factors), so_far)

    def log_odds(self, feature_set: FeatureSet, known_reversals: Set[str]) -> float:
        return self._regression.log_odds(feature_set.terms) + self._reversal(
            feature_set.item_class, known_reversals
        )

    def swing(self, judge: str, evidence: Evidence, feature_set: FeatureSet) -> float:
        """How far this judge's vote may move the log odds: little if it is foregone, or tells nothing."""
        fails = logistic(self._spares[judge].log_odds(features.vote_terms(evidence, feature_set.residual)))
        terms = features.spare_terms(judge, evidence.item_class, 1.0)
        weight = abs(self._regression.log_odds(terms)) + OPTIMISM * sqrt(self._regression.variance(terms))
        return weight * sqrt(fails * (1 - fails))

    def estimate(self, feature_set: FeatureSet, known_reversals: Set[str]) -> Assessment:
        effects = [(self._regression.log_odds(factor.terms), factor.words) for factor in feature_set.factors]
        effects.append(
            (self._reversal(feature_set.item_class, known_reversals), "its class is a known reversal")
        )
        effects.sort(key=lambda effect: -abs(effect[0]))
        raising = "; ".join([words for effect, words in effects if effect > WORTH_MENTIONING][:3])
        lowering = "; ".join([words for effect, words in effects if effect < -WORTH_MENTIONING][:3])
        sentences = (
            raising and f"What raises it: {raising}.",
            lowering and f"What lowers it: {lowering}.",
            f"It rests on {counted(self.truths, 'decision')}."
            if self.truths
            else "It rests on no decision yet.",
        )
        risk = logistic(
            self.log_odds(feature_set, known_reversals)
            / moderation(self._regression.variance(feature_set.terms))
        )
        return Assessment((), risk, " ".join(filter(None, sentences)))

    def _reversal(self, item_class: str, known_reversals: Set[str]) -> float:
        """A known reversal acts as if the class's prior were this much higher, and fades with it."""
        if item_class not in known_reversals:
            return 0.0
        feature = features.of_class(item_class)
        if item_class in self._classes_found_bad and feature in self._regression:
            return 0.0  # The miss behind the reversal has been learnt, and must not count twice.
        return REVERSAL_WEIGHT * self._regression.variance([(feature, 1.0)]) / feature.spread**2

    def _spare_votes(self, evidence: Evidence) -> Iterator[tuple[Vote, Terms, float]]:
        """Each spare vote with its predictors and residual, by which judges who echo count once."""
        so_far = 0.0
        for vote in evidence.spare_votes:
            if vote.verdict is not Verdict.ABSTAIN:
                predictors = features.vote_terms(evidence, so_far)
                expected = logistic(self._spares[vote.judge].log_odds(predictors))
                residual = (vote.verdict is Verdict.FAIL) - expected
                yield vote, predictors, residual
                so_far += residual
