"""`demur check`: from files or items to a report."""

import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from demur.codec import from_plain
from demur.core.entries import Entry
from demur.core.errors import InputError
from demur.core.items import Item
from demur.core.routing import Outcome
from demur.core.runs import Tally, counted
from demur.core.version import VERSION
from demur.files import noting_reads
from demur.gate.intake import Intake
from demur.gate.options import PLAIN, CheckOptions
from demur.gate.pipeline import Pipeline, batches
from demur.ledger import Ledger
from demur.ledger.inputs import record_inputs, was_an_input
from demur.ledger.journal import JournalRecord
from demur.manuscripts.waivers import idle_waiver_notes
from demur.reports.document_rows import DocumentAccount
from demur.reports.run import RunReport
from demur.workspace import Workspace

MOST_KEPT = 20
"""A run of so few items is reported from memory, since reading it back would be much of its cost."""
CLOSING_NOTES = "run-notes"
"""The journal's topic for what is known only when a run ends, such as the checks that applied to nothing."""


async def check_files(
    paths: Sequence[Path], workspace: Workspace, options: CheckOptions = PLAIN
) -> RunReport:
    run = new_run_id()
    with Intake() as intake:
        with noting_reads() as read:
            await intake.read(paths, workspace, run, options)
        if not workspace.dry_run:
            record_inputs(workspace.ledger.journal, [*intake.files, *read])
        return await _check(run, intake, workspace, options)


async def check_items(
    items: Iterable[Item], workspace: Workspace, options: CheckOptions = PLAIN
) -> RunReport:
    with Intake() as intake:
        intake.add(items)
        return await _check(new_run_id(), intake, workspace, options)


async def _check(run: str, intake: Intake, workspace: Workspace, options: CheckOptions) -> RunReport:
    ledger, tally = workspace.ledger, Tally()
    kept: list[Entry] | None = [] if intake.total <= MOST_KEPT else None

    def settled(entries: list[Entry]) -> None:
        tally.add(entries)
        if kept is not None:
            kept.extend(entries)

    def entries(outcome: Outcome | None) -> Iterator[Entry]:
        if kept is None:
            return ledger.entries.of_run(run, outcome)
        return (entry for entry in kept if outcome in (None, entry.outcome))

    async with Pipeline(
        workspace,
        options.prober,
        options.judges,
        fresh=options.fresh,
        waivers=intake.waivers,
        on_item=options.progress(intake.total),
    ) as gate:
        if not workspace.dry_run:
            record_run(run, intake, workspace)
        await gate.run(run, advised(intake, workspace), settled)
    spending = workspace.outbound.spending
    closing = [*gate.notes, *gate.prober.idle.notes(), *gate.panel.notes()]
    if closing and not workspace.dry_run:
        ledger.journal.append(CLOSING_NOTES, run, {"notes": closing})
    notes = [*intake.notes, *tally.notes(workspace.config.routing.policy), *closing]
    notes += idle_waiver_notes(_places(intake), entries(None))
    if spending.capped:
        notes.append(
            "The cap on calls or spending stopped the run. Run it again to go on; votes are kept."
            if spending.used.calls
            else "The cap allows no call. Against a cap on spending, a call counts at the most that it can "
            "cost: raise the cap, or lower the judges' max_output_tokens."
        )
    return RunReport(
        run,
        ledger.entries.summary(run) if kept is None else Counter(entry.outcome for entry in kept),
        entries,
        tally.audits,
        intake.counts,
        notes,
        spending.used,
        gate.panel.reused,
        workspace.outbound.withheld,
        accounts=intake.accounts,
        is_folder=intake.is_folder,
        was_an_input=partial(was_an_input, ledger.journal),
    )


def _places(intake: Intake) -> dict[str, str]:
    return {waiver.fingerprint: waiver.place for waiver in intake.waivers}


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"


def record_run(run: str, intake: Intake, workspace: Workspace) -> None:
    config = workspace.config
    judges = [judge.model_dump(include={"name", "model", "persona", "spare"}) for judge in config.judges]
    settings = {"routing": config.routing.model_dump(), "spend": config.spend.model_dump(), "judges": judges}
    read = {"items": intake.total, "counts": intake.counts, "notes": intake.notes}
    read |= {"documents": intake.accounts, "is_folder": intake.is_folder, "waivers": _places(intake)}
    workspace.ledger.journal.append("run", run, {"version": VERSION, **read, **settings})


def recorded_run(ledger: Ledger, run: str | None) -> JournalRecord:
    """The latest, unless one is named."""
    if record := ledger.journal.latest("run", run):
        return record
    raise InputError(f"the ledger {ledger.database.name} has no run{f' {run!r}' if run else 's'}")


def report_of(ledger: Ledger, run: str | None) -> RunReport:
    """Any run's report, from the ledger. An item that has no outcome yet counts as unchecked."""
    record, tally = recorded_run(ledger, run), Tally()
    run, body = record.subject, record.body
    summary = ledger.entries.summary(run)
    tally.add(ledger.entries.of_run(run))
    notes = [*body["notes"], *tally.notes(body["routing"]["policy"])]
    notes += [note for kept in ledger.journal.read(CLOSING_NOTES, run) for note in kept.body["notes"]]
    notes += idle_waiver_notes(body.get("waivers", {}), ledger.entries.of_run(run))
    if missing := body["items"] - summary.total():
        summary[Outcome.UNCHECKED] += missing
        notes.append(f"The run is under way or was cut short: no outcome yet for {counted(missing, 'item')}.")
    return RunReport(
        run,
        summary,
        partial(ledger.entries.of_run, run),
        tally.audits,
        body["counts"],
        notes,
        accounts=[from_plain(DocumentAccount, account) for account in body.get("documents", ())],
        is_folder=body.get("is_folder", False),
        was_an_input=partial(was_an_input, ledger.journal),
    )


def advised(items: Iterable[Item], workspace: Workspace) -> Iterable[Item]:
    """With the local model's view of each claim, if the user has turned it on."""
    settings = workspace.config.manuscript
    if not settings.local_model:
        return items
    from demur.claims.advice import advise

    return (item for _, batch in batches(items) for item in advise(batch, settings))
