"""One reviewer's session, in the terminal or a browser: what comes next, and what can be taken back."""

import threading
import time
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
    _claimed_until: float = 0.0
    """When that claim ends. If the ticket says otherwise, someone has assigned the item since."""
    _latest: tuple[int, Acted] | None = None
    """The last action, after the version of the ticket that it was made on."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def act(
        self, entry: Entry, what: Act, version: int, note: str = "", assignee: str | None = None
    ) -> Acted:
        """A request that comes twice, as after a double click, is recorded once and answered alike."""
        with self._lock:
            acted = self._repeated(entry, what, version, note) or self._act(
                entry, what, version, note, assignee
            )
            self._latest = version, acted
        return acted

    def assign(self, entry: Entry, version: int, assignee: str, holder_seen: str, note: str = "") -> Acted:
        """Takes the item from its holder only if the reviewer saw that this person holds it."""
        with self.ledger.database.write():
            holder = ticket_of(self.ledger, entry).held_by(time.time())
            if holder not in (None, self.reviewer, holder_seen, assignee):
                raise ConflictError(f"{holder} has taken {entry.id} since you opened it")
            return self._act(entry, Act.ASSIGN, version, note, assignee)

    def _repeated(self, entry: Entry, what: Act, version: int, note: str) -> Acted | None:
        if self._latest is None or what not in (*STATE_AFTER, Act.UNDO):
            return None
        made_on, acted = self._latest
        if (made_on, acted.action.entry, acted.action.act, acted.action.note) != (
            version,
            entry.number,
            what,
            note,
        ):
            return None
        ticket = ticket_of(self.ledger, entry)
        # An undo goes on to claim the item, so its ticket has a new holder.
        stands = ticket.version == acted.ticket.version if what is Act.UNDO else ticket == acted.ticket
        return acted if stands else None

    def _act(self, entry: Entry, what: Act, version: int, note: str, assignee: str | None) -> Acted:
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
        """Gives what an undo would take back: the latest that nobody has changed since."""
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
        if entry:
            with suppress(ConflictError), self.ledger.database.write():
                if self._is_own_claim(ticket_of(self.ledger, entry)):
                    act(self.ledger, entry, Act.RELEASE, self.reviewer)

    def _is_own_claim(self, ticket: Ticket) -> bool:
        return (ticket.holder, ticket.held_until) == (self.reviewer, self._claimed_until)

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
        if ticket.held_by(claim.action.at) is None or self._is_own_claim(ticket):
            self._in_hand, self._claimed_until = entry, claim.ticket.held_until

    def _forget(self, entry: Entry) -> None:
        if ours := [acted for acted in list(self._done) if acted.entry.item_key == entry.item_key]:
            self._done.remove(ours[-1])
