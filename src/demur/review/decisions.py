"""Working the queue, and keeping the known reversals."""

import time

from demur.core.entries import Entry
from demur.core.errors import ConflictError, InputError
from demur.core.names import checked_name
from demur.core.queue import Act, Acted, Action, Ticket, after_action, new_ticket, standing, standing_decision
from demur.core.reversals import Change, Classes, Reversal
from demur.ledger import Ledger
from demur.ledger.logs import PAGE
from demur.ledger.tickets import Selection
from demur.workspace import Workspace


def find_entry(ledger: Ledger, item_id: str, run: str | None = None) -> Entry:
    """By the id that `check` printed; the latest run wins."""
    if entry := ledger.entries.latest(item_id, run):
        return entry
    where = f"run {run}" if run else f"the ledger {ledger.database.name}"
    raise InputError(f"no item with the id {item_id!r} in {where}")


def queue(
    ledger: Ledger, selection: Selection, limit: int | None = None, offset: int = 0
) -> list[tuple[Ticket, Entry]]:
    tickets = ledger.tickets.page(selection, limit, offset)
    entries: dict[int, Entry] = {}
    for start in range(0, len(tickets), PAGE):
        entries |= ledger.entries.numbered([ticket.entry for ticket in tickets[start : start + PAGE]])
    return [(ticket, entries[ticket.entry]) for ticket in tickets]


def ticket_of(ledger: Ledger, entry: Entry) -> Ticket:
    return ledger.tickets.of([entry.item_key]).get(entry.item_key) or new_ticket(entry)


def act(
    ledger: Ledger,
    entry: Entry,
    what: Act,
    author: str,
    *,
    note: str = "",
    assignee: str | None = None,
    version: int | None = None,
) -> Acted:
    """`version` is the ticket's as the person saw it; if another has decided since, nothing is written."""
    checked_name(author, "the reviewer's name")
    if what is Act.ASSIGN:
        checked_name(assignee or "", "the assignee's name")
    with ledger.database.write():
        action = Action(what, author, time.time(), note, assignee, entry.number)
        earlier = ledger.actions.on([entry.item_key])[entry.item_key]
        held = ledger.tickets.of([entry.item_key]).get(entry.item_key)
        before = held or new_ticket(entry)
        if version not in (None, before.version):
            last = "".join(f": {done.author} marked it {done.act}" for done in standing(earlier)[-1:])
            raise ConflictError(f"{entry.id} changed while you had it open{last}")
        # An undo restores the state that the ticket's own entry called for, not a later run's.
        ticket = after_action(before, ledger.entries.numbered([before.entry])[before.entry], earlier, action)
        ledger.actions.add(entry.item_key, action)
        if held:
            ledger.tickets.update([ticket])
        else:
            ledger.tickets.open([(ticket, entry)])
        old, new = standing_decision(earlier), standing_decision([*earlier, action])
        reversal = _follow_with_reversals(ledger, entry, old, new, author) if old != new else None
    return Acted(entry, action, ticket, reversal, old if new is action else None)


def _follow_with_reversals(
    ledger: Ledger, entry: Entry, old: Action | None, new: Action | None, author: str
) -> Change | None:
    if not any(past.was_accepted for past in ledger.entries.history(entry.item_key)):
        return None
    if new and new.act is Act.BAD:
        change, note = Change.ADD, f"{entry.id} was accepted, and is bad"
    elif old and old.act is Act.BAD:
        change, note = Change.WITHDRAW, f"{entry.id} is no longer held to be bad"
    else:
        return None
    ledger.reversals.add(Reversal(entry.item_class, change, author, note, entry.item_key))
    return change


def add_reversal(ledger: Ledger, item_class: str, author: str, note: str = "") -> None:
    checked_name(author, "the reviewer's name")
    ledger.reversals.add(Reversal(checked_name(item_class, "the class"), Change.ADD, author, note))


def retire_reversal(workspace: Workspace, item_class: str, author: str, note: str = "") -> None:
    config, ledger = workspace.config, workspace.ledger
    if item_class in Classes(config.routing.known_reversals):
        raise InputError(
            f"{item_class!r} is among known_reversals in the config; remove it there first",
            config.where("routing", "known_reversals"),
        )
    checked_name(author, "the reviewer's name")
    with ledger.database.write():
        if not ledger.reversals.known().causes(item_class):
            raise InputError(f"{item_class!r} is not a known reversal")
        ledger.reversals.add(Reversal(item_class, Change.RETIRE, author, note))
