"""`demur check --git`: from a repository, and perhaps the agent's log, to items for the gate."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from demur.agents.changes.examining import examine_change
from demur.core.errors import InputError
from demur.core.items import Item, Kind
from demur.core.names import checked_name
from demur.gate.options import CheckOptions
from demur.workspace import Workspace

if TYPE_CHECKING:
    from demur.reports.run import RunReport


@dataclass(frozen=True, slots=True)
class ChangeOptions:
    base: str
    test: Sequence[str] = ()
    staged: bool = False
    task: str | None = None
    item_class: str | None = None
    report: Path | None = None
    """Where the report goes. One that an earlier run left there is no part of the change."""
    tell: Callable[[str], None] = lambda step: None


@dataclass(frozen=True, slots=True)
class ChangeItems:
    """A change whose tests have been run, and the other runs of its logs."""

    items: list[Item]
    notes: list[str]

    async def check(self, workspace: Workspace, options: CheckOptions) -> "RunReport":
        from demur.gate.check import check_items

        report = await check_items(self.items, workspace, options)
        return replace(report, notes=[*self.notes, *report.notes])


def run_change(logs: Sequence[Path], workspace: Workspace, options: ChangeOptions) -> ChangeItems:
    """The last run in the logs is taken to have made the change. The others are checked as they are."""
    named_class = options.item_class and checked_name(options.item_class.strip(), "--class")
    items, notes, files = _read_logs(logs, workspace, options) if logs else ([], [], [])
    last = max((place for place, item in enumerate(items) if item.kind is Kind.OUTPUT), default=None)
    ledger_files = [Path(f"{workspace.address}{suffix}") for suffix in ("", "-wal", "-shm")]
    # The gate and its ledger take longer to load than all else that demur does here, so they load while
    # the tests run.
    loading = Thread(target=import_module, args=["demur.gate.check"], daemon=True)

    def before_each_run(step: str) -> None:
        options.tell(step)
        if not loading.ident:
            loading.start()

    try:
        examined = examine_change(
            Path(),
            workspace.config,
            base=options.base,
            task=options.task,
            run=None if last is None else items.pop(last),
            test=options.test,
            staged=options.staged,
            leaving_out=[*files, *ledger_files, *filter(None, [options.report])],
            dry_run=workspace.dry_run,
            tell=before_each_run,
        )
    finally:
        if loading.ident:
            loading.join()
    if item := examined.item:
        items.append(replace(item, work=replace(item.work, item_class=named_class or item.item_class)))
    workspace.config = examined.config
    return ChangeItems(items, [*notes, *examined.notes])


def _read_logs(
    logs: Sequence[Path], workspace: Workspace, options: ChangeOptions
) -> tuple[list[Item], list[str], list[Path]]:
    from demur.gate.inputs import inputs_at, is_manuscript
    from demur.gate.intake import Intake

    if paper := next(filter(is_manuscript, inputs_at(logs).files), None):
        raise InputError(f"--git takes an agent's log, and {paper} is a manuscript; check it separately")
    with Intake() as intake:
        asyncio.run(
            intake.read(logs, workspace, "", CheckOptions(task=options.task, item_class=options.item_class))
        )
        return list(intake), intake.notes, intake.files
