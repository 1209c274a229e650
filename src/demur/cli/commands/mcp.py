import os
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
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The project, as if the server were started there. [default: here]"),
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
    from demur.project import find_project

    item_class = checked_name(item_class or DEFAULT_CLASS, "the class")
    caps = {"max_calls": max_calls, "max_spend": max_spend}
    if folder:
        os.chdir(folder.expanduser())
    elif config and not _is_a_project(Path.cwd()):
        config = config.resolve()
        os.chdir(config.parent)
    # Whoever starts the server has chosen this project, so its config counts as named.
    with open_workspace(config or find_project().config, ledger, consent, spend=caps) as workspace:
        here = Path.cwd()
        build_server(workspace, here if folder or _is_a_project(here) else None, item_class).run()


def _is_a_project(folder: Path) -> bool:
    """A desktop client may start its servers in the root or the home folder, which hold everything."""
    return not Path.home().resolve().is_relative_to(folder.resolve()) and folder != folder.parent
