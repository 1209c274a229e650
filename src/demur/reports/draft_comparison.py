"""Compares a manuscript's findings with those of its earlier draft: fixed, still open, and new."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from demur.core.entries import Entry
from demur.core.items import Kind
from demur.core.location import Location
from demur.core.reasons import Reason
from demur.core.routing import Outcome

_LEAST_LIKENESS = 0.7
"""Two sentences that share this much of their words are one sentence, edited."""
_WORD = re.compile(r"\d*\.?\d+|\w+")
_HIDE_REFERENCES = ("unread/unread-list", "unread/damaged-entry")


@dataclass(frozen=True, slots=True)
class EarlierFault:
    """An item of the earlier draft that was rejected, or waited for a person."""

    id: str
    kind: Kind
    item_class: str
    location: Location
    text: str
    sentence: str
    probes: tuple[str, ...]
    grounds: tuple[str, ...]
    is_repeated: bool = False
    is_idle: bool = False
    """What found it did not run this time, so its absence says nothing."""


@dataclass(frozen=True, slots=True)
class ChangedFigures:
    """A sentence or a table's row that kept its words, with each figure in it that did not stay."""

    location: Location
    text: str
    figures: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class EarlierDraft:
    name: str
    faults: tuple[EarlierFault, ...] = ()
    figures: tuple[ChangedFigures, ...] = ()
    sizes_gone: tuple[int, ...] = ()
    sizes_new: tuple[int, ...] = ()
    """The sample sizes that only this draft states, as `sizes_gone` are those of the earlier one."""
    unjudged: tuple[str, ...] = ()
    """The digests of its claims and references, where no model was asked about them."""


@dataclass(frozen=True, slots=True)
class FaultHistory:
    """One fault across two drafts. It lacks the side on which no such item was found."""

    before: EarlierFault | None
    now: Entry | None

    @property
    def is_rechecked(self) -> bool:
        return self.now is not None and is_fault(self.now)


@dataclass(slots=True)
class DraftChanges:
    drafts: list[EarlierDraft] = field(default_factory=list)
    fixed: list[FaultHistory] = field(default_factory=list)
    open: list[FaultHistory] = field(default_factory=list)
    new: list[FaultHistory] = field(default_factory=list)

    def add(self, draft: EarlierDraft, entries: Sequence[Entry]) -> None:
        """`entries` are those of the manuscript that follows `draft`."""
        self.drafts.append(draft)
        partners = _partners(draft.faults, entries)
        unread = [entry for entry in entries if entry.kind is Kind.UNREAD]
        for place, fault in enumerate(draft.faults):
            now = partners.get(place)
            if now and not is_fault(now) and _is_excused(now):
                continue
            stands = _may_stand(now) if now else fault.is_idle or _may_be_unread(fault, unread)
            (self.open if stands else self.fixed).append(FaultHistory(fault, now))
        paired, unjudged = {entry.position for entry in partners.values()}, set(draft.unjudged)
        for entry in entries:
            if is_fault(entry) and entry.position not in paired:
                is_old = not entry.evidence.complaints and text_digest(entry.text) in unjudged
                (self.open if is_old else self.new).append(FaultHistory(None, entry))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def is_fault(entry: Entry) -> bool:
    return entry.outcome in (Outcome.REJECT, Outcome.REVIEW) and entry.from_manuscript


def _is_excused(entry: Entry) -> bool:
    """A finding that was waived, or that a person accepted, is neither fixed nor open."""
    return bool(
        entry.evidence.waived or (Reason.DECIDED in entry.route.reasons and entry.evidence.complaints)
    )


def _may_stand(entry: Entry) -> bool:
    """A claim is unchecked when no judge is asked, even though the probes have cleared it."""
    return is_fault(entry) or (entry.outcome is Outcome.UNCHECKED and entry.kind is not Kind.CLAIM)


def _may_be_unread(fault: EarlierFault, unread: Iterable[Entry]) -> bool:
    words = _words(fault.text)
    return any(
        (fault.kind is Kind.REFERENCE and entry.item_class in _HIDE_REFERENCES)
        or entry.excerpt in fault.probes
        or len(words & _words(entry.excerpt)) >= _LEAST_LIKENESS * len(words)
        for entry in unread
    )


def _partners(faults: Sequence[EarlierFault], entries: Sequence[Entry]) -> dict[int, Entry]:
    """Gives, by a fault's place, the item that it has become. The surest ways to tell come first."""
    partners: dict[int, Entry] = {}
    free = {entry.position: entry for entry in entries if entry.from_manuscript}
    for pairs in (_unchanged, _edited, _reworded):
        waiting = {place: fault for place, fault in enumerate(faults) if place not in partners}
        for place, position in pairs(waiting, list(free.values())):
            if place not in partners and position in free:
                partners[place] = free.pop(position)
    return partners


def _unchanged(faults: Mapping[int, EarlierFault], entries: Sequence[Entry]) -> Iterator[tuple[int, int]]:
    """A fault that stood in several places is unchanged for as long as it stands in one."""
    for place, entry in _of_same_text(faults, entries):
        if entry.sentence == faults[place].sentence or (faults[place].is_repeated and is_fault(entry)):
            yield place, entry.position


def _edited(faults: Mapping[int, EarlierFault], entries: Sequence[Entry]) -> Iterator[tuple[int, int]]:
    worded = [(entry, _words(entry.sentence), _words(entry.text)) for entry in entries] if faults else []
    pairs = []
    for place, fault in faults.items():
        sentence, text = _words(fault.sentence), _words(fault.text)
        for entry, its_sentence, its_text in worded:
            if _is_comparable(fault, entry):
                likeness = 1.0 if _keeps_key(fault, entry) else _likeness(sentence, its_sentence)
                if likeness >= _LEAST_LIKENESS:
                    pairs.append((-likeness - _likeness(text, its_text), place, entry.position))
    return ((place, position) for _, place, position in sorted(pairs))


def _reworded(faults: Mapping[int, EarlierFault], entries: Sequence[Entry]) -> Iterator[tuple[int, int]]:
    """The sentence is another, and the fault in it is the same."""
    return ((place, entry.position) for place, entry in _of_same_text(faults, entries) if is_fault(entry))


def _of_same_text(
    faults: Mapping[int, EarlierFault], entries: Sequence[Entry]
) -> Iterator[tuple[int, Entry]]:
    by_text = defaultdict(list)
    for entry in sorted(entries, key=is_fault, reverse=True):
        by_text[entry.text].append(entry)
    for place, fault in faults.items():
        yield from ((place, entry) for entry in by_text[fault.text] if _is_comparable(fault, entry))


def _is_comparable(fault: EarlierFault, entry: Entry) -> bool:
    return fault.kind is entry.kind and (
        fault.kind is Kind.REFERENCE
        or fault.item_class == entry.item_class
        or any(found.probe in fault.probes for found in entry.evidence.findings)
    )


def _keeps_key(fault: EarlierFault, entry: Entry) -> bool:
    """A citation key follows its entry from draft to draft, and a number in the list does not."""
    is_key = fault.location.file.lower().endswith(".bib") and not fault.id.isdecimal()
    return fault.kind is Kind.REFERENCE and is_key and fault.id == entry.id


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
