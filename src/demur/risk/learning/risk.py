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
from demur.risk.learning.belief import Belief, Terms, blur_of, chance_of
from demur.risk.learning.features import Cause

MEMORY = 3000
REVERSAL_WEIGHT = 0.7
"""What a known reversal adds to a class's log odds, until decisions in that class say more."""
OPTIMISM = 1.5
"""A spare judge is credited with this many standard deviations over its record, so each gets tried."""
WORTH_MENTIONING = 0.15


@dataclass(frozen=True, slots=True)
class Reading:
    """An item as the model sees it."""

    item_class: str
    causes: list[Cause]
    terms: Terms
    surprise: float
    """Summed over the spare votes."""


class RiskModel:
    def __init__(self) -> None:
        self.truths = 0
        self._belief = Belief(MEMORY)
        self._classes_found_bad = Classes()
        self._spares: defaultdict[str, Belief] = defaultdict(lambda: Belief(MEMORY))
        """How each spare judge tends to vote, which takes no truth to learn."""

    def forget_truths(self) -> None:
        self.truths, self._belief, self._classes_found_bad = 0, Belief(MEMORY), Classes()

    def learn(self, evidence: Evidence, truth: Truth, weight: float = 1.0) -> None:
        self.truths += 1
        if truth is Truth.BAD:
            self._classes_found_bad.add(evidence.item_class)
        self._belief.observe(self.read(evidence).terms, truth is Truth.BAD, weight)

    def watch_spares(self, evidence: Evidence) -> None:
        for vote, foretelling, _ in self._spare_votes(evidence):
            self._spares[vote.judge].observe(foretelling, vote.verdict is Verdict.FAIL)

    def read(self, evidence: Evidence) -> Reading:
        causes, so_far = list(features.panel_causes(evidence)), 0.0
        for vote, _, surprise in self._spare_votes(evidence):
            causes.append(features.spare_cause(vote, evidence.item_class, surprise))
            so_far += surprise
        return Reading(evidence.item_class, causes, features.merged(causes), so_far)

    def log_odds(self, reading: Reading, known_reversals: Set[str]) -> float:
        return self._belief.log_odds(reading.terms) + self._reversal(reading.item_class, known_reversals)

    def swing(self, judge: str, evidence: Evidence, reading: Reading) -> float:
        """How far this judge's vote may move the log odds: little if it is foregone, or tells nothing."""
        fails = chance_of(self._spares[judge].log_odds(features.vote_terms(evidence, reading.surprise)))
        terms = features.spare_terms(judge, evidence.item_class, 1.0)
        weight = abs(self._belief.log_odds(terms)) + OPTIMISM * sqrt(self._belief.variance(terms))
        return weight * sqrt(fails * (1 - fails))

    def estimate(self, reading: Reading, known_reversals: Set[str]) -> Assessment:
        effects = [(self._belief.log_odds(cause.terms), cause.words) for cause in reading.causes]
        effects.append((self._reversal(reading.item_class, known_reversals), "its class is a known reversal"))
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
        risk = chance_of(
            self.log_odds(reading, known_reversals) / blur_of(self._belief.variance(reading.terms))
        )
        return Assessment((), risk, " ".join(filter(None, sentences)))

    def _reversal(self, item_class: str, known_reversals: Set[str]) -> float:
        """As if the class's prior had been this much higher; it fades with the prior."""
        if item_class not in known_reversals:
            return 0.0
        feature = features.of_class(item_class)
        if item_class in self._classes_found_bad and feature in self._belief:
            return 0.0  # The miss behind the reversal has been learnt, and must not count twice.
        return REVERSAL_WEIGHT * self._belief.variance([(feature, 1.0)]) / feature.spread**2

    def _spare_votes(self, evidence: Evidence) -> Iterator[tuple[Vote, Terms, float]]:
        """Each with what foretold it and its surprise, so that judges who echo each other count once."""
        so_far = 0.0
        for vote in evidence.spare_votes:
            if vote.verdict is not Verdict.ABSTAIN:
                foretelling = features.vote_terms(evidence, so_far)
                expected = chance_of(self._spares[vote.judge].log_odds(foretelling))
                surprise = (vote.verdict is Verdict.FAIL) - expected
                yield vote, foretelling, surprise
                so_far += surprise
