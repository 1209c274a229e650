"""A run's manuscripts side by side, gravest first."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from demur.core.entries import Entry
from demur.core.evidence import Weight
from demur.core.routing import Outcome
from demur.reports.draft_comparison import EarlierDraft

NOTHING_FOUND = "nothing-found"
"""The code of the item that stands for a paper in which there was nothing to check."""


@dataclass(frozen=True, slots=True)
class DocumentAccount:
    """What was read of one manuscript, and what was not."""

    file: str
    counts: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    problem: str | None = None
    """Why the file could not be read at all."""
    earlier: EarlierDraft | None = None
    """The draft that `--since` compares it with."""


@dataclass(slots=True)
class DocumentRow:
    account: DocumentAccount
    summary: Counter[Outcome] = field(default_factory=Counter)
    weights: Counter[Weight] = field(default_factory=Counter)
    """It counts the items that were rejected or wait for a person."""
    unread: int = 0
    gravest: Entry | None = None

    def add(self, entry: Entry) -> None:
        self.summary[entry.outcome] += 1
        if entry.outcome is not Outcome.PASS:
            self.unread += any(part.code != NOTHING_FOUND for part in entry.evidence.unread)
        if entry.outcome in (Outcome.REJECT, Outcome.REVIEW):
            self.weights[weight_of(entry)] += 1
            if self.gravest is None or _gravity(entry) > _gravity(self.gravest):
                self.gravest = entry

    @property
    def rank(self) -> tuple[object, ...]:
        """One changed conclusion outranks any number of slips, and a file that was not read any clean one."""
        worst = _gravity(self.gravest) if self.gravest else (0, False)
        counts = [self.weights[weight] for weight in reversed(Weight)]
        return *worst, *counts, bool(self.account.problem), self.unread, not self.summary[Outcome.PASS]


def weight_of(entry: Entry) -> Weight:
    against = (found.weight for found in entry.evidence.complaints if found.speaks_against)
    return max(against, default=Weight.MODERATE)


def _gravity(entry: Entry) -> tuple[int, bool]:
    return weight_of(entry), entry.outcome is Outcome.REJECT


def document_rows(accounts: Sequence[DocumentAccount], entries: Iterable[Entry]) -> list[DocumentRow]:
    rows = {account.file: DocumentRow(account) for account in accounts}
    for entry in entries if rows else ():
        if row := rows.get(entry.document or ""):
            row.add(entry)
    return sorted(rows.values(), key=lambda row: row.rank, reverse=True)
