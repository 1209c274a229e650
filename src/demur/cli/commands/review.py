import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options
from demur.core.evidence import Truth

ClassOption = Annotated[str | None, Option("--class", metavar="CLASS", help="Only this class.")]

SIMPLE_ACTS = {
    "skip": "Leave an item waiting, behind the others.",
    "dismiss": "Close an item without deciding it.",
    "undo": "Take back your last decision, skip or dismissal of an item.",
    "claim": "Keep an item to yourself for half an hour.",
    "release": "Give up your claim or assignment.",
}


def register(app: typer.Typer) -> None:
    group = options.new_app(no_args_is_help=False)
    group.callback(invoke_without_command=True)(review)
    group.command("list")(list_queue)
    group.command()(decide)
    group.command()(assign)
    for name, summary in SIMPLE_ACTS.items():
        group.command(name, help=summary)(_simple_command(name))
    app.add_typer(group, name="review")


def review(
    context: typer.Context,
    item_class: ClassOption = None,
    author: options.AuthorOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Work the queue in the terminal, riskiest first."""
    if options.pass_on(
        context, item_class=item_class, author=author, chosen=chosen, config=config, ledger=ledger
    ):
        return
    if chosen is options.Format.JSON:
        list_queue(item_class, None, chosen, config, ledger)
        return
    from demur.cli.review_prompt import work_the_queue
    from demur.cli.running import author_name, open_workspace

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        work_the_queue(workspace, author_name(author), item_class)


def list_queue(
    item_class: ClassOption = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Only the first N. [default: 100 as text]")
    ] = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """List what waits, with its age and cause."""
    from demur.cli.running import open_workspace, show
    from demur.ledger.tickets import Selection
    from demur.reports.as_json import ticket_json
    from demur.review.decisions import queue
    from demur.review.queue_report import draw_queue

    selection, now = Selection(item_class=item_class), time.time()
    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        total = workspace.ledger.tickets.count(selection)
        most = limit or (100 if chosen is options.Format.TEXT else total)
        waiting = queue(workspace.ledger, selection, most if most < total else None)
    document = {"items": [ticket_json(ticket, entry, now) for ticket, entry in waiting]}
    show(chosen, document, lambda page: draw_queue(page, waiting, total, now))


def decide(
    item_id: options.ItemIdArgument,
    truth: Annotated[
        Truth, Argument(metavar="good|bad", case_sensitive=False, help="What the item really is.")
    ],
    note: options.NoteOption = "",
    run: options.RunOption = None,
    author: options.AuthorOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Record a decision on any item, queued or not."""
    _act(truth, item_id, run, author, chosen, config, ledger, note=note)


def assign(
    item_id: options.ItemIdArgument,
    assignee: Annotated[str, Argument(metavar="NAME", help="The reviewer.")],
    run: options.RunOption = None,
    author: options.AuthorOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Keep an item for a reviewer for three days."""
    _act("assign", item_id, run, author, chosen, config, ledger, assignee=assignee)


def _simple_command(name: str) -> Callable[..., None]:
    def command(
        item_id: options.ItemIdArgument,
        note: options.NoteOption = "",
        run: options.RunOption = None,
        author: options.AuthorOption = None,
        chosen: options.FormatOption = options.Format.TEXT,
        config: options.ConfigOption = None,
        ledger: options.LedgerOption = None,
    ) -> None:
        _act(name, item_id, run, author, chosen, config, ledger, note=note)

    return command


def _act(
    name: str,
    item_id: str,
    run: str | None,
    author: str | None,
    chosen: options.Format,
    config: Path | None,
    ledger: str | None,
    *,
    note: str = "",
    assignee: str | None = None,
) -> None:
    from demur.cli.running import author_name, open_workspace, show
    from demur.core.queue import Act
    from demur.gate.notify import announce_decision
    from demur.review.decisions import act, find_entry
    from demur.review.queue_report import acted_in_words, acted_json

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        entry = find_entry(workspace.ledger, item_id, run)
        acted = act(workspace.ledger, entry, Act(name), author_name(author), note=note, assignee=assignee)
        announce_decision(workspace, acted.action.act)
    show(chosen, acted_json(acted), lambda page: page.line(acted_in_words(acted)))
