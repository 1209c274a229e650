"""`demur drill`: known faults through the real gate. The ledger keeps only the paid replies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from demur.checks.transcript.calls import calls_in
from demur.checks.transcript.tools import Effect
from demur.core.errors import InputError
from demur.core.evidence import Truth
from demur.core.identity import item_key
from demur.core.items import Item, Work
from demur.core.reversals import Classes
from demur.diagnostics.drill.faults import ChangingCall, plant
from demur.diagnostics.drill.items import items_in_file, items_in_ledger
from demur.diagnostics.drill.report import DrillReport
from demur.diagnostics.drill.results import LABELLED, FaultTrial, RoutedItem
from demur.gate.check import advised
from demur.gate.options import Progress
from demur.gate.pipeline import Pipeline, batches
from demur.ledger import Ledger
from demur.review.reversals import add_reversal
from demur.risk.clusters import distrusting
from demur.risk.reversals import ReversalTracker
from demur.workspace import Workspace


async def drill(
    path: Path | None, workspace: Workspace, size: int, seed: int, progress: Progress
) -> DrillReport:
    ledger = workspace.ledger
    good, bad = items_in_file(path, workspace, size, seed) if path else items_in_ledger(ledger, size, seed)
    plan = list(_plan(good, bad, seed))
    if not any(fault for fault, _ in plan):
        raise InputError(
            f"no fault can be planted in the items of {path}, and none is labelled bad"
            if path
            else f"the ledger {ledger.database.name} has no good item in which to plant a fault; "
            "name a file, as in `demur drill runs.jsonl`"
        )
    async with Pipeline(workspace, on_item=progress(len(plan))) as gate:
        tried = await _through(gate, list(advised((item for _, item in plan), workspace)))
    originals: list[RoutedItem] = []
    trials = []
    for (fault, _), result in zip(plan, tried, strict=True):
        if fault:
            trials.append(FaultTrial(fault, result, None if fault == LABELLED else originals[-1]))
        else:
            originals.append(result)
    known = ReversalTracker(ledger, workspace.config.routing).catch_up()
    failed = Classes(trial.faulty.evidence.item_class for trial in trials if trial.got_through)
    spending = workspace.outbound.spending
    return DrillReport(trials, originals, sorted(failed - known), spending.used, capped=spending.capped)


def add_failed_classes(ledger: Ledger, classes: Sequence[str], author: str) -> None:
    with ledger.database.write():
        for item_class in classes:
            add_reversal(ledger, item_class, author, "a fault got through in a drill")


def _plan(good: Sequence[Item], bad: Sequence[Item], seed: int) -> Iterator[tuple[str | None, Item]]:
    """Each original, with no fault, is followed by its copies."""
    for item in good:
        if copies := plant(item.work, item.kind, _changing_calls(item.work), Random(f"{seed}/{item.id}")):
            # Recorded votes are not about a copy, and its original must face the same judges as it does.
            yield None, replace(item, votes=())
            yield from ((fault.value, replace(item, work=work, votes=())) for fault, work in copies.items())
        elif item.truth is Truth.GOOD:
            yield None, item
    yield from ((LABELLED, item) for item in bad)


def _changing_calls(work: Work) -> list[ChangingCall]:
    places = (place for message in work.messages for place in range(len(message.tool_calls)))
    return [
        ChangingCall(call.step, place, call.result_step)
        for call, place in zip(calls_in(work), places, strict=True)
        if call.effect is Effect.CHANGES and call.succeeded
    ]


async def _through(gate: Pipeline, items: Sequence[Item]) -> list[RoutedItem]:
    alarmed = {alarm.source for alarm in gate.alarms.standing()}
    tried = []
    for _, batch in batches(items):
        for item, found in zip(*await gate.examine(batch), strict=True):
            evidence = distrusting(found, item.upstream, alarmed)
            # Each meets the budget as the ledger has it, and not as the faults before it left it.
            gate.router.catch_up()
            route = gate.router.route(evidence, item.kind, item_key(item))
            tried.append(RoutedItem(item.id, item.work.output, evidence, route))
    return tried
