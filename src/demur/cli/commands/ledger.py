import sys
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from demur.cli import options
from demur.core.errors import DemurError, InputError

if TYPE_CHECKING:
    from demur.ledger.database import Database


def register(app: typer.Typer) -> None:
    group = options.new_app()
    group.callback()(_ledger)
    for command in (verify, backup, export, move):
        group.command()(command)
    app.add_typer(group, name="ledger")


def _ledger(
    context: typer.Context, config: options.ConfigOption = None, ledger: options.LedgerOption = None
) -> None:
    """Verify, back up, export or move the ledger."""
    options.pass_on(context, config=config, ledger=ledger)


def verify(
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Check that no row was changed or lost. Exits with 2 if one was."""
    from demur.cli.running import show
    from demur.ledger import verifying

    with _opened(config, ledger) as database:
        rows, problems = verifying.verify(database)
    said = "\n".join(problems) or f"The ledger is sound: {_in_words(rows)}."
    show(chosen, {"ok": not problems, "rows": rows, "problems": problems}, lambda page: page.block(said))
    if problems:
        raise DemurError(f"the ledger {database.name} is damaged; restore a backup")


def backup(
    file: Annotated[Path, typer.Argument(help="A new SQLite file.")],
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Copy the ledger to a file, while it is in use."""
    _copy(str(file), "Backed up", chosen, config, ledger)


def move(
    target: Annotated[str, typer.Argument(metavar="URL", help="An empty PostgreSQL database.")],
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Copy the ledger to another database. The old one is left as it is."""
    _copy(
        target, "Point --ledger or DEMUR_LEDGER at the new ledger from now on. It has", chosen, config, ledger
    )


def export(
    file: Annotated[Path | None, typer.Argument(help="A new file. [default: standard output]")] = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Write every row as JSON Lines."""
    from demur.files import writing
    from demur.ledger import copying

    if file and file.exists():
        raise InputError(f"{file} exists already")
    with (
        _opened(config, ledger) as database,
        writing(file, mode=0o600) if file else nullcontext(sys.stdout) as stream,
    ):
        copying.export(database, stream)


def _opened(config: Path | None, ledger: str | None) -> "closing[Database]":
    from demur.cli.running import open_workspace
    from demur.ledger.database import Database

    return closing(Database(open_workspace(config, ledger).address, create=False))


def _copy(target: str, said: str, chosen: options.Format, config: Path | None, ledger: str | None) -> None:
    from demur.cli.running import show
    from demur.ledger.copying import copy

    with _opened(config, ledger) as database:
        rows = copy(database, target)
    show(chosen, {"rows": rows}, lambda page: page.line(f"{said} {_in_words(rows)}."))


def _in_words(rows: dict[str, int]) -> str:
    return (
        f"{rows['entries']:,} outcomes, {rows['replies']:,} replies and {rows['actions']:,} actions by people"
    )
