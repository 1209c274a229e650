"""`demur reversals`: each class that has had a wrong pass, and how far it is on its way back."""

from collections.abc import Sequence
from dataclasses import dataclass

from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.names import checked_name
from demur.core.reversals import Classes, Reversal, ReversalChange
from demur.ledger import Ledger
from demur.reports.terminal import Page
from demur.reports.times import timestamp
from demur.risk.reversals import plan_for
from demur.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ClassProgress:
    item_class: str
    known: bool
    """Whether it is a known reversal now. If not, it has earned its way back to sampling."""
    configured: bool
    causes: Sequence[Reversal]
    clean_reviews: int
    needed: int | None
    """The clean reviews in a row that return it to sampling, or None if no number will."""

    @property
    def wrong_passes(self) -> int:
        return sum(cause.item_key is not None for cause in self.causes)

    @property
    def in_words(self) -> str:
        if not self.known:
            return "back to sampling"
        if self.configured:
            return "stays, by the config"
        return "stays until retired" if self.needed is None else f"{self.clean_reviews:,} of {self.needed:,}"


def progress_by_class(workspace: Workspace) -> list[ClassProgress]:
    """The known reversals first, and each group in the order of the names."""
    log = workspace.ledger.reversals.log()
    plan = plan_for(workspace.config.routing, log.clean_runs())
    listed = (
        ClassProgress(
            name,
            known=name in plan,
            configured=name in plan.always,
            causes=log.causes(name),
            clean_reviews=plan.clean_run(name) or 0,
            needed=None if name in plan.always else plan.clearance,
        )
        for name in Classes((*plan.always, *plan.clean_runs))
    )
    return sorted(listed, key=lambda row: (not row.known, row.item_class))


def add_reversal(ledger: Ledger, item_class: str, author: str, note: str = "") -> None:
    checked_name(author, "the reviewer's name")
    ledger.reversals.add(Reversal(checked_name(item_class, "the class"), ReversalChange.ADD, author, note))


def retire_reversal(workspace: Workspace, item_class: str, author: str, note: str = "") -> None:
    config, ledger = workspace.config, workspace.ledger
    if item_class in Classes(config.routing.known_reversals):
        raise InputError(
            f"{item_class!r} is among known_reversals in the config; remove it there first",
            config.where("routing", "known_reversals"),
        )
    checked_name(author, "the reviewer's name")
    with ledger.database.write():
        if not ledger.reversals.log().causes(item_class):
            raise InputError(f"{item_class!r} is not a known reversal")
        ledger.reversals.add(Reversal(item_class, ReversalChange.RETIRE, author, note))


def reversals_json(listed: Sequence[ClassProgress]) -> Json:
    return {
        "reversals": [_class_json(row) for row in listed if row.known],
        "back_to_sampling": [_class_json(row) for row in listed if not row.known],
    }


def _class_json(row: ClassProgress) -> Json:
    first = row.causes[0] if row.causes else None
    return {
        "class": row.item_class,
        "wrong_passes": row.wrong_passes,
        "since": timestamp(first.at) if first else None,
        "author": first.author if first else None,
        "note": first.note if first else "in the config",
        "clean_reviews": row.clean_reviews,
        "clean_reviews_needed": row.needed,
    }


def draw_reversals(page: Page, listed: Sequence[ClassProgress]) -> None:
    known = [row for row in listed if row.known]
    if known:
        headings = ("class", "latest cause", "clean reviews in a row", "wrong passes")
        rows = ((row.item_class, _latest_cause(row), row.in_words, row.wrong_passes) for row in known)
        page.table(headings, rows, text_columns=3)
    else:
        page.line("No class is a known reversal. One becomes so when a person finds a wrong pass in it.")
    if needed := next((row.needed for row in known if row.needed), None):
        page.blank()
        page.line(f"A class returns to sampling after {needed:,} clean reviews in a row.")
    if returned := [row.item_class for row in listed if not row.known]:
        page.blank()
        page.line(f"Back to sampling, until their next wrong pass: {', '.join(returned)}.")


def _latest_cause(row: ClassProgress) -> str:
    if not row.causes:
        return "in the config"
    cause = row.causes[-1]
    return f"{timestamp(cause.at)[:10]}, {cause.author}" + (f": {cause.note}" if cause.note else "")
