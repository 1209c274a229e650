"""Each judge's errors, and the errors that judges share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from statistics import fmean

from demur.core.evidence import Verdict
from demur.core.rates import Rate, chance_of_overlap
from demur.diagnostics.judges.sample import Mask, VoteSample

SIGNIFICANCE = 0.05
"""The level of the tests of all pairs together."""


@dataclass(frozen=True, slots=True)
class JudgeErrors:
    """An abstention is neither a miss nor a false alarm. A rate is None where there was nothing to count."""

    judge: str
    misses: Rate | None
    """The share of bad items that the judge passed."""
    false_alarms: Rate | None
    """The share of good items that the judge failed."""
    abstentions: Rate | None


@dataclass(frozen=True, slots=True)
class ErrorOverlap:
    """Two judges' errors of one kind, on the items that both answered."""

    items: int
    both: float
    """The share on which both erred."""
    by_chance: float
    """What that share would be if they erred independently."""
    correlation: float
    beyond_chance: bool


@dataclass(frozen=True, slots=True)
class JudgePair:
    judges: tuple[str, str]
    misses: ErrorOverlap | None
    false_alarms: ErrorOverlap | None

    @property
    def errs_together(self) -> bool:
        return any(overlap and overlap.beyond_chance for overlap in (self.misses, self.false_alarms))


def judge_errors(sample: VoteSample, judge: str) -> JudgeErrors:
    answered = sample.answered(judge)
    return JudgeErrors(
        judge,
        sample.rate(sample.said(judge, Verdict.PASS), answered & sample.bad),
        sample.rate(sample.said(judge, Verdict.FAIL), answered & ~sample.bad),
        sample.rate(~answered, sample.asked(judge)),
    )


def shared_errors(sample: VoteSample) -> list[JudgePair]:
    """The pairs that answered on the same items, those that share most misses first."""
    met = {
        (one, other): among
        for one, other in combinations(sample.judges, 2)
        if (among := sample.answered(one) & sample.answered(other)).any()
    }

    def overlap(judges: tuple[str, str], error: Verdict, among: Mask) -> ErrorOverlap | None:
        one, other = (sample.said(judge, error) for judge in judges)
        return _overlap(sample, one, other, among, SIGNIFICANCE / (2 * len(met))) if among.any() else None

    pairs = [
        JudgePair(
            judges,
            overlap(judges, Verdict.PASS, among & sample.bad),
            overlap(judges, Verdict.FAIL, among & ~sample.bad),
        )
        for judges, among in met.items()
    ]
    return sorted(pairs, key=lambda pair: -pair.misses.correlation if pair.misses else 1)


def worth(panel: Sequence[JudgeErrors], pairs: Sequence[JudgePair]) -> float | None:
    """Kish's effective number of judges, by their misses. One that catches nothing counts for nothing."""
    if not any(member.misses for member in panel):
        return None
    useful = {member.judge for member in panel if member.misses and member.misses.value < 1}
    if len(useful) < 2:
        return float(len(useful))
    alike = [pair.misses.correlation for pair in pairs if pair.misses and useful.issuperset(pair.judges)]
    return len(useful) / (1 + (len(useful) - 1) * max(0.0, fmean(alike))) if alike else None


def _overlap(sample: VoteSample, one: Mask, other: Mask, among: Mask, significance: float) -> ErrorOverlap:
    first, second, both = (sample.share(errors, among) for errors in (one, other, one & other))
    spread = sqrt(first * (1 - first) * second * (1 - second))
    # The table is shrunk to the sample's effective size.
    size = sample.effective_size(one & other, among)
    chance = chance_of_overlap(*(round(share * size) for share in (both, first, second, 1)))
    correlation = (both - first * second) / spread if spread else 0.0
    return ErrorOverlap(int(among.sum()), both, first * second, correlation, chance < significance)
