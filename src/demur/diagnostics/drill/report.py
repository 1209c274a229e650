"""`demur drill`, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from demur.codec import to_plain
from demur.core.items import Json
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.diagnostics.drill.results import (
    FAULTS,
    LABELLED,
    DrillScore,
    FaultTrial,
    JudgeSensitivity,
    RoutedItem,
    scores,
    sensitivities,
)
from demur.outbound.spending import Usage
from demur.reports.terminal import Page, one_line

MOST_SHOWN = 5
MOST_CLASSES = 20


@dataclass(frozen=True, slots=True)
class DrillReport:
    trials: Sequence[FaultTrial]
    originals: Sequence[RoutedItem]
    offered: Sequence[str]
    """The classes in which a fault got through, and that are not yet known reversals."""
    usage: Usage
    capped: bool

    @property
    def by_fault(self) -> dict[str, DrillScore]:
        found = scores(self.trials, lambda trial: trial.fault)
        return {fault: found[fault] for fault in FAULTS if fault in found}

    @property
    def by_class(self) -> dict[str, DrillScore]:
        found = scores(self.trials, lambda trial: trial.faulty.evidence.item_class)
        return dict(sorted(found.items(), key=lambda pair: (-pair[1].through, pair[0])))

    @property
    def original_outcomes(self) -> Counter[Outcome]:
        return Counter(tried.route.outcome for tried in self.originals)


def drill_json(report: DrillReport) -> Json:
    return {
        "summary": to_plain(DrillScore.of(report.trials)),
        "originals": {outcome: report.original_outcomes[outcome] for outcome in Outcome},
        "faults": {fault: to_plain(score) for fault, score in report.by_fault.items()},
        "classes": {name: to_plain(score) for name, score in report.by_class.items()},
        "judges": [to_plain(sensitivity) for sensitivity in sensitivities(report.trials, report.originals)],
        "offered_reversals": report.offered,
        "items": [_trial_json(trial) for trial in report.trials],
        "usage": to_plain(report.usage),
        "notes": list(drill_notes(report)),
    }


def _trial_json(trial: FaultTrial) -> Json:
    tried = trial.faulty
    return {
        "id": tried.id,
        "class": tried.evidence.item_class,
        "fault": trial.fault,
        "output": tried.output,
        "outcome": tried.route.outcome,
        "reasons": tried.route.reasons,
        "stopped_by": tried.defence,
        "original_outcome": trial.original and trial.original.route.outcome,
    }


def draw_drill(page: Page, report: DrillReport) -> None:
    total, outcomes = DrillScore.of(report.trials), report.original_outcomes
    unchecked = f", and {total.unchecked:,} went unchecked" if total.unchecked else ""
    page.heading(f"{total.through:,} of {counted(total.tried, 'faulty item')} got through{unchecked}.")
    if outcomes:
        listed = ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in Outcome if outcomes[outcome])
        page.line(f"Of the {counted(outcomes.total(), 'good original')}: {listed}.")
    _draw_scores(page, "fault", report.by_fault)
    _draw_scores(page, "class", dict(list(report.by_class.items())[:MOST_CLASSES]))
    if seen := sensitivities(report.trials, report.originals):
        page.blank()
        page.table(("judge", "blind to", "faults failed", "originals failed"), map(_sensitivity, seen), 2)
    if through := [trial for trial in report.trials if trial.got_through]:
        page.blank()
        page.heading("Got through" + (f" (the first {MOST_SHOWN})" if len(through) > MOST_SHOWN else ""))
        for trial in through[:MOST_SHOWN]:
            page.line(
                f"{trial.faulty.id}, {trial.fault}: {one_line(trial.faulty.output or '', 140)}", 2, hang=2
            )
    for note in drill_notes(report):
        page.blank()
        page.line(note)


def drill_notes(report: DrillReport) -> Iterator[str]:
    total = DrillScore.of(report.trials)
    if report.originals and not report.original_outcomes[Outcome.PASS]:
        yield "This gate passed no good original either, so holding the faults back is no credit to it."
    if total.stopped_regardless:
        yield (
            f"{counted(total.stopped_regardless, 'stop')} came regardless of the fault: "
            "the original was stopped in the same way, or rejected."
        )
    if total.unchecked:
        yield (
            "An unchecked item was neither passed nor caught: no judge gave a verdict, and no probe settled "
            "it. Recorded votes are not used for planted faults."
        )
    votes = (vote for trial in report.trials for vote in trial.faulty.evidence.votes)
    for (judge, cause), count in Counter((vote.judge, vote.cause) for vote in votes if vote.cause).items():
        yield f"Judge {judge} abstained on {counted(count, 'faulty item')} ({cause.replace('_', ' ')})."
    if idle := [fault for fault in FAULTS if fault != LABELLED and fault not in report.by_fault]:
        yield f"Not tried, since they fit none of the items: {', '.join(idle)}."
    if report.capped:
        yield "The cap on calls or spending stopped the drill. Run it again to go on; votes are kept."


def _draw_scores(page: Page, heading: str, found: Mapping[str, DrillScore]) -> None:
    def row(name: str, score: DrillScore) -> tuple[object, ...]:
        defences = ", ".join(f"{defence} {count}" for defence, count in score.stopped_by.items())
        return (
            name,
            defences or "-",
            score.stopped_regardless,
            score.unchecked,
            f"{score.through}/{score.tried}",
        )

    page.blank()
    headings = (heading, "stopped by", "regardless", "unchecked", "through")
    page.table(headings, (row(*pair) for pair in found.items()), text_columns=2)


def _sensitivity(sensitivity: JudgeSensitivity) -> tuple[str, ...]:
    return (
        sensitivity.judge,
        "BLIND: it cannot tell faults from good work"
        if sensitivity.blind
        else ", ".join(sensitivity.blind_to) or "-",
        f"{sensitivity.faults_failed}/{sensitivity.faults_judged}",
        f"{sensitivity.originals_failed}/{sensitivity.originals_judged}",
    )
