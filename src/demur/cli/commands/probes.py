from typing import Annotated

import typer

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(probes)


def probes(
    clear: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Clear the common-cause alarm on this source.")
    ] = None,
    note: options.NoteOption = "",
    author: options.AuthorOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Show each probe's record, uncovered classes and alarms."""
    from demur.cli.running import author_name, open_workspace, show, tell
    from demur.diagnostics.probes.report import draw_probes, probes_json
    from demur.diagnostics.probes.running import survey
    from demur.risk.alarms import clear_alarm

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        if clear is not None:
            clear_alarm(workspace.ledger, clear, author_name(author), note)
            tell(f"The alarm on {clear} is cleared. Only what goes wrong from now on counts against it.")
            if chosen is options.Format.TEXT:
                return
        report = survey(workspace)
    show(chosen, probes_json(report), lambda page: draw_probes(page, report))
