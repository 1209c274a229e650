from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options

_MODEL = "A judge's name, or a model id."


def register(app: typer.Typer) -> None:
    for command in (models, smoke, bakeoff):
        app.command()(command)


def models(
    ids: Annotated[list[str] | None, Argument(metavar="ID", help=_MODEL)] = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Show each model's route, and whether its id is known to work."""
    from demur.cli.running import open_workspace, show
    from demur.codec import to_plain
    from demur.crossmodel.models import list_models
    from demur.crossmodel.models_report import draw_models

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        listed = list_models(workspace, ids or [])
    show(chosen, {"models": list(map(to_plain, listed))}, lambda page: draw_models(page, listed))


def smoke(
    model: Annotated[str, Argument(metavar="MODEL", help=_MODEL)],
    consent: options.ConsentOption = None,
    dry_run: options.DryRunOption = False,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Try a model on one famous paper. Exits with 1 if it fails."""
    from demur.cli.running import open_workspace, show, show_dry_run
    from demur.crossmodel.models_report import draw_smoke, smoke_json
    from demur.crossmodel.smoke import smoke_test

    with open_workspace(config, ledger, consent, dry_run=dry_run) as workspace:
        result = smoke_test(workspace, model)
    if dry_run:
        show_dry_run(chosen, workspace.outbound.withheld)
        return
    show(chosen, smoke_json(result), lambda page: draw_smoke(page, result))
    raise typer.Exit(0 if result.passed else 1)


def bakeoff(
    candidate: Annotated[str, Argument(metavar="CANDIDATE", help=_MODEL)],
    baseline: Annotated[
        str | None, Option(metavar="MODEL", help="The model to match. [default: the recommended one]")
    ] = None,
    probes: Annotated[Path | None, Option(metavar="FILE", help="Your own probe set.")] = None,
    recommend: Annotated[
        str | None,
        Option(metavar="REASON", help="On a pass, make it the default: `superiority`, or a named benefit."),
    ] = None,
    consent: options.ConsentOption = None,
    dry_run: options.DryRunOption = False,
    max_calls: options.MaxCallsOption = None,
    max_spend: options.MaxSpendOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Validate a model against a baseline. Exits with 1 if it fails."""
    from demur.cli.running import open_workspace, progress_bar, show, show_dry_run
    from demur.crossmodel.bakeoff.running import record_bakeoff, run_bakeoff
    from demur.crossmodel.models_report import bakeoff_json, draw_bakeoff

    spend = {"max_calls": max_calls, "max_spend": max_spend}
    with (
        open_workspace(config, ledger, consent, dry_run=dry_run, spend=spend) as workspace,
        progress_bar("Bakeoff") as progress,
    ):
        result = run_bakeoff(workspace, candidate, baseline, probes, recommend or "", progress)
    if dry_run:
        show_dry_run(chosen, workspace.outbound.withheld)
        return
    record = record_bakeoff(result)
    show(chosen, bakeoff_json(result, record), lambda page: draw_bakeoff(page, result, record))
    raise typer.Exit(0 if result.passed else 1)
