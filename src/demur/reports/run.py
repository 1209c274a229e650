"""A run as the reports see it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from demur.core.entries import Entry
from demur.core.evidence import Finding
from demur.core.routing import Outcome
from demur.outbound import Withheld
from demur.outbound.spending import Usage
from demur.reports.document_rows import DocumentAccount, DocumentRow, document_rows
from demur.reports.draft_comparison import DraftChanges


@dataclass(frozen=True, slots=True)
class RunReport:
    run: str
    summary: Counter[Outcome]
    entries: Callable[[Outcome | None], Iterator[Entry]]
    """Streams those with one outcome, or all, in the order of the input."""
    audits: int = 0
    counts: Mapping[str, int] = field(default_factory=dict)
    """What the manuscripts held: references seen, parsed and checked, and so on."""
    notes: Sequence[str] = ()
    usage: Usage = field(default_factory=Usage)
    reused: int = 0
    withheld: Sequence[Withheld] = ()
    """What a dry run would have sent."""
    was_an_input: Callable[[Path], bool] = field(default=lambda path: False, kw_only=True)
    """Tells whether this run, or another in its ledger, has read a file."""
    accounts: Sequence[DocumentAccount] = field(default=(), kw_only=True)
    is_folder: bool = field(default=False, kw_only=True)
    """The run was of a folder of manuscripts, so its reports lead with a row for each paper."""

    def documents(self) -> list[DocumentRow]:
        """Gives a row for each manuscript, gravest first."""
        return document_rows(self.accounts, self.entries(None))

    def changes(self) -> DraftChanges | None:
        """Gives what was fixed, is still open and is new, if the run was compared with an earlier draft."""
        if not (drafts := {account.file: account.earlier for account in self.accounts if account.earlier}):
            return None
        by_document, changes = defaultdict(list), DraftChanges()
        for entry in self.entries(None):
            if entry.document in drafts:
                by_document[entry.document].append(entry)
        for file, draft in drafts.items():
            changes.add(draft, by_document[file])
        return changes

    def waived(self) -> list[tuple[Entry, Finding]]:
        entries = self.entries(None) if self.accounts else ()
        return [(entry, finding) for entry in entries for finding in entry.evidence.waived]

    @property
    def exit_status(self) -> int:
        if self.summary[Outcome.REJECT]:
            return 1
        return 0 if 0 < self.summary[Outcome.PASS] == self.summary.total() else 3
