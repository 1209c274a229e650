"""The `demur` command. A command parses, calls a flow and prints; it imports the flow only when it runs."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from demur.cli import commands
from demur.cli.options import new_app
from demur.core.errors import DemurError

COULD_NOT_RUN = 2
SECTIONS = {
    "Check": ("check", "hook", "compare", "explain", "report", "init"),
    "Review": ("review", "serve", "reversals", "notify", "approvals", "waive", "token"),
    "Measure the gate": ("status", "replay", "judges", "drill", "probes", "rules"),
    "Ask another model": ("checkpoint", "critique", "models", "smoke", "bakeoff"),
    "Operate": ("ledger", "submit", "worker", "mcp"),
}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                helps = (self.commands[name].get_short_help_str(limit=200) for name in names)
                formatter.write_dl([(f"{name:10}", text) for name, text in zip(names, helps, strict=True)])


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"demur {version('demur')}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A verification gate for AI-made work. Start with `demur check FILE`."""


def build_app() -> typer.Typer:
    app = new_app()
    app.callback(cls=_Commands)(_before_any_command)
    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def run(arguments: Sequence[str] | None = None) -> int:
    """Gives the exit status."""
    try:
        build_app()(args=arguments, prog_name="demur")
    except SystemExit as stop:
        return int(stop.code or 0)
    except (DemurError, OSError) as error:
        from demur.reports.ci_logs import without_commands
        from demur.reports.terminal import printable

        print(f"demur: {without_commands(printable(_in_words(error)))}", file=sys.stderr)
        return COULD_NOT_RUN
    return 0


def _in_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return (f"{error.filename}: " if error.filename else "") + error.strerror.lower()
    return str(error)


def main() -> None:
    atexit.register(gc.freeze)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Closed by whoever started us.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        # A redirected report is the same bytes as one that --output writes, whatever the console's code page.
        redirected = {} if stream.isatty() else {"encoding": "utf-8", "newline": "\n"}
        stream.reconfigure(errors="replace", **redirected)  # type: ignore[union-attr]
    try:
        sys.exit(run())
    except Exception:
        # Python would exit with 1, which says that something was rejected.
        sys.excepthook(*sys.exc_info())
        sys.exit(COULD_NOT_RUN)
