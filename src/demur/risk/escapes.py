"""Counts the ledger's automatic passes and their audits, now and at earlier points."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from demur.codec import from_json, to_json
from demur.core.entries import Entry
from demur.core.evidence import Truth
from demur.core.queue import Action, standing_decision
from demur.core.reasons import Reason
from demur.core.runs import counted
from demur.ledger import Ledger
from demur.ledger.history import History, in_pages
from demur.risk.bounds import AuditSample, PassCounts

SAVED_AS = ("risk", "escapes")
SAVE_EVERY = 200
"""The entries and actions between two saved counts, which is the most that a new process has to read."""
MOST_SNAPSHOTS = 60


def passed_automatically(entry: Entry) -> bool:
    return entry.kind.takes_judgement and entry.route.reasons in ((Reason.PANEL_PASSED,), (Reason.CONFIRMED,))


def stratum_of(entry: Entry, audits: AuditSample) -> PassCounts:
    return audits.at(entry.audit_chance, entry.max_escape)


@dataclass(slots=True)
class AuditSnapshot:
    """The passes up to one entry, with what people have said of them since."""

    entry: int
    at: float
    audits: AuditSample


@dataclass(slots=True)
class EscapeRecord:
    """The passes so far. Each item counts once, as it stood at its first pass."""

    entries_seen: int = 0
    actions_seen: int = 0
    passes: int = 0
    latest: AuditSnapshot = field(default_factory=lambda: AuditSnapshot(0, 0.0, AuditSample()))
    earlier: list[AuditSnapshot] = field(default_factory=list)
    stride: int = 1
    """The passes between two earlier snapshots. It doubles whenever there are too many."""

    def add(self, entry: Entry, answer: Truth | None) -> None:
        latest = self.latest
        if self.passes and self.passes % self.stride == 0:
            self.earlier.append(AuditSnapshot(latest.entry, latest.at, latest.audits.copy()))
        if len(self.earlier) == MOST_SNAPSHOTS:
            self.earlier, self.stride = self.earlier[1::2], self.stride * 2
        self.passes += 1
        latest.entry, latest.at = entry.number, entry.at
        stratum_of(entry, latest.audits).add(audited=entry.audit, answer=answer)

    def revise(self, entry: Entry, old: Truth | None, new: Truth | None) -> None:
        """A person's word on a pass that was added before has changed."""
        for snapshot in (*self.earlier, self.latest):
            if snapshot.entry >= entry.number:
                stratum_of(entry, snapshot.audits).revise(old, new, audited=entry.audit)


class EscapeCounter:
    """Keeps an `EscapeRecord` up to date. A saved one is only a short cut: the logs alone give the same."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._history = ledger, History(ledger.database)
        saved = ledger.journal.latest(*SAVED_AS)
        self.record = from_json(EscapeRecord, to_json(saved.body)) if saved else EscapeRecord()
        self._unsaved = 0

    def catch_up(self) -> EscapeRecord:
        record = self.record
        with self._ledger.database.snapshot():
            entries, actions = self._history.last_numbers()
            if record.passes and actions > record.actions_seen:
                self._revise_answers()
            if entries > record.entries_seen:
                for entry, answer in _answered(self._ledger, self._history.first_passes(record.entries_seen)):
                    record.add(entry, answer)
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
            for entry in filter(passed_automatically, self._history.first_passes_of(keys)):
                if entry.number <= record.entries_seen:
                    actions = done[entry.item_key]
                    before = [action for action in actions if action.number <= record.actions_seen]
                    record.revise(entry, _answer(before), _answer(actions))


def audits_of_run(ledger: Ledger, run: str) -> AuditSample:
    """The items that first passed in this run. One that had passed before was drawn in that earlier run."""
    audits = AuditSample()
    for entry, answer in _answered(ledger, History(ledger.database).first_passes_in(run)):
        stratum_of(entry, audits).add(audited=entry.audit, answer=answer)
    return audits


def not_yet_in_words(max_escape: float, passes: PassCounts) -> str:
    remedy = (
        f"Answering the {counted(passes.unanswered, 'open audit')} may lower the bound."
        if passes.unanswered
        else "More good passes, or a higher audit share, would lower the bound."
    )
    return (
        f"The audit cannot yet show that max_escape of {max_escape * 100:g}% holds, "
        f"so any item with a higher risk goes to review. {remedy}"
    )


def _answered(ledger: Ledger, pages: Iterable[list[Entry]]) -> Iterator[tuple[Entry, Truth | None]]:
    """The automatic passes among these entries, each with the decision on it that stands."""
    for page in pages:
        done = ledger.actions.on([entry.item_key for entry in page])
        yield from ((entry, _answer(done[entry.item_key])) for entry in page if passed_automatically(entry))


def _answer(actions: list[Action]) -> Truth | None:
    decision = standing_decision(actions)
    return Truth(decision.act) if decision else None
