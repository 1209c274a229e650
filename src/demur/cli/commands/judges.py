from pathlib import Path
from typing import Annotated

import typer

from demur.cli import options
from demur.core.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(judges)


def judges(
    path: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Votes with truth. [default: people's decisions in the ledger]"),
    ] = None,
    field: options.FieldOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Measure the judges' errors, and suggest a panel. No judge is called."""
    from demur.cli.running import field_names, open_workspace, show
    from demur.codec import to_plain
    from demur.diagnostics.judges.report import draw_judges
    from demur.diagnostics.judges.running import judges_in_file, judges_in_ledger

    with open_workspace(config, ledger, creates_ledger=False, fields=field_names(field)) as workspace:
        report = judges_in_file(path, workspace) if path else judges_in_ledger(workspace)
    if not report:
        raise InputError(
            "nobody has decided an item with votes yet; work the queue with `demur review`, "
            "or name a file, as in `demur judges votes.jsonl`"
        )
    show(chosen, to_plain(report), lambda page: draw_judges(page, report))
