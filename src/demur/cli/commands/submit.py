from pathlib import Path
from typing import Annotated

import typer

from demur.cli import options
from demur.reports.formats import ReportFormat


def register(app: typer.Typer) -> None:
    app.command()(submit)


def submit(
    paths: options.PathsArgument = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait, then report and exit as `check` does.")] = False,
    chosen: options.ReportFormatOption = ReportFormat.TEXT,
    field: options.FieldOption = None,
    consent: options.ConsentOption = None,
    max_calls: options.MaxCallsOption = None,
    max_spend: options.MaxSpendOption = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Queue items for workers, on a PostgreSQL ledger."""
    import asyncio

    from demur.cli import running
    from demur.gate import workers as fleet
    from demur.gate.check import report_of
    from demur.gate.options import CheckOptions

    caps = {"max_calls": max_calls, "max_spend": max_spend}
    with running.open_workspace(
        config, ledger, consent, fields=running.field_names(field), spend=caps
    ) as workspace:
        run, total = asyncio.run(fleet.submit(paths or [Path("-")], workspace))
        said = f"Submitted {total:,} as run {run}. `demur report {run}` shows how far it is."
        if not wait:
            running.show(
                options.Format.nearest(chosen), {"run": run, "submitted": total}, lambda page: page.line(said)
            )
            return
        running.tell(said)
        with running.progress_bar("Waiting for workers") as progress:
            asyncio.run(fleet.wait_for(run, total, workspace, CheckOptions(progress=progress)))
        report = report_of(workspace.ledger, run)
        running.deliver(report, chosen, None)
    raise typer.Exit(report.exit_status)
