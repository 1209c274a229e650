from typing import Annotated

import typer

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(explain)


def explain(
    item_id: options.ItemIdArgument,
    run: options.RunOption = None,
    whole: Annotated[bool, typer.Option("--whole", help="Show all of the item's text.")] = False,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Tell the whole story of an item's outcome."""
    from demur.cli.running import open_workspace, show
    from demur.review.decisions import find_entry
    from demur.review.explain import draw_explanation, explain, explanation_json

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        explanation = explain(workspace.ledger, find_entry(workspace.ledger, item_id, run))
    show(chosen, explanation_json(explanation), lambda page: draw_explanation(page, explanation, whole=whole))
