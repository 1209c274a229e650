"""`demur replay`: recorded votes, from a file or from the ledger, under several policies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from demur.agents.records import read_items
from demur.core.errors import InputError
from demur.core.evidence import Evidence
from demur.core.items import Item
from demur.diagnostics.replay.hold_out import HoldOut
from demur.diagnostics.replay.report import ReplayReport
from demur.diagnostics.replay.simulation import PolicyRun, RecordedItem, Replay, ReplaySettings, case_of
from demur.gate.probing import Prober
from demur.workspace import Workspace

PANEL = 3
SWEPT_BUDGETS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True, slots=True)
class VoteSource:
    path: Path | None = None
    """The file of votes, or None for the items that people have decided in the ledger."""
    panel: int | None = None
    """The number of seats. The default is three for a file, and each item's own panel in the ledger."""
    ignore_abstentions: bool = False


async def replay(
    source: VoteSource,
    policies: Sequence[str],
    settings: ReplaySettings,
    workspace: Workspace,
    *,
    sweep: bool = False,
) -> ReplayReport:
    """With `sweep`, the learned policy is also tried at a range of budgets."""
    trials = {name: PolicyRun(name, settings) for name in policies}
    budgets = SWEPT_BUDGETS if sweep and "learned" in policies else ()
    swept = [PolicyRun("learned", replace(settings, budget=share, max_escape=None)) for share in budgets]
    played = Replay(settings, [*trials.values(), *swept])
    holding = _HoldOutRun(settings.hold_out, settings, workspace) if settings.hold_out else None
    for item, case in _cases(source, workspace):
        played.take(case)
        if holding:
            await holding.take(item, case, drawn=played.drawn)
    if holding and not holding.found.items:
        raise InputError(f"no item is of the class {settings.hold_out!r}, so it cannot be held out")
    return ReplayReport(played, trials, swept, holding.found if holding else None, source.path)


class _HoldOutRun:
    def __init__(self, item_class: str, settings: ReplaySettings, workspace: Workspace) -> None:
        self.found = HoldOut(item_class)
        self._recurrence = PolicyRun("D+T2", replace(settings, max_escape=None))
        self._prober = Prober(workspace.config)

    async def take(self, item: Item, case: RecordedItem, *, drawn: bool) -> None:
        recurred = case.evidence.accepted and self._recurrence.take(case, drawn=drawn)
        probed = None
        if self.found.holds(case) and case.is_unanimous_miss and item.work.size:
            probed = Evidence(item.item_class, findings=await self._prober.findings(item))
        work = item.work
        text = (work.task, work.output, work.source, work.diff, *(turn.content for turn in work.messages))
        self.found.add(case, hash(text), recurred=recurred, probed=probed)


def _cases(source: VoteSource, workspace: Workspace) -> Iterator[tuple[Item, RecordedItem]]:
    recorded = _in_file(source.path, workspace) if source.path else _in_ledger(workspace)
    for item, panel in recorded:
        if item.truth is None:
            raise InputError("replay needs each item's truth: good or bad", item.location)
        seats = source.panel or panel
        yield item, case_of(item, item.truth, seats, ignore_abstentions=source.ignore_abstentions)


def _in_file(path: Path, workspace: Workspace) -> Iterable[tuple[Item, int]]:
    for item in read_items(path, workspace.config.fields, truths=True):
        if not item.votes:
            raise InputError("replay needs each item's recorded votes; it calls no judge", item.location)
        yield item, PANEL


def _in_ledger(workspace: Workspace) -> Iterable[tuple[Item, int]]:
    ledger = workspace.ledger
    judged = [decision for decision in ledger.actions.decisions() if decision.entry.evidence.votes]
    if not judged:
        raise InputError(
            f"nobody has decided an item with votes in the ledger {ledger.database.name}; "
            "name a file, as in `demur replay votes.jsonl`"
        )
    for decision in sorted(judged, key=lambda decision: decision.entry.number):
        evidence, item = decision.entry.evidence, ledger.entries.item(decision.entry)
        votes = evidence.votes + evidence.spare_votes
        yield replace(item, votes=votes, truth=decision.truth), len(evidence.votes)
