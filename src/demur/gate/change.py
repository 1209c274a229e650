"""`demur check --git`: from a repository, and perhaps the agent's log, to a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from demur.agents.changes.examining import examine_change
from demur.core.errors import InputError
from demur.core.items import Kind
from demur.core.names import checked_name
from demur.gate.check import CheckOptions, check_items
from demur.gate.inputs import inputs_at, is_manuscript
from demur.gate.intake import Intake
from demur.reports.run import RunReport
from demur.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ChangeOptions:
    base: str
    test: Sequence[str] = ()
    staged: bool = False
    report: Path | None = None
    """Where the report goes. One that an earlier run left there is no part of the change."""
    tell: Callable[[str], None] = lambda step: None


async def check_change(
    logs: Sequence[Path], workspace: Workspace, change: ChangeOptions, options: CheckOptions
) -> RunReport:
    """The last run in the logs is taken to have made the change. The others are checked as they are."""
    if paper := next(filter(is_manuscript, inputs_at(logs).files), None):
        raise InputError(f"--git takes an agent's log, and {paper} is a manuscript; check it separately")
    named_class = options.item_class and checked_name(options.item_class.strip(), "--class")
    with Intake() as intake:
        if logs:
            await intake.read(logs, workspace, "", options.since, None, options.task, named_class)
        items = list(intake)
    last = max((place for place, item in enumerate(items) if item.kind is Kind.OUTPUT), default=None)
    # Opened now, a ledger that cannot be used stops the run before the tests have taken their time.
    ledger_files = [Path(workspace.ledger.database.name + suffix) for suffix in ("", "-wal", "-shm")]
    examined = examine_change(
        Path(),
        workspace.config,
        base=change.base,
        task=options.task,
        run=None if last is None else items.pop(last),
        test=change.test,
        staged=change.staged,
        leaving_out=[*intake.files, *ledger_files, *filter(None, [change.report])],
        dry_run=workspace.dry_run,
        tell=change.tell,
    )
    if item := examined.item:
        items.append(replace(item, work=replace(item.work, item_class=named_class or item.item_class)))
    workspace.config = examined.config
    report = await check_items(items, workspace, options)
    return replace(report, notes=[*intake.notes, *examined.notes, *report.notes])
