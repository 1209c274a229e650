"""Where items stand, as far as a reviewer may know it. Until it is decided, an audit is a review like any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from demur.core.entries import Decision, Entry
from demur.core.queue import State, Ticket, new_ticket
from demur.core.routing import Outcome, Route
from demur.ledger import Ledger
from demur.ledger.logs import PAGE


@dataclass(frozen=True, slots=True)
class ItemStanding:
    entry: Entry
    ticket: Ticket
    decision: Decision | None
    """The person's word, if it holds for this entry's evidence."""

    @property
    def outcome(self) -> Outcome:
        settled = self.decision and self.decision.settles(self.entry.evidence)
        return settled.outcome if settled else outcome_shown(self.entry, self.ticket)

    @property
    def as_it_stands(self) -> Entry:
        return replace(self.entry, route=Route(self.outcome, ()))


def outcome_shown(entry: Entry, ticket: Ticket) -> Outcome:
    could_be_audit = entry.audit or (ticket.audit and entry.outcome is Outcome.PASS)
    return Outcome.REVIEW if could_be_audit and ticket.state is not State.DECIDED else entry.outcome


def standings(ledger: Ledger, entries: Sequence[Entry]) -> list[ItemStanding]:
    found = []
    for start in range(0, len(entries), PAGE):
        some = entries[start : start + PAGE]
        tickets = ledger.tickets.of([entry.item_key for entry in some])
        decided = [key for key, ticket in tickets.items() if ticket.state is State.DECIDED]
        decisions = ledger.actions.decisions_on(decided)
        for entry in some:
            decision = decisions.get(entry.item_key)
            holds = decision and decision.settles(entry.evidence)
            ticket = tickets.get(entry.item_key) or new_ticket(entry)
            found.append(ItemStanding(entry, ticket, decision if holds else None))
    return found
