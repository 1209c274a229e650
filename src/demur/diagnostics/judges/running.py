"""`demur judges`: the judges' votes against the truth, from the ledger or from a file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from demur.agents.records import read_items
from demur.config.judges import JudgeConfig
from demur.core.entries import Decision
from demur.core.errors import InputError
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.diagnostics.judges.errors import judge_errors, shared_errors, worth
from demur.diagnostics.judges.panels import choose_panel
from demur.diagnostics.judges.report import TYPICAL_CALL, JudgesReport
from demur.diagnostics.judges.sample import Labelled, Sample
from demur.diagnostics.replay.running import PANEL
from demur.workspace import Workspace


def judges_in_ledger(workspace: Workspace) -> JudgesReport | None:
    """Each item once, by the decision that stands. None until someone has decided an item with votes."""
    decisions = [found for found in workspace.ledger.actions.decisions() if found.entry.evidence.votes]
    sample = Sample(map(_labelled, decisions))
    if not sample.judges:
        return None
    latest = max((decision.entry for decision in decisions), key=lambda entry: entry.number)
    panel = [vote.judge for vote in latest.evidence.votes]
    return _report(sample, panel, workspace, list(_selection_notes(decisions)))


def judges_in_file(path: Path, workspace: Workspace) -> JudgesReport:
    panels: Counter[tuple[str, ...]] = Counter()

    def labelled() -> Iterator[Labelled]:
        for item in read_items(path, workspace.config.fields, truths=True):
            if not item.votes or item.truth is None:
                raise InputError("judges needs each item's recorded votes and its truth", item.location)
            panels[tuple(vote.judge for vote in item.votes[:PANEL])] += 1
            yield Labelled(item.id, item.votes, item.truth)

    sample = Sample(labelled())
    if not sample.judges:
        raise InputError(f"no judge was asked about any item in {path}")
    return _report(sample, panels.most_common(1)[0][0], workspace, [])


def _report(sample: Sample, recorded: Sequence[str], workspace: Workspace, notes: list[str]) -> JudgesReport:
    """The panel is the config's if these votes are its own, and otherwise the one that was recorded."""
    judges = workspace.config.judges
    configured = [judge.name for judge in judges if not judge.spare]
    seated = configured if configured and set(configured) <= set(sample.judges) else recorded
    panel = [judge for judge in sample.judges if judge in seated]
    errors = [judge_errors(sample, judge) for judge in sample.judges]
    pairs = shared_errors(sample)
    prices = {judge.name: price for judge in judges if (price := _price(judge)) is not None}
    return JudgesReport(
        len(sample.bad),
        int(sample.bad.sum()),
        errors,
        pairs,
        panel,
        worth([member for member in errors if member.judge in panel], pairs),
        choose_panel(sample, panel, prices),
        notes,
    )


def _price(judge: JudgeConfig) -> float | None:
    """Of a thousand typical calls."""
    if judge.input_price is None and judge.output_price is None:
        return 0.0 if judge.local or judge.provider == "local" else None
    tokens_in, tokens_out = TYPICAL_CALL
    return (tokens_in * (judge.input_price or 0) + tokens_out * (judge.output_price or 0)) / 1000


def _labelled(decision: Decision) -> Labelled:
    entry = decision.entry
    votes = entry.evidence.votes + entry.evidence.spare_votes
    return Labelled(entry.id, votes, decision.truth, 1 / entry.audit_chance if entry.audit else 1.0)


def _selection_notes(decisions: Sequence[Decision]) -> Iterator[str]:
    audits = sum(decision.entry.audit for decision in decisions)
    allowance = (
        f"To allow for that, an audited pass stands for the passes that it was drawn from "
        f"({counted(audits, 'audit')} answered)."
        if audits
        else "No audit has been answered, so the misses that all judges share are mostly unseen."
    )
    yield f"Decided items are a selected sample: people mostly see what the gate escalates. {allowance}"
    rejected = sum(decision.entry.outcome is Outcome.REJECT for decision in decisions)
    yield (
        f"Rejected items are never sampled ({rejected:,} decided here). Leaving them out overstates "
        "misses and understates false alarms."
    )
    if any(decision.entry.evidence.spare_votes for decision in decisions):
        yield "Spare judges were asked only about doubtful items, so their rates are of those."
