from typing import Annotated

import typer

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(worker)


def worker(
    drain: Annotated[
        bool, typer.Option("--drain", help="Stop when nothing is left, instead of waiting.")
    ] = False,
    consent: options.ConsentOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Check submitted items, with this machine's config and keys."""
    import asyncio
    import signal

    from demur.cli.running import open_workspace, show
    from demur.gate.workers import work

    # A service manager's stop is as good as Ctrl-C: the batches in hand go back to the queue.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    # The PostgreSQL driver refuses the event loop that Windows would choose.
    runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
    with open_workspace(config, ledger, consent) as workspace, runner:
        settled = runner.run(work(workspace, drain=drain))
    show(
        chosen,
        {"settled": settled},
        lambda page: page.line(f"Nothing is left. This worker settled {settled:,}."),
    )
