"""The gate spread over machines: `submit` queues the items, and any number of workers check them."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from demur.config import Config
from demur.config.judges import SpendConfig
from demur.core.errors import InputError
from demur.core.evidence import ProbeResult
from demur.core.items import Item
from demur.core.runs import counted
from demur.files import noting_reads
from demur.gate.check import CLOSING_NOTES, advised, new_run_id, record_run, recorded_run
from demur.gate.digests import check_digests, differences, joint_digest
from demur.gate.intake import Intake
from demur.gate.options import CheckOptions
from demur.gate.pipeline import Pipeline, batches
from demur.gate.probing import Prober
from demur.ledger.database import LedgerError
from demur.ledger.inputs import record_inputs
from demur.ledger.jobs import Jobs
from demur.masking import Masker
from demur.outbound import Outbound
from demur.outbound.spending import Spending
from demur.workspace import Workspace

JOB_ITEMS = 16
PATIENCE_SECONDS = 15
"""How long `submit --wait` waits for another worker, once one has refused the run and none has begun it."""
CHECKS_TOPIC, REFUSAL_TOPIC = "submitted-checks", "refusal"


async def submit(paths: Sequence[Path], workspace: Workspace) -> tuple[str, int]:
    """Gives the run's id and its number of items."""
    ledger, run, digests = workspace.ledger, new_run_id(), check_digests(workspace.config)
    jobs = Jobs(ledger.database, joint_digest(digests))
    with Intake() as intake:
        with noting_reads() as read:
            await intake.read(paths, workspace, run)
        masked = await _masked(intake, workspace.config)
        idle = _idle_notes(intake, workspace.config)
        with ledger.database.write():
            record_run(run, intake, workspace)
            ledger.journal.append(CLOSING_NOTES, run, {"notes": idle})
            record_inputs(ledger.journal, [*paths, *read])
            ledger.journal.append(CHECKS_TOPIC, run, digests)
            items = (masked.get(place, item) for place, item in enumerate(intake))
            for start, batch in batches(items, JOB_ITEMS):
                jobs.add(run, start, batch)
    return run, intake.total


def _idle_notes(items: Iterable[Item], config: Config) -> list[str]:
    """Only the submitter sees the whole run, and so can tell which checks will apply to nothing."""
    if not (config.checks or config.rules):
        return []
    idle = Prober(config).idle
    for item in items:
        if item.kind.takes_judgement:
            idle.see(item.work)
    return idle.notes()


async def _masked(items: Iterable[Item], config: Config) -> dict[int, Item]:
    """Gives the items that hold a secret, masked, by their place. Jobs wait in the ledger's database.

    No worker will see the secret, so what the probes have against it is found here and travels along.
    """
    masker, prober, masked = Masker(config), cache(lambda: Prober(config)), {}
    for place, item in enumerate(items):
        if masker.mask_item(item)[0] is not item:
            item, findings = masker.mask_item(item, await prober().findings(item))
            remaining = {(found.probe, found.code, found.result) for found in await prober().findings(item)}
            lost = [
                found
                for found in findings
                if found.result in (ProbeResult.REFUTES, ProbeResult.SUSPECTS)
                and (found.probe, found.code, found.result) not in remaining
            ]
            masked[place] = replace(item, findings=(*item.findings, *lost))
    return masked


async def wait_for(run: str, total: int, workspace: Workspace, options: CheckOptions) -> None:
    ledger, step, shown, give_up_at = workspace.ledger, options.progress(total), 0, math.inf
    jobs = Jobs(ledger.database)
    while True:
        with suppress(LedgerError):  # The workers outlive a restart of the database, and so does the wait.
            if not (waiting := jobs.of_run(run)):
                return
            done = ledger.entries.summary(run).total()
            for _ in range(shown, done):
                step()
            shown = done
            if give_up_at == math.inf and (refusal := ledger.journal.latest(REFUSAL_TOPIC, run)):
                workspace.tell(refusal.body["note"])
                give_up_at = time.monotonic() + PATIENCE_SECONDS
            if time.monotonic() > give_up_at and not done and "doing" not in waiting:
                workspace.tell(
                    "No other worker has begun. The run stays queued for one with the same checks."
                )
                return
        await asyncio.sleep(0.5)


async def work(workspace: Workspace, *, drain: bool = False) -> int:
    """Gives the number of items that this worker settled. It takes only runs that have its own checks."""
    digests = check_digests(workspace.config)
    jobs, worker = Jobs(workspace.ledger.database, joint_digest(digests)), _Worker(workspace)
    await Pipeline(workspace).close()  # A bad setting should stop the worker, not fail each of its batches.
    widest = max((judge.concurrency for judge in workspace.config.judges), default=0)
    refuse = cache(partial(_refuse, workspace, digests))
    async with worker.spent:
        worker.spent.push_async_callback(worker.close_gates)
        await jobs.work(
            worker.check, 2 + widest // JOB_ITEMS, drain=drain, tell=workspace.tell, refuse=refuse
        )
    if refused := jobs.runs_for_others():
        raise InputError(
            f"the worker left {counted(len(refused), 'run')} for others, and settled {worker.settled:,}"
        )
    return worker.settled


def _refuse(workspace: Workspace, own: Mapping[str, str], run: str) -> None:
    journal = workspace.ledger.journal
    submitted = journal.latest(CHECKS_TOPIC, run)
    causes = "; ".join(differences(own, submitted.body if submitted else {}))
    note = f"A worker refused run {run}, since its checks differ from the submitter's: {causes}."
    journal.append(REFUSAL_TOPIC, run, {"note": note})
    workspace.tell(note)


class _Worker:
    """A gate for each run, since each run has its own caps. Caps and pace are counted in the ledger."""

    def __init__(self, workspace: Workspace) -> None:
        self.settled = 0
        self._workspace = workspace
        self._gates: dict[str, Pipeline] = {}
        self.spent = AsyncExitStack()
        self._underway: Counter[str] = Counter()

    async def check(self, run: str, start: int, items: list[Item]) -> None:
        self._underway[run] += 1
        try:
            await self.close_gates(keep=set(+self._underway))
            if run not in self._gates:
                self._gates[run] = Pipeline(self._for_run(run))
            gate = self._gates[run]
            items, evidence = await gate.examine(list(advised(items, self._workspace)))
            self.settled += len(gate.settle(run, start, items, evidence))
        except LedgerError:
            # Its policy may have counted a batch that was never written, so the next attempt starts anew.
            if spent := self._gates.pop(run, None):
                self.spent.push_async_callback(spent.close)
            raise
        finally:
            self._underway[run] -= 1

    async def close_gates(self, keep: Set[str] = frozenset()) -> None:
        for gate in [self._gates.pop(run) for run in self._gates.keys() - keep]:
            await gate.close()

    def _for_run(self, run: str) -> Workspace:
        """The lower of the submitter's caps and the worker's own applies."""
        workspace = self._workspace.for_next_run()
        ledger, own = workspace.ledger, workspace.config.spend
        asked = SpendConfig.model_validate(recorded_run(ledger, run).body["spend"])
        calls = min((cap for cap in (own.max_calls, asked.max_calls) if cap is not None), default=None)
        spend = min((cap for cap in (own.max_spend, asked.max_spend) if cap is not None), default=None)
        workspace.outbound = Outbound(
            workspace.consent, Spending(calls, spend, ledger.meter, run), ledger.meter
        )
        return workspace
