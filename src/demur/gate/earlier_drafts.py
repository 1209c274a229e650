"""Reads the draft that `--since` names, as a file or as a run. Nothing of it enters the queue."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from demur.claims import support_probes
from demur.codec import from_plain
from demur.core.entries import Entry, sentence_of
from demur.core.errors import InputError
from demur.core.items import Item, Kind
from demur.core.manuscript import Manuscript
from demur.core.subjects import ManuscriptSubject
from demur.manuscripts.items import JOURNAL_TOPIC, idle_probes, manuscript_items
from demur.manuscripts.outlines import DraftOutline, changed_figures, outline_of
from demur.manuscripts.results import ResultFiles
from demur.manuscripts.screening import ScannedPaper, ScanSettings, screen_one
from demur.manuscripts.tiers import fingerprints
from demur.masking import Masker
from demur.reports.attention import grounds
from demur.reports.draft_comparison import EarlierDraft, EarlierFault, is_fault, text_digest
from demur.reports.explanations import finding_in_words
from demur.workspace import Workspace

_LEAST_SHARED = 0.3
"""Two drafts share this much of their references and numbered sentences. Two papers of a field share less."""


@dataclass(frozen=True, slots=True)
class _ReadDraft:
    outline: DraftOutline
    prints: set[str]
    faults: Sequence[EarlierFault]
    unjudged: Sequence[str] = ()


class EarlierDrafts:
    """It reads at once, so that a wrong name is refused before anything is looked up or paid for."""

    def __init__(self, since: str, settings: ScanSettings, workspace: Workspace) -> None:
        self._since, self._workspace, self._masker = since, workspace, Masker(workspace.config)
        self._paper = screen_one(Path(since), settings) if Path(since).is_file() else None
        self._records = [] if self._paper else workspace.ledger.journal.read(JOURNAL_TOPIC, since)
        if not (self._paper or self._records):
            raise InputError(f"--since: {since} is neither a file nor a run that checked a manuscript")
        self.fingerprints = {each for record in self._records for each in record.body["fingerprints"]}
        self.fingerprints |= fingerprints(self._paper.manuscript) if self._paper else set()

    async def compare(
        self, manuscripts: Sequence[Manuscript], results: ResultFiles
    ) -> dict[str, EarlierDraft]:
        """Gives, by its file, the earlier draft of each manuscript. One that had none gets an empty one."""
        drafts = [await self._of_file(self._paper, results)] if self._paper else self._of_run()
        paired = _paired(manuscripts, drafts)
        return {
            each.file: self._compared(paired[each.file], each)
            if each.file in paired
            else EarlierDraft(self._since)
            for each in manuscripts
        }

    def _compared(self, draft: _ReadDraft, manuscript: Manuscript) -> EarlierDraft:
        idle, sizes = idle_probes(self._workspace.config), outline_of(manuscript).sizes
        faults = (
            replace(fault, is_idle=fault.item_class.partition("/")[2] in idle or _all_in(fault.probes, idle))
            for fault in draft.faults
        )
        changed = changed_figures(draft.outline, manuscript)
        return EarlierDraft(
            self._since,
            tuple(faults),
            tuple(replace(each, text=self._masker.mask(each.text)) for each in changed),
            tuple(size for size in draft.outline.sizes if size not in sizes),
            tuple(size for size in sizes if size not in draft.outline.sizes),
            tuple(draft.unjudged),
        )

    async def _of_file(self, paper: ScannedPaper, results: ResultFiles) -> _ReadDraft:
        """The built-in probes and the registries see it. No model is asked, and no declared check runs."""
        items = (await manuscript_items(paper, results, self._workspace, "", None)).items
        faults = [fault for item in items if (fault := self._fault_in(item))]
        unjudged = [
            text_digest(item.work.output or "") for item in items if item.kind in (Kind.CLAIM, Kind.REFERENCE)
        ]
        return _ReadDraft(outline_of(paper.manuscript), fingerprints(paper.manuscript), faults, unjudged)

    def _fault_in(self, item: Item) -> EarlierFault | None:
        probes = self._workspace.config.probes
        found = [*item.findings, *(each for probe in support_probes() for each in probe.examine(item.work))]
        against = [each for each in found if each.speaks_against]
        if not (against := [each for each in against if each.probe not in (*probes.off, *probes.shadow)]):
            return None
        item, findings = self._masker.mask_item(item, tuple(against))
        if not isinstance(item.subject, ManuscriptSubject):
            return None
        return EarlierFault(
            *(item.id, item.kind, item.item_class, item.location),
            *(item.subject.text, sentence_of(item.subject)),
            tuple(each.probe for each in findings),
            tuple(map(finding_in_words, findings)),
            is_repeated=bool(getattr(item.subject, "places", ())),
        )

    def _of_run(self) -> list[_ReadDraft]:
        faults = defaultdict(list)
        for entry in filter(is_fault, self._workspace.ledger.entries.of_run(self._since)):
            faults[entry.document or ""].append(_fault_of(entry))
        # A run of an older version recorded no outline, and did not say which file an item belongs to.
        if not all("outline" in record.body for record in self._records):
            every = [fault for of_file in faults.values() for fault in of_file]
            return [_ReadDraft(DraftOutline(""), self.fingerprints, every)]
        outlines = [from_plain(DraftOutline, record.body["outline"]) for record in self._records]
        return [
            _ReadDraft(outline, set(record.body["fingerprints"]), faults[outline.file])
            for outline, record in zip(outlines, self._records, strict=True)
        ]


def _all_in(probes: Iterable[str], idle: set[str]) -> bool:
    return bool(probes) and idle.issuperset(probes)


def _fault_of(entry: Entry) -> EarlierFault:
    probes = tuple(found.probe for found in entry.evidence.complaints)
    return EarlierFault(
        *(entry.id, entry.kind, entry.item_class, entry.location, entry.text, entry.sentence),
        *(probes, tuple(grounds(entry))),
        is_repeated=len(entry.places) > 1,
    )


def _paired(manuscripts: Sequence[Manuscript], drafts: Sequence[_ReadDraft]) -> dict[str, _ReadDraft]:
    """Among several, a draft belongs to the manuscript that shares most with it, or else bears its name."""
    if len(manuscripts) == len(drafts) == 1:
        return {manuscripts[0].file: drafts[0]}
    scores = []
    for manuscript in manuscripts:
        ours = {*fingerprints(manuscript), *outline_of(manuscript).figures}
        for place, draft in enumerate(drafts):
            theirs = {*draft.prints, *draft.outline.figures}
            share = len(ours & theirs) / (min(len(ours), len(theirs)) or 1)
            is_named = Path(manuscript.file).name == Path(draft.outline.file).name
            if is_named or share >= _LEAST_SHARED:
                scores.append((share, is_named, manuscript.file, place))
    paired, taken = {}, set()
    for *_, file, place in sorted(scores, reverse=True):
        if file not in paired and place not in taken:
            paired[file] = drafts[place]
            taken.add(place)
    return paired
