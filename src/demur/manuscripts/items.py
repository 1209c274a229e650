"""Turns a manuscript into items: its references, cited claims, statistics and numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from demur.config import Config
from demur.config.manuscript import ManuscriptConfig
from demur.core.items import Item, Kind
from demur.core.manuscript import Manuscript
from demur.core.subjects import CitingSentence, ReferenceStatus, ReferenceSubject
from demur.manuscripts.cited_claims import cited_claims
from demur.manuscripts.impact import Impact
from demur.manuscripts.order import arrange
from demur.manuscripts.outlines import outline_of
from demur.manuscripts.readers import read_manuscript
from demur.manuscripts.results import ResultFiles
from demur.manuscripts.revisions import follow_revision
from demur.manuscripts.screening import ScannedPaper
from demur.manuscripts.tiers import Sampling, citing_sentences, fingerprints, marked_keys, place
from demur.references.checking import check_references
from demur.references.lint import LINT
from demur.workspace import Workspace

JOURNAL_TOPIC = "manuscript"

_MOST_CITING = 20


@dataclass(frozen=True, slots=True)
class ManuscriptItems:
    items: list[Item]
    """References in the order of their list, then the rest in reading order."""
    counts: dict[str, int]
    notes: list[str]
    """What was not checked, and why."""


async def manuscript_items(
    paper: ScannedPaper, results: ResultFiles, workspace: Workspace, run: str, earlier: set[str] | None
) -> ManuscriptItems:
    """It records nothing. `earlier` are the fingerprints of the draft that this one is compared with."""
    config = workspace.config.manuscript
    manuscript, scan = paper.manuscript, paper.scan
    marks, idle_marks = _marks(manuscript, config)
    checked = await check_references(
        manuscript,
        workspace.config.registries,
        workspace.outbound,
        today=datetime.now(UTC).date(),
        cache=workspace.cache,
        read_bibtex=read_manuscript,
    )
    references = _with_tiers(checked.items, manuscript, config, marks, earlier, run)
    claims = cited_claims(manuscript, config.sources, checked.sources)
    off = workspace.config.probes.off
    if LINT in off:
        references = [
            replace(item, findings=tuple(f for f in item.findings if f.probe != LINT)) for item in references
        ]
    rest = [*(item for item in claims.items if not _is_switched_off(item, off)), *scan.items]
    statistics = sum(item.kind is Kind.STATISTIC for item in scan.items)
    counts = {
        "references_seen": len(manuscript.references),
        "references_parsed": sum(reference.parsed for reference in manuscript.references),
        "references_checked": sum(
            _reference(item).status is not ReferenceStatus.UNCHECKED for item in references
        ),
        "citations_without_entry": len(manuscript.missing),
        "claims_seen": claims.seen,
        "claims_checked": sum(item.work.source is not None for item in claims.items),
        "statistics_seen": statistics + scan.statistics_left,
        "statistics_checked": statistics,
        "numbers_checked": sum(item.kind is Kind.NUMBER for item in scan.items),
        "result_files": results.files,
    }
    notes = [*manuscript.notes, *checked.notes, *_left_out(manuscript), *map(str, scan.remarks)]
    notes += [*claims.notes, *idle_marks]
    unread = map(Item.for_unread, (*manuscript.unread, *scan.unread, *results.unread))
    items = [*references, *arrange(rest, manuscript), *unread]
    return ManuscriptItems(items, counts, notes)


def record_draft(
    manuscript: Manuscript, items: Sequence[Item], workspace: Workspace, run: str, since: str | None
) -> list[Item]:
    """Keeps what a later `--since` needs, and gives the items with their lineage."""
    body = {"fingerprints": sorted(fingerprints(manuscript)), "outline": outline_of(manuscript)}
    workspace.ledger.journal.append(JOURNAL_TOPIC, run, body)
    idle = idle_probes(workspace.config)
    return follow_revision(manuscript, items, workspace.ledger, run, since=since, idle_probes=idle)


def idle_probes(config: Config) -> set[str]:
    """Gives the probes that are off, or that lack the folder in which they look."""
    folders = {"cited": config.manuscript.sources, "results": config.manuscript.results}
    return {*config.probes.off, *(probe for probe, folder in folders.items() if not folder)}


def _marks(manuscript: Manuscript, config: ManuscriptConfig) -> tuple[dict[Impact, set[str]], list[str]]:
    """Gives the references that the user marked, and a note for each mark that fits none."""
    given = {Impact.DISPUTED: config.disputed, Impact.METHODS_CRITICAL: config.methods_critical}
    meant = {mark: marked_keys(manuscript, mark) for marks in given.values() for mark in marks}
    idle = [
        f"The mark {mark!r} fits no citation key and no citing sentence" for mark in meant if not meant[mark]
    ]
    return {impact: {key for mark in marks for key in meant[mark]} for impact, marks in given.items()}, idle


def _with_tiers(
    items: Sequence[Item],
    manuscript: Manuscript,
    config: ManuscriptConfig,
    marks: dict[Impact, set[str]],
    earlier: set[str] | None,
    run: str,
) -> list[Item]:
    occasion = "" if "seed" in config.model_fields_set else run
    sampling = Sampling(config.sample_share, config.sample_least, config.sample_most, config.seed, occasion)
    placements, citing = place(manuscript, sampling, marks, earlier), citing_sentences(manuscript)
    tiered = []
    for item in items:
        placement = placements[item.id]
        sentences = tuple(
            CitingSentence(each.text[:1000], str(each.location), each.location.section)
            for each in citing[item.id][:_MOST_CITING]
        )
        subject = replace(
            _reference(item), tier=placement.tier, tier_reasons=placement.reasons, citing=sentences
        )
        tiered.append(replace(item, subject=subject))
    return tiered


def _reference(item: Item) -> ReferenceSubject:
    assert isinstance(item.subject, ReferenceSubject)
    return item.subject


def _is_switched_off(item: Item, off: Sequence[str]) -> bool:
    """An item that only a probe brought up goes with that probe, or it would stay unchecked for ever."""
    return item.work.source is None and all(finding.probe in off for finding in item.findings)


def _left_out(manuscript: Manuscript) -> Iterator[str]:
    if not manuscript.references:
        yield "No list of references was found, so none was checked"
    for reference in manuscript.references:
        if not reference.parsed:
            yield f"{reference.location}: this entry could not be parsed: {reference.text[:120]}"
    if manuscript.uncited:
        yield f"Entries that are never cited were not checked: {', '.join(manuscript.uncited)}"
