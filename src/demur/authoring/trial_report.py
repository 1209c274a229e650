"""The report of `demur rules test`."""

from collections.abc import Iterator
from dataclasses import asdict

from demur.authoring.trials import RuleRecord, RuleTrial
from demur.core.evidence import Truth
from demur.core.items import Json
from demur.core.rates import Rate
from demur.core.runs import counted
from demur.reports.terminal import Page


def trial_json(trial: RuleTrial) -> Json:
    return {
        "runs": {truth.value: trial.runs[truth] for truth in Truth},
        "rules": [record_json(trial, record) for record in trial.rules],
        "together": record_json(trial, trial.together),
        "never_applied": [record.name for record in trial.rules if not record.applied],
        "notes": list(_notes(trial)),
    }


def record_json(trial: RuleTrial, record: RuleRecord) -> Json:
    caught, flagged = trial.share(record, Truth.BAD), trial.share(record, Truth.GOOD)
    return {
        "name": record.name,
        "criterion": record.criterion,
        "applied": record.applied,
        "bad_caught": caught and asdict(caught),
        "good_flagged": flagged and asdict(flagged),
        "good_rejected": record.rejected[Truth.GOOD],
        "undecided": record.undecided,
        "examples": [example._asdict() for example in record.examples],
    }


def draw_trial(page: Page, trial: RuleTrial) -> None:
    page.heading(f"Tried on {trial.runs[Truth.BAD]:,} bad and {trial.runs[Truth.GOOD]:,} good runs")
    applied = [record for record in trial.rules if record.applied]
    if applied:
        rows = (
            (
                record.name,
                record.applied,
                *(_cell(trial.share(record, truth)) for truth in (Truth.BAD, Truth.GOOD)),
                record.rejected[Truth.GOOD],
            )
            for record in (*applied, *([trial.together] if applied[1:] else []))
        )
        page.table(("Rule", "Applied", "Bad caught", "Good flagged", "Good rejected"), rows)
        page.line("In brackets: the 95% interval of the share.", style="dim")
    for record in applied:
        if record.examples:
            page.blank()
            page.heading(record.name)
        # A good run that was flagged says most about what to mend.
        for run, truth, message in sorted(record.examples, key=lambda each: each.truth is Truth.BAD):
            page.line(f"{truth} {run}: {message}", indent=2, hang=2)
    if never := [record.name for record in trial.rules if not record.applied]:
        page.blank()
        page.line(f"Never applied, and so untested: {', '.join(never)}.")
    for note in _notes(trial):
        page.blank()
        page.line(note)


def in_words(trial: RuleTrial, record: RuleRecord) -> str:
    if not record.applied:
        return "It applied to none of the decided runs, so it is untested."
    bad, good = (_fraction(trial.share(record, truth)) for truth in (Truth.BAD, Truth.GOOD))
    undecided = f" On {record.undecided:,} of these its expression had no value." if record.undecided else ""
    return f"Bad runs caught: {bad}. Good runs flagged: {good}.{undecided}"


def _cell(share: Rate | None) -> str:
    return f"{share.hits:,} ({100 * share.low:.0f}–{share.high:.0%})" if share else "–"


def _fraction(share: Rate | None) -> str:
    if share is None:
        return "none to try"
    return f"{share.hits:,} of {share.count:,} (95% interval {share.low:.0%} to {share.high:.0%})"


def _notes(trial: RuleTrial) -> Iterator[str]:
    yield from trial.idle_notes
    for record in trial.rules:
        if record.undecided:
            yield (
                f"The rule {record.name!r} flagged {counted(record.undecided, 'run')} only because its "
                "expression had no value there. Check the names of its fields."
            )
    if trial.unlabelled:
        yield f"Left out for lack of a truth: {counted(trial.unlabelled, 'run')}."
    if trial.without_transcript:
        yield f"Left out for lack of a transcript: {counted(trial.without_transcript, 'item')}."
    if trial.partly_read:
        yield (
            f"Parts of {counted(trial.partly_read, 'run')} were not understood, so the rules may have missed "
            "calls there. `demur check` shows which parts."
        )
    if trial.runs.total() and not trial.runs[Truth.GOOD]:
        yield "No run here is good, so false alarms were not measured."
