from typing import TYPE_CHECKING, Annotated

import typer

from demur.cli import options

if TYPE_CHECKING:
    from demur.workspace import Workspace

ItemClass = Annotated[str, typer.Argument(metavar="CLASS", help="The class, as its items give it.")]


def register(app: typer.Typer) -> None:
    group = options.new_app(no_args_is_help=False)
    group.callback(invoke_without_command=True)(reversals)
    group.command("list")(list_reversals)
    group.command()(add)
    group.command()(retire)
    app.add_typer(group, name="reversals")


def reversals(
    context: typer.Context,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """List, add and retire the classes that have had a wrong pass."""
    if not options.pass_on(context, chosen=chosen, config=config, ledger=ledger):
        list_reversals(chosen, config, ledger)


def list_reversals(
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """List the known reversals, with each one's progress back to sampling."""
    from demur.cli.running import open_workspace

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        _show(workspace, chosen)


def add(
    item_class: ItemClass,
    note: options.NoteOption = "",
    author: options.AuthorOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Make a class a known reversal."""
    from demur.cli.running import author_name, open_workspace
    from demur.review.reversals import add_reversal

    with open_workspace(config, ledger) as workspace:
        add_reversal(workspace.ledger, item_class, author_name(author), note)
        _show(workspace, chosen)


def retire(
    item_class: ItemClass,
    note: options.NoteOption = "",
    author: options.AuthorOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Trust a class again, until its next wrong pass."""
    from demur.cli.running import author_name, open_workspace
    from demur.review.reversals import retire_reversal

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        retire_reversal(workspace, item_class, author_name(author), note)
        _show(workspace, chosen)


def _show(workspace: "Workspace", chosen: options.Format) -> None:
    from demur.cli.running import show
    from demur.review.reversals import draw_reversals, progress_by_class, reversals_json

    listed = progress_by_class(workspace)
    show(chosen, reversals_json(listed), lambda page: draw_reversals(page, listed))
