"""The whole story of an outcome, from the ledger alone."""

from demur.core.entries import Entry
from demur.ledger import Ledger
from demur.review.decisions import ticket_of
from demur.review.story import Story


def explain(ledger: Ledger, entry: Entry) -> Story:
    record = ledger.journal.latest("run", entry.run)
    settings = record.body if record else {}
    known = ledger.reversals.known(as_of=entry.reversals_seen)
    return Story(
        entry,
        ledger.entries.item(entry),
        ticket_of(ledger, entry),
        settings,
        known_reversals=sorted(known.classes(settings.get("routing", {}).get("known_reversals", ()))),
        class_reversals=known.causes(entry.item_class),
        other_runs=[past for past in ledger.entries.history(entry.item_key) if past.number != entry.number],
        actions=ledger.actions.on([entry.item_key])[entry.item_key],
    )
