"""The gate spread over machines: `submit` queues the items, and any number of workers check them."""

import asyncio
from collections import Counter
from collections.abc import Sequence, Set
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from demur.config.judges import SpendConfig
from demur.core.items import Item
from demur.gate.check import CheckOptions, advised, new_run_id, record_run, recorded_run
from demur.gate.intake import Intake
from demur.gate.pipeline import Pipeline, batches
from demur.ledger.database import LedgerError
from demur.ledger.jobs import Jobs
from demur.outbound.lanes import Outbound
from demur.outbound.spending import Spending
from demur.workspace import Workspace

JOB_ITEMS = 16


async def submit(paths: Sequence[Path], workspace: Workspace) -> tuple[str, int]:
    """Gives the run's id and its number of items."""
    ledger, run = workspace.ledger, new_run_id()
    jobs = Jobs(ledger.database)
    with Intake() as intake:
        await intake.read(paths, workspace, run, since=None, judge=None)
        with ledger.database.write():
            record_run(run, intake, workspace)
            for start, batch in batches(intake, JOB_ITEMS):
                jobs.add(run, start, batch)
    return run, intake.total


async def wait_for(run: str, total: int, workspace: Workspace, options: CheckOptions) -> None:
    jobs, step, shown = Jobs(workspace.ledger.database), options.progress(total), 0
    while True:
        with suppress(LedgerError):  # The workers outlive a restart of the database, and so does the wait.
            if not jobs.unfinished(run):
                return
            done = workspace.ledger.entries.summary(run).total()
            for _ in range(shown, done):
                step()
            shown = done
        await asyncio.sleep(0.5)


async def work(workspace: Workspace, *, drain: bool = False) -> int:
    """Gives the number of items that this worker settled."""
    jobs, worker = Jobs(workspace.ledger.database), _Worker(workspace)
    await Pipeline(workspace).close()  # A bad setting should stop the worker, not fail each of its batches.
    widest = max((judge.concurrency for judge in workspace.config.judges), default=0)
    async with worker.spent:
        worker.spent.push_async_callback(worker.close_gates)
        await jobs.work(worker.check, 2 + widest // JOB_ITEMS, drain=drain, tell=workspace.tell)
    return worker.settled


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
            gate, items = self._gates[run], list(advised(items, self._workspace))
            evidence = await gate.examine(items)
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
