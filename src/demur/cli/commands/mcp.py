from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from demur.cli import options
from demur.core.errors import DemurError


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    item_class: Annotated[
        str | None, typer.Option("--class", metavar="CLASS", help="The class of the agent's work.")
    ] = None,
    consent: options.ConsentOption = None,
    max_calls: options.MaxCallsOption = None,
    max_spend: options.MaxSpendOption = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Let an agent have its work checked, by MCP on standard input and output."""
    if not find_spec("mcp"):
        raise DemurError('the MCP server needs the extra "mcp": pip install ".[mcp]" in demur\'s checkout')
    from demur.cli.running import open_workspace
    from demur.core.items import DEFAULT_CLASS
    from demur.core.names import checked_name
    from demur.mcp_server import build_server

    item_class = checked_name(item_class or DEFAULT_CLASS, "the class")
    caps = {"max_calls": max_calls, "max_spend": max_spend}
    with open_workspace(config, ledger, consent, spend=caps) as workspace:
        build_server(workspace, Path.cwd(), item_class).run()
