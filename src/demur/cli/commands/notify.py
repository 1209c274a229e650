from typing import Annotated

import typer

from demur.cli import options
from demur.core.errors import DemurError


def register(app: typer.Typer) -> None:
    app.command()(notify)


def notify(
    everything: Annotated[
        bool, typer.Option("--all", help="Tell everything that waits, even if it was told before.")
    ] = False,
    consent: options.ConsentOption = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Call the config's notify commands and webhooks now."""
    from demur.cli.running import open_workspace
    from demur.gate.notify.notifier import notify_now
    from demur.reports.terminal import Page

    with open_workspace(config, ledger, consent, creates_ledger=False) as workspace:
        results = list(notify_now(workspace, everything=everything))
    for result in results:
        if isinstance(result, str):
            Page().line(result)
    if failures := [str(result) for result in results if not isinstance(result, str)]:
        raise DemurError("; ".join(failures))
