"""`demur judges`: the judges' votes against the truth, from the ledger or from a file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from demur.agents.records import read_items
from demur.config.judges import JudgeConfig
from demur.core.entries import Decision
from demur.core.errors import InputError
from demur.core.evidence import Truth
from demur.core.queue import WAITING, State
from demur.core.reasons import Reason
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.diagnostics.judges.errors import judge_errors, shared_errors, worth
from demur.diagnostics.judges.panels import choose_panel
from demur.diagnostics.judges.report import TYPICAL_CALL, JudgesReport
from demur.diagnostics.judges.sample import LabelledVotes, VoteSample
from demur.diagnostics.replay.running import PANEL
from demur.diagnostics.shortfall import Shortfall
from demur.ledger import Ledger
from demur.ledger.history import History
from demur.ledger.overview import Counts
from demur.workspace import Workspace

FEWEST_BAD = 20
FEWEST_AUDITS = 20
LEAST_SHARE_DECIDED = 0.8
"""The queue gives the widest splits first, so its head makes judges look too independent."""
RECENT_ITEMS = 1000


@dataclass(frozen=True, slots=True)
class _Response:
    """How many items of one part of the queue people were asked about, and how many they have decided."""

    asked: int
    decided: int

    @classmethod
    def of(cls, tickets: Counter[tuple[bool, State]], *, audit: bool) -> "_Response":
        decided = tickets[audit, State.DECIDED]
        return cls(decided + sum(tickets[audit, state] for state in WAITING), decided)

    @property
    def weight(self) -> float:
        return self.asked / self.decided if self.decided else 1.0


def judges_in_ledger(workspace: Workspace) -> JudgesReport | None:
    """Counts each item once, by the decision that stands. Gives None until one with votes is decided."""
    ledger = workspace.ledger
    decisions = [found for found in ledger.actions.decisions() if found.entry.evidence.votes]
    tickets = Counts(ledger.database).judged_tickets()
    audits, escalated = _Response.of(tickets, audit=True), _Response.of(tickets, audit=False)
    labelled = [_labelled(decision, audits, escalated) for decision in decisions]
    sample = VoteSample(labelled)
    if not sample.judges:
        return None
    latest = max((decision.entry for decision in decisions), key=lambda entry: entry.number)
    return _report(
        sample,
        [vote.judge for vote in latest.evidence.votes],
        workspace,
        notes=list(_selection_notes(decisions, escalated)),
        too_little=_selection_shortfalls(audits, escalated, workspace.config.routing.audit),
        with_rejections=VoteSample([*labelled, *_rejections(ledger, decisions, float(sample.weights.sum()))]),
    )


def judges_in_file(path: Path, workspace: Workspace) -> JudgesReport:
    panels: Counter[tuple[str, ...]] = Counter()

    def labelled() -> Iterator[LabelledVotes]:
        for item in read_items(path, workspace.config.fields, truths=True):
            if not item.votes or item.truth is None:
                raise InputError("judges needs each item's recorded votes and its truth", item.location)
            panels[tuple(vote.judge for vote in item.votes[:PANEL])] += 1
            yield LabelledVotes(item.id, item.votes, item.truth)

    sample = VoteSample(labelled())
    if not sample.judges:
        raise InputError(f"no judge was asked about any item in {path}")
    return _report(
        sample, panels.most_common(1)[0][0], workspace, notes=[], with_rejections=sample, too_little={}
    )


def _report(
    sample: VoteSample,
    recorded: Sequence[str],
    workspace: Workspace,
    *,
    notes: list[str],
    with_rejections: VoteSample,
    too_little: dict[str, Shortfall],
) -> JudgesReport:
    """The panel is the config's if these votes are its own, and otherwise the one that was recorded."""
    judges = workspace.config.judges
    configured = [judge.name for judge in judges if not judge.spare]
    seated = configured if configured and set(configured) <= set(sample.judges) else recorded
    panel = [judge for judge in sample.judges if judge in seated]
    prices = {judge.name: price for judge in judges if (price := _price(judge)) is not None}
    bad = int(sample.bad.sum())
    if bad < FEWEST_BAD:
        too_few = Shortfall(bad, FEWEST_BAD, "bad items with votes", "Decide or label more items.")
        too_little = {"worth": too_few} | too_little
    members = [judge_errors(with_rejections, judge) for judge in panel]
    return JudgesReport(
        items=len(sample.bad),
        bad=bad,
        judges=[judge_errors(sample, judge) for judge in sample.judges],
        pairs=shared_errors(sample),
        panel=panel,
        worth=None if "worth" in too_little else worth(members, shared_errors(with_rejections)),
        choice=choose_panel(sample, panel, prices),
        notes=notes,
        too_little=too_little,
    )


def _price(judge: JudgeConfig) -> float | None:
    """The price of a thousand typical calls."""
    if judge.input_price is None and judge.output_price is None:
        return 0.0 if judge.local or judge.provider == "local" else None
    tokens_in, tokens_out = TYPICAL_CALL
    return (tokens_in * (judge.input_price or 0) + tokens_out * (judge.output_price or 0)) / 1000


def _labelled(decision: Decision, audits: _Response, escalated: _Response) -> LabelledVotes:
    """A decision also stands for the items like it that nobody was asked about, or has got to."""
    entry, weight = decision.entry, 1.0
    if entry.audit:
        weight = audits.weight / entry.audit_chance
    elif entry.outcome is Outcome.REVIEW:
        weight = escalated.weight
    return LabelledVotes(entry.id, entry.evidence.votes + entry.evidence.spare_votes, decision.truth, weight)


def _rejections(ledger: Ledger, decisions: Sequence[Decision], weight: float) -> list[LabelledVotes]:
    """The recent items that all judges failed, taken as bad, in their proportion to a sample of `weight`.

    Nobody reviews them, yet they are where the judges agree most.
    """
    decided = {decision.entry.item_key for decision in decisions}
    recent = [entry for entry in History(ledger.database).newcomers(RECENT_ITEMS) if entry.evidence.votes]
    failed = [
        entry
        for entry in recent
        if Reason.PANEL_FAILED in entry.route.reasons and entry.item_key not in decided
    ]
    each = weight / max(1, len(recent) - len(failed))
    return [LabelledVotes(entry.id, entry.evidence.votes, Truth.BAD, each) for entry in failed]


def _selection_shortfalls(audits: _Response, escalated: _Response, audit: float) -> dict[str, Shortfall]:
    found = {}
    if escalated.decided < (needed := ceil(LEAST_SHARE_DECIDED * escalated.asked)):
        step = "Work the queue: its first items are those that most judges failed."
        found["rates"] = found["worth"] = Shortfall(
            escalated.decided, needed, "decisions on escalated items", step
        )
    if audits.decided < FEWEST_AUDITS:
        remedy = "Check more items" if audit else "Set audit above 0"
        step = "Work the queue" if audits.asked > audits.decided else remedy
        step += ": only audits show the misses that all judges share."
        found["worth"] = Shortfall(audits.decided, FEWEST_AUDITS, "answered audits", step)
        if audits.decided < (needed := min(FEWEST_AUDITS, ceil(LEAST_SHARE_DECIDED * audits.asked))):
            found.setdefault("rates", Shortfall(audits.decided, needed, "answered audits", step))
    return found


def _selection_notes(decisions: Sequence[Decision], escalated: _Response) -> Iterator[str]:
    audits = sum(decision.entry.audit for decision in decisions)
    allowance = (
        f"To allow for that, an audited pass stands for the passes that it was drawn from "
        f"({counted(audits, 'audit')} answered)."
        if audits
        else "No audit has been answered, so the misses that all judges share are mostly unseen."
    )
    yield f"Decided items are a selected sample: people mostly see what the gate escalates. {allowance}"
    if waiting := escalated.asked - escalated.decided:
        yield (
            f"The riskiest come first, and {waiting:,} of {escalated.asked:,} escalated items still wait, "
            "so the rates lean to items that several judges failed."
        )
    rejected = sum(decision.entry.outcome is Outcome.REJECT for decision in decisions)
    yield (
        f"Rejected items are never sampled ({rejected:,} decided here). Leaving them out overstates "
        "misses and understates false alarms. For the panel's worth, they are taken to be bad."
    )
    if any(decision.entry.evidence.spare_votes for decision in decisions):
        yield "Spare judges were asked only about doubtful items, so their rates are of those."
