"""One reviewer's session, in the terminal or a browser: what comes next, and what can be taken back."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace

from demur.core.entries import Entry
from demur.core.errors import ConflictError
from demur.core.queue import STATE_AFTER, Act, Acted, State, Ticket
from demur.ledger import Ledger
from demur.ledger.tickets import Selection
from demur.review.decisions import act, queue, ticket_of

MOST_UNDOS = 50


@dataclass(slots=True)
class ReviewSession:
    ledger: Ledger
    reviewer: str
    _done: deque[Acted] = field(default_factory=lambda: deque(maxlen=MOST_UNDOS))
    _skipped: set[str] = field(default_factory=set)
    _in_hand: Entry | None = None
    """The item that was claimed only because it came next, and so is released when the reviewer moves on."""

    def act(
        self, entry: Entry, what: Act, version: int, note: str = "", assignee: str | None = None
    ) -> Acted:
        acted = act(self.ledger, entry, what, self.reviewer, note=note, assignee=assignee, version=version)
        if self._in_hand and self._in_hand.item_key == entry.item_key:
            self._in_hand = None
        if what is Act.SKIP:
            self._skipped.add(entry.item_key)
        if what in STATE_AFTER:
            self._done.append(acted)
        elif what is Act.UNDO:
            self._forget(entry)
            self.put_down()
            with suppress(ConflictError):
                self._take(acted.ticket, entry)
        return acted

    def last_done(self) -> Acted | None:
        """What an undo would take back: the latest that nobody has changed since."""
        for acted in reversed(list(self._done)):
            ticket = ticket_of(self.ledger, acted.entry)
            if (ticket.version, ticket.state) == (acted.ticket.version, acted.ticket.state):
                return acted
        return None

    def take_next(self, among: Selection) -> Entry | None:
        """Choosing and claiming are one transaction, so two people never get the same item."""
        with self.ledger.database.write():
            found = self._next(among)
            if not (found and self._in_hand and found[1].item_key == self._in_hand.item_key):
                self.put_down()
            if found:
                self._take(*found)
        return found[1] if found else None

    def put_down(self) -> None:
        entry, self._in_hand = self._in_hand, None
        if entry and ticket_of(self.ledger, entry).holder == self.reviewer:
            with suppress(ConflictError):
                act(self.ledger, entry, Act.RELEASE, self.reviewer)

    def _next(self, among: Selection) -> tuple[Ticket, Entry] | None:
        """The reviewer's own items come first. What they have skipped does not come round again."""
        free = replace(among, free_for=self.reviewer)
        for selection, limit in (
            (replace(among, held_by=self.reviewer), 1),
            (replace(free, states=(State.OPEN,)), 1),
            (replace(free, states=(State.SKIPPED,)), len(self._skipped) + 1),
        ):
            for ticket, entry in queue(self.ledger, selection, limit):
                if selection.held_by or ticket.state is State.OPEN or entry.item_key not in self._skipped:
                    return ticket, entry
        return None

    def _take(self, ticket: Ticket, entry: Entry) -> None:
        claim = act(self.ledger, entry, Act.CLAIM, self.reviewer)
        if ticket.held_by(claim.action.at) is None:
            self._in_hand = entry

    def _forget(self, entry: Entry) -> None:
        if ours := [acted for acted in list(self._done) if acted.entry.item_key == entry.item_key]:
            self._done.remove(ours[-1])
