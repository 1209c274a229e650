"""Keeps the count of automatic passes and their audits up to date with the ledger."""

from demur.codec import from_json, to_json
from demur.core.evidence import Truth
from demur.core.queue import Action, standing_decision
from demur.core.runs import counted
from demur.ledger import Ledger
from demur.ledger.history import History, in_pages
from demur.risk.bounds import Stratum
from demur.risk.escape_record import EscapeRecord, passed_automatically

SAVED_AS = ("steering", "escapes")
SAVE_EVERY = 1000
"""Entries and actions between two saved counts: the most that a new process has to read."""


class Escapes:
    """A saved count is only a short cut: the logs alone give the same."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._history = ledger, History(ledger.database)
        saved = ledger.journal.latest(*SAVED_AS)
        self.record = from_json(EscapeRecord, to_json(saved.body)) if saved else EscapeRecord()
        self._unsaved = 0

    def catch_up(self) -> EscapeRecord:
        record = self.record
        with self._ledger.database.snapshot():
            entries, actions = self._ledger.entries.last_number(), self._history.last_action()
            if record.passes and actions > record.actions_seen:
                self._revise_answers()
            if entries > record.entries_seen:
                self._add_passes()
        self._unsaved += entries - record.entries_seen + actions - record.actions_seen
        record.entries_seen, record.actions_seen = entries, actions
        return record

    def save(self) -> None:
        if self._unsaved >= SAVE_EVERY:
            self._ledger.journal.append(*SAVED_AS, self.record)
            self._unsaved = 0

    def _revise_answers(self) -> None:
        record = self.record
        for keys in in_pages(self._history.decided_after(record.actions_seen)):
            done = self._ledger.actions.on(keys)
            for entry in self._history.first_passes_of(keys):
                if entry.audit and entry.number <= record.entries_seen:
                    before = [
                        action for action in done[entry.item_key] if action.number <= record.actions_seen
                    ]
                    record.revise(entry, _answer(before), _answer(done[entry.item_key]))

    def _add_passes(self) -> None:
        for page in self._history.first_passes(self.record.entries_seen):
            done = self._ledger.actions.on([entry.item_key for entry in page if entry.audit])
            for entry in filter(passed_automatically, page):
                self.record.add(entry, _answer(done[entry.item_key]))


def _answer(actions: list[Action]) -> Truth | None:
    decision = standing_decision(actions)
    return Truth(decision.act) if decision else None


def not_yet_in_words(max_escape: float, passes: Stratum) -> str:
    remedy = (
        f"Answering the {counted(passes.unanswered, 'open audit')} may lower the bound."
        if passes.unanswered
        else "More good passes, or a higher audit share, would lower the bound."
    )
    return (
        f"The audit cannot yet show that max_escape of {max_escape * 100:g}% holds, "
        f"so any item with a higher risk goes to review. {remedy}"
    )
