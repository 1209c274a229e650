from typing import Annotated

import typer

from demur.cli import options
from demur.reports.formats import ReportFormat


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    run: Annotated[
        str | None, typer.Argument(metavar="RUN", help="The run's id. [default: the latest]")
    ] = None,
    chosen: options.ReportFormatOption = ReportFormat.TEXT,
    output: options.OutputOption = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Write an earlier run's report again, in any format."""
    from demur.cli.running import check_writable, deliver, open_workspace
    from demur.gate.check import report_of

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        check_writable(output, workspace)
        deliver(report_of(workspace.ledger, run), chosen, output)
