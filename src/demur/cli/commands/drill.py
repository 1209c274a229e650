from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(drill)


def drill(
    path: Annotated[
        Path | None,
        Argument(metavar="FILE", help="Good items, and any labelled bad. [default: the ledger's]"),
    ] = None,
    sample: Annotated[int, Option(min=1, metavar="N", help="Plant faults in N good items.")] = 20,
    seed: Annotated[int, Option(metavar="N", help="Fixes the sample and the faults.")] = 0,
    add_reversals: Annotated[
        bool, Option("--add-reversals", help="Make the classes that fail known reversals.")
    ] = False,
    author: options.AuthorOption = None,
    field: options.FieldOption = None,
    consent: options.ConsentOption = None,
    dry_run: options.DryRunOption = False,
    max_calls: options.MaxCallsOption = None,
    max_spend: options.MaxSpendOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Plant faults in good items, and see what the gate lets through."""
    import asyncio

    from demur.cli import running
    from demur.diagnostics.drill import running as flow
    from demur.diagnostics.drill.report import draw_drill, drill_json

    spend = {"max_calls": max_calls, "max_spend": max_spend}
    with running.open_workspace(
        config, ledger, consent, dry_run=dry_run, fields=running.field_names(field), spend=spend
    ) as workspace:
        with running.progress_bar("Drilling") as progress:
            report = asyncio.run(flow.drill(path, workspace, sample, seed, progress))
        if dry_run:
            running.show_dry_run(chosen, workspace.outbound.withheld)
            return
        running.show(chosen, drill_json(report), lambda page: draw_drill(page, report))
        if added := report.offered if add_reversals else _accepted(report.offered, chosen):
            flow.add_failed_classes(workspace.ledger, added, running.author_name(author))
            running.tell(f"Now known reversals: {', '.join(added)}.")


def _accepted(offered: Sequence[str], chosen: options.Format) -> list[str]:
    from demur.cli.running import at_a_terminal, tell
    from demur.reports.terminal import one_line

    if chosen is options.Format.TEXT and at_a_terminal():
        return [
            name for name in offered if typer.confirm(f"Make {one_line(name)} a known reversal?", err=True)
        ]
    if offered:
        tell(f"Faults got through in {', '.join(offered)}. --add-reversals makes these known reversals.")
    return []
