"""Finding an item, and recording what a person does with it."""

import time
from collections.abc import Sequence

from demur.config import Config
from demur.core.entries import Entry, nothing_new
from demur.core.errors import ConflictError, InputError
from demur.core.names import checked_name
from demur.core.queue import Act, Acted, Action, Ticket, after_action, new_ticket, standing, standing_decision
from demur.core.reversals import Reversal, ReversalChange
from demur.ledger import Ledger
from demur.ledger.logs import PAGE
from demur.ledger.tickets import Selection
from demur.masking import Masker
from demur.reports.terminal import one_line
from demur.risk.reversals import has_wrong_pass

HANDLE_CHARS = 6
MOST_CHOICES = 8


class UnknownIdError(InputError):
    """No item has the id."""


class AmbiguousIdError(InputError):
    """The id could mean any of several items."""

    def __init__(self, item_id: str, choices: Sequence[Entry]) -> None:
        lines = [f"  {handle(entry)}  {entry.outcome}, {named(entry)}" for entry in choices[:MOST_CHOICES]]
        more = [f"  and {len(choices) - MOST_CHOICES} more"] if len(choices) > MOST_CHOICES else []
        question = f"the id {item_id!r} could mean {len(choices)} items; name one of them, or its run:"
        super().__init__("\n".join([question, *lines, *more]))
        self.choices = choices


def handle(entry: Entry) -> str:
    """Gives a form of the id that means this item alone."""
    return f"{entry.id}@{entry.item_key[:HANDLE_CHARS]}"


def named(entry: Entry) -> str:
    """Gives an item's file and text, by which a person can tell that it is the one meant."""
    return f"{entry.location}: “{one_line(entry.text, 80)}”" if entry.text else str(entry.location)


def find_entry(ledger: Ledger, item_id: str, run: str | None = None) -> Entry:
    """Finds an item by the id that `check` printed, or by its handle. It never guesses."""
    found = _latest_versions(ledger.entries.with_id(item_id, run))
    name, _, key = item_id.rpartition("@")
    if not found and len(key) >= HANDLE_CHARS:
        found = [entry for entry in ledger.entries.with_id(name, run) if entry.item_key.startswith(key)]
    if len(found) > 1:
        raise AmbiguousIdError(item_id, found)
    if not found:
        where = f"run {run}" if run else f"the ledger {ledger.database.name}"
        raise UnknownIdError(f"no item with the id {item_id!r} in {where}")
    return found[0]


def _latest_versions(newest_first: Sequence[Entry]) -> list[Entry]:
    latest: list[Entry] = []
    for entry in newest_first:
        if not any(_is_version_of(entry, later) for later in latest):
            latest.append(entry)
    return latest


def _is_version_of(earlier: Entry, later: Entry) -> bool:
    if earlier.lineage:
        return earlier.lineage == later.lineage
    # Format 1 recorded no lineage, so there a name in the same file has to do.
    file = earlier.location.file
    return file == later.location.file and not file.startswith("<") and not earlier.id.isdecimal()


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
    note = note and Masker(Config()).mask(note)
    with ledger.database.write():
        action = Action(what, author, time.time(), note, assignee, entry.number)
        earlier = ledger.actions.on([entry.item_key])[entry.item_key]
        held = ledger.tickets.of([entry.item_key]).get(entry.item_key)
        before = held or new_ticket(entry)
        if version not in (None, before.version):
            last = "".join(f": {done.author} marked it {done.act}" for done in standing(earlier)[-1:])
            raise ConflictError(f"{entry.id} changed while you had it open{last}")
        queued = ledger.entries.numbered([before.entry])[before.entry]
        is_stale = what is Act.GOOD and queued.number > entry.number
        if is_stale and not nothing_new(entry.evidence, queued.evidence, entry.kind):
            raise ConflictError(f"a later run found something new against {entry.id}; look at it again")
        # An undo restores the state that the ticket's own entry called for, not a later run's.
        ticket = after_action(before, queued, earlier, action)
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
) -> ReversalChange | None:
    """Records what a changed decision means for the item's class, and gives the change that matters most."""
    before, after = (action.act if action else None for action in (old, new))
    if before is after is Act.GOOD or not any(
        past.was_accepted for past in ledger.entries.history(entry.item_key)
    ):
        return None

    def record(change: ReversalChange, note: str) -> ReversalChange:
        ledger.reversals.add(Reversal(entry.item_class, change, author, f"{entry.id} {note}", entry.item_key))
        return change

    if after is Act.BAD:
        return record(ReversalChange.ADD, "was accepted, and is bad")
    withdrawn = record(ReversalChange.WITHDRAW, "is no longer held to be bad") if before is Act.BAD else None
    if not has_wrong_pass(ledger, entry.item_class):
        return withdrawn
    if after is Act.GOOD:
        clean = record(ReversalChange.CLEAN, "was accepted, and is good")
        return withdrawn or clean
    if before is Act.GOOD:
        record(ReversalChange.WITHDRAW, "is no longer held to be good")
    return withdrawn
