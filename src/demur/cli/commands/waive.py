import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(waive)


def waive(
    name: Annotated[str, typer.Argument(metavar="ID", help="The item, as `demur check` printed it.")],
    reason: Annotated[str, Option(metavar="TEXT", help="Why the finding may stand. Reports show it.")],
    probe: Annotated[str | None, Option(metavar="NAME", help="Waive only this probe's finding.")] = None,
    waivers: Annotated[
        Path | None, Option(metavar="FILE", help="The file to add to. [default: beside the manuscript]")
    ] = None,
    run: Annotated[str | None, Option("--run", metavar="RUN", help="[default: the latest]")] = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Write a waiver for a finding in a manuscript."""
    from demur.cli.running import open_workspace, show_text
    from demur.gate.waiving import waive_item
    from demur.reports.terminal import one_line

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        entry, path, added = waive_item(workspace.ledger, run, name, reason, probe=probe, file=waivers)
    lines = [
        f"{entry.location}: “{one_line(entry.text, 100)}”",
        *([f"Waived {found.probe}: {found.message}" for found in added] or ["It is waived already."]),
        f"To apply it, check with --waivers {shlex.quote(str(path))}",
    ]
    show_text("".join(f"{one_line(line)}\n" for line in lines))
