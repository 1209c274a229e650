"""The ledger's automatic passes and their audits, now and at earlier points."""

from dataclasses import dataclass, field

from demur.core.entries import Entry
from demur.core.evidence import Truth
from demur.risk.bounds import Audits

MOST_MARKS = 60


def passed_automatically(entry: Entry) -> bool:
    return entry.kind.takes_judgement and entry.route.reasons in (("panel_passed",), ("confirmed",))


@dataclass(slots=True)
class Mark:
    """The passes up to one entry, with the answers that their audits have had since."""

    entry: int
    at: float
    audits: Audits


@dataclass(slots=True)
class EscapeRecord:
    """Each item counts once, as it stood at its first pass."""

    entries_seen: int = 0
    actions_seen: int = 0
    passes: int = 0
    latest: Mark = field(default_factory=lambda: Mark(0, 0.0, Audits()))
    earlier: list[Mark] = field(default_factory=list)
    stride: int = 1
    """Passes between two of the earlier marks. It doubles whenever there are too many."""

    def add(self, entry: Entry, answer: Truth | None) -> None:
        latest = self.latest
        if self.passes and self.passes % self.stride == 0:
            self.earlier.append(Mark(latest.entry, latest.at, latest.audits.copy()))
        if len(self.earlier) == MOST_MARKS:
            self.earlier, self.stride = self.earlier[1::2], self.stride * 2
        self.passes += 1
        latest.entry, latest.at = entry.number, entry.at
        latest.audits.at(entry.audit_chance).add(audited=entry.audit, answer=answer)

    def revise(self, entry: Entry, old: Truth | None, new: Truth | None) -> None:
        """The answer to the audit of a pass that was added before has changed."""
        for mark in (*self.earlier, self.latest):
            if mark.entry >= entry.number:
                mark.audits.at(entry.audit_chance).revise(old, new)
