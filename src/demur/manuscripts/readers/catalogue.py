"""A manuscript's references, and the keys, numbers and addresses by which its text may call them."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.manuscripts.readers.draft import Draft
from demur.references.parsing.identifiers import page_of

if TYPE_CHECKING:
    from demur.manuscripts.readers.lists import ReferenceList

_Work = tuple[str, str, int | None] | None


def _refuse_too_many(count: int, location: Location) -> None:
    if count > limits.REFERENCES:
        raise InputError(f"more than the limit of {limits.REFERENCES:,} references", Location(location.file))


class Catalogue:
    def __init__(self, draft: Draft, lists: list["ReferenceList"]) -> None:
        self.entries: dict[str, Reference] = {}
        self.cited: set[str] = set()
        self._folded: dict[str, str] = {}
        self._by_page: dict[str, str] = {}
        self._by_work: dict[_Work, str] = {}
        self._repeats: dict[str, int] = {}
        _refuse_too_many(sum(len(found.entries) for found in lists), Location(draft.file))
        for reference in draft.references:
            self.add(reference, reference.key)
        self._optional = {
            self.add(entry, entry.key) for entry in draft.library if entry.key not in self.entries
        }
        self._positions = [found.position for found in lists]
        self._numberings = [self._add_list(found) for found in lists]
        self.labels = {label: key for numbering in self._numberings for label, key in numbering.items()}
        self.numbers_shown = bool(self.labels) or not lists
        if not self.labels:
            self.labels = {key: key for key in self.entries if key.isdecimal() and key not in self._optional}
        self._restarts = len(self.labels) < sum(map(len, self._numberings))

    def add(self, reference: Reference, wanted: str) -> str:
        """Gives its key: the one wanted, with a number added if that is taken."""
        _refuse_too_many(len(self.entries) + 1, reference.location)
        key = wanted
        while key in self.entries:
            self._repeats[wanted] = self._repeats.get(wanted, 1) + 1
            key = f"{wanted}-{self._repeats[wanted]}"
        self.entries[key] = reference if key == reference.key else replace(reference, key=key)
        self._folded.setdefault(key.casefold(), key)
        if reference.url:
            self._by_page.setdefault(page_of(reference.url), key)
        if work := _work(reference):
            self._by_work.setdefault(work, key)
        return key

    def key_of(self, cited: str) -> str | None:
        """BibTeX matches keys without regard to case."""
        return cited if cited in self.entries else self._folded.get(cited.casefold())

    def key_at(self, url: str) -> str | None:
        return self._by_page.get(page_of(url))

    def labels_for(self, position: int) -> Mapping[str, str]:
        """Where each section numbers its sources afresh, a marker means the next list."""
        if not self._restarts:
            return self.labels
        return self._numberings[min(bisect_left(self._positions, position + 1), len(self._positions) - 1)]

    def printed(self) -> tuple[Reference, ...]:
        left_out = set(self.uncited())
        return tuple(entry for key, entry in self.entries.items() if key not in left_out)

    def uncited(self) -> tuple[str, ...]:
        return tuple(key for key in self.entries if key in self._optional and key not in self.cited)

    def _add_list(self, found: "ReferenceList") -> dict[str, str]:
        """A source that a footnote or an earlier list gave is one reference."""
        numbering: dict[str, str] = {}
        own: set[str] = set()
        for label, reference in found.references():
            key = self.key_at(reference.url) if reference.url else self._by_work.get(_work(reference))
            if key is None or key in own:
                key = self.add(reference, label or str(len(self.entries) + 1))
                own.add(key)
            if label:
                numbering.setdefault(label, key)
        return numbering


def _work(reference: Reference) -> _Work:
    """The first author, title and year, which a footnote and a bibliography give alike."""
    if not (reference.title and reference.authors):
        return None
    return reference.authors[0].casefold(), reference.title.casefold(), reference.year
