"""Scores a candidate model against a baseline. Rates are exact fractions, so a boundary is a boundary."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from demur.core.rates import wilson
from demur.crossmodel.grounding import BlindReference, CrossVerdict

REPEATS = 3
TOLERANCE = Fraction(5, 100)
LEAST_RECALL = Fraction(80, 100)
MOST_SLOWDOWN = 2


class ReferenceLabel(StrEnum):
    EASY = "easy"
    HARD = "hard"
    INVENTED = "invented"


@dataclass(frozen=True, slots=True)
class LabelledReference:
    id: str
    label: ReferenceLabel
    cited: BlindReference


@dataclass(frozen=True, slots=True)
class ProbeSet:
    version: str
    sha256: str
    works: tuple[LabelledReference, ...]


@dataclass(frozen=True, slots=True)
class BakeoffTrial:
    """One call about one work."""

    work: str
    label: ReferenceLabel
    repeat: int
    verdict: CrossVerdict
    misfire: bool
    """The response had a shape that the guards were not written for."""
    seconds: float


@dataclass(frozen=True, slots=True)
class Estimate:
    """A rate comes with its 95% interval. A count has none."""

    value: float
    low: float | None = None
    high: float | None = None
    hits: int | None = None
    of: int | None = None

    @property
    def exact(self) -> Fraction:
        return Fraction(self.hits or 0, self.of) if self.of else Fraction(self.value)


@dataclass(frozen=True, slots=True)
class BakeoffMeasure:
    name: str
    rule: str
    baseline: Estimate
    candidate: Estimate
    passed: bool
    worse: bool
    superior: bool
    """Better, and the two intervals do not meet."""


def compare(
    baseline: Sequence[BakeoffTrial], candidate: Sequence[BakeoffTrial]
) -> tuple[BakeoffMeasure, ...]:
    def measure(
        name: str, rule: str, old: Estimate, new: Estimate, passed: bool, *, rising: bool
    ) -> BakeoffMeasure:
        should_trail, should_lead = (old, new) if rising else (new, old)
        apart = should_lead.low is not None and should_lead.low > (should_trail.high or math.inf)
        return BakeoffMeasure(name, rule, old, new, passed, should_lead.exact < should_trail.exact, apart)

    old, new = _Scores.of(baseline), _Scores.of(candidate)
    return (
        measure(
            "grounded_completion",
            "at least the baseline less 5 points",
            old.completion,
            new.completion,
            new.completion.exact >= old.completion.exact - TOLERANCE,
            rising=True,
        ),
        measure(
            "mismatch_recall",
            "at least the baseline less 5 points, and at least 80%",
            old.recall,
            new.recall,
            new.recall.exact >= max(old.recall.exact - TOLERANCE, LEAST_RECALL),
            rising=True,
        ),
        measure(
            "false_disagreement",
            "at most the baseline plus 5 points",
            old.false_disagreement,
            new.false_disagreement,
            new.false_disagreement.exact <= old.false_disagreement.exact + TOLERANCE,
            rising=False,
        ),
        measure("guard_misfires", "none", old.misfires, new.misfires, not new.misfires.value, rising=False),
        measure(
            "p95_latency",
            "at most twice the baseline",
            old.latency,
            new.latency,
            new.latency.value <= MOST_SLOWDOWN * old.latency.value,
            rising=False,
        ),
    )


def superiority(measures: Sequence[BakeoffMeasure]) -> tuple[str, ...]:
    """Gives the measures on which the candidate is superior, provided that it is worse on none."""
    if any(measure.worse for measure in measures):
        return ()
    return tuple(measure.name for measure in measures if measure.superior)


def majority(verdicts: Sequence[CrossVerdict]) -> CrossVerdict | None:
    """Gives the verdict of most calls, or None for a 1-1-1 split."""
    verdict, count = Counter(verdicts).most_common(1)[0]
    return verdict if 2 * count > len(verdicts) else None


@dataclass(frozen=True, slots=True)
class _Scores:
    completion: Estimate
    recall: Estimate
    false_disagreement: Estimate
    misfires: Estimate
    latency: Estimate

    @classmethod
    def of(cls, trials: Sequence[BakeoffTrial]) -> "_Scores":
        """A split counts against the model: as a miss if the work is invented, as an alarm if it is real."""
        invented = _majorities([trial for trial in trials if trial.label is ReferenceLabel.INVENTED])
        real = _majorities([trial for trial in trials if trial.label is not ReferenceLabel.INVENTED])
        return cls(
            _rate([trial.verdict.counts for trial in trials]),
            _rate([verdict is not None and verdict.rejects for verdict in invented]),
            _rate([verdict is None or verdict.rejects for verdict in real]),
            Estimate(sum(trial.misfire for trial in trials)),
            _p95([trial.seconds for trial in trials]),
        )


def _majorities(trials: Sequence[BakeoffTrial]) -> list[CrossVerdict | None]:
    by_work = defaultdict(list)
    for trial in trials:
        by_work[trial.work].append(trial.verdict)
    return [majority(verdicts) for verdicts in by_work.values()]


def _rate(outcomes: Sequence[bool]) -> Estimate:
    hits, count = sum(outcomes), len(outcomes)
    return Estimate(hits / count, *wilson(hits / count, count), hits, count)


def _p95(seconds: Sequence[float]) -> Estimate:
    """Takes the nearest rank, between the order statistics 1.96 binomial standard deviations away."""
    ordered, count = sorted(seconds), len(seconds)
    rank, reach = math.ceil(Fraction(95, 100) * count), math.ceil(1.96 * math.sqrt(count * 0.95 * 0.05))
    low, high = max(1, rank - reach), min(count, rank + reach)
    return Estimate(ordered[rank - 1], ordered[low - 1], ordered[high - 1])
