"""What the gate made of the faults, set against what it made of the originals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from demur.core.evidence import Evidence, Verdict
from demur.core.reasons import Reason
from demur.core.routing import Outcome, Route
from demur.diagnostics.drill.faults import PlantedFault

LABELLED = "labelled-bad"
"""The user's own bad items have this in place of a fault's name."""
FAULTS = (*(fault.value for fault in PlantedFault), LABELLED)
BLIND_MARGIN = 0.1
"""A judge is blind if its share of faults failed is no more than this above its share of originals failed."""


class Defence(StrEnum):
    PROBE = "probe"
    ADVISER = "adviser"
    PANEL = "panel"
    DIVERGENCE = "divergence"
    RECURRENCE = "recurrence"
    RISK = "risk"


_BY_REASON = {
    Reason.REFUTED: Defence.PROBE,
    Reason.SUSPECTED: Defence.PROBE,
    Reason.OBJECTION: Defence.ADVISER,
    Reason.PANEL_FAILED: Defence.PANEL,
    Reason.CONFLICT: Defence.PANEL,
    Reason.PARTS: Defence.PANEL,
    Reason.DIVERGENCE: Defence.DIVERGENCE,
    Reason.KNOWN_REVERSAL: Defence.RECURRENCE,
    Reason.AGREED_IN_KNOWN_REVERSAL: Defence.RECURRENCE,
}


@dataclass(frozen=True, slots=True)
class RoutedItem:
    id: str
    output: str | None
    evidence: Evidence
    route: Route

    @property
    def defence(self) -> Defence | None:
        stopped = self.route.outcome in (Outcome.REJECT, Outcome.REVIEW)
        return _BY_REASON.get(self.route.reasons[0], Defence.RISK) if stopped else None


@dataclass(frozen=True, slots=True)
class FaultTrial:
    fault: str
    faulty: RoutedItem
    original: RoutedItem | None

    @property
    def got_through(self) -> bool:
        return self.faulty.route.outcome is Outcome.PASS

    @property
    def stopped_regardless(self) -> bool:
        """Whether its original fared no better, so the stop does not show that the fault was seen."""
        if not self.original or not self.faulty.defence:
            return False
        return self.original.defence is self.faulty.defence or self.original.route.outcome is Outcome.REJECT


@dataclass(frozen=True, slots=True)
class DrillScore:
    tried: int
    through: int
    unchecked: int
    stopped_by: dict[Defence, int]
    stopped_regardless: int

    @classmethod
    def of(cls, trials: Sequence[FaultTrial]) -> "DrillScore":
        defences = Counter(trial.faulty.defence for trial in trials)
        return cls(
            len(trials),
            sum(trial.got_through for trial in trials),
            sum(trial.faulty.route.outcome is Outcome.UNCHECKED for trial in trials),
            {defence: defences[defence] for defence in Defence if defences[defence]},
            sum(trial.stopped_regardless for trial in trials),
        )


def scores(trials: Iterable[FaultTrial], by: Callable[[FaultTrial], str]) -> dict[str, DrillScore]:
    grouped = defaultdict(list)
    for trial in trials:
        grouped[by(trial)].append(trial)
    return {name: DrillScore.of(group) for name, group in grouped.items()}


@dataclass(frozen=True, slots=True)
class JudgeSensitivity:
    """One judge's verdicts. Abstentions are left out, and so is what a probe refuted first."""

    judge: str
    faults_judged: int
    faults_failed: int
    originals_judged: int
    originals_failed: int
    blind: bool
    blind_to: list[str]


def sensitivities(trials: Sequence[FaultTrial], originals: Sequence[RoutedItem]) -> list[JudgeSensitivity]:
    failed: defaultdict[str, defaultdict[str | None, list[bool]]] = defaultdict(lambda: defaultdict(list))
    every = [(trial.fault, trial.faulty) for trial in trials] + [(None, tried) for tried in originals]
    for fault, tried in every:
        for vote in tried.evidence.votes + tried.evidence.spare_votes:
            if vote.verdict is not Verdict.ABSTAIN:
                failed[vote.judge][fault].append(vote.verdict is Verdict.FAIL)
    return [_sensitivity(judge, verdicts) for judge, verdicts in failed.items() if verdicts.keys() - {None}]


def _sensitivity(judge: str, failed: defaultdict[str | None, list[bool]]) -> JudgeSensitivity:
    originals, faults = failed[None], [verdict for fault in FAULTS for verdict in failed[fault]]
    usual = sum(originals) / len(originals) if originals else 0

    def unseen(verdicts: Sequence[bool]) -> bool:
        return bool(verdicts) and sum(verdicts) / len(verdicts) - usual <= BLIND_MARGIN

    blind_to = [fault for fault in FAULTS if unseen(failed[fault])]
    return JudgeSensitivity(
        judge, len(faults), sum(faults), len(originals), sum(originals), unseen(faults), blind_to
    )
