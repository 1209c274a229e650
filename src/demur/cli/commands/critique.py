from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(critique)


def critique(
    paths: Annotated[list[Path], Argument(metavar="FILE", help="The material to criticise.")],
    own: Annotated[
        Path | None, Option(metavar="FILE", help="Your own critique, to tell what is new. It is never sent.")
    ] = None,
    judge: options.JudgeOption = None,
    consent: options.ConsentOption = None,
    dry_run: options.DryRunOption = False,
    max_calls: options.MaxCallsOption = None,
    max_spend: options.MaxSpendOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Ask another model, blind, for the three gravest weaknesses."""
    from demur.cli.running import open_workspace, show, show_dry_run
    from demur.crossmodel.critique import critique_json, draw_critique, seek_critique
    from demur.gate.trust import guard_manuscripts

    spend = {"max_calls": max_calls, "max_spend": max_spend}
    with open_workspace(config, ledger, consent, dry_run=dry_run, spend=spend) as workspace:
        guard_manuscripts(workspace, paths)
        result = seek_critique(workspace, paths, own, judge)
    if dry_run:
        show_dry_run(chosen, workspace.outbound.withheld)
    else:
        show(chosen, critique_json(result), lambda page: draw_critique(page, result))
