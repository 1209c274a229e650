from typing import Annotated

import typer

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(status)


def status(
    run: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="The run whose exact bound to give. [default: the latest]"),
    ] = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Show the escape bound, the review load and the queue's age."""
    from demur.cli.running import open_workspace, show
    from demur.diagnostics import status as flow
    from demur.diagnostics.status_report import draw_status, status_json

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        found = flow.status(workspace, run)
    show(chosen, status_json(found), lambda page: draw_status(page, found))
