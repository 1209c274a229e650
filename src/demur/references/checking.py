"""Checks a manuscript's references: registry files first, then the services, then for retractions."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from demur.config.registries import RegistriesConfig
from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.items import Item, Kind, Work
from demur.core.manuscript import Manuscript
from demur.core.subjects import ComparedField, RecordLink, ReferenceStatus, ReferenceSubject
from demur.outbound import Outbound
from demur.references.lint import lint
from demur.references.matching.corrections import corrections
from demur.references.matching.genres import genre_of
from demur.references.matching.identifiers import clean_doi
from demur.references.matching.records import Record
from demur.references.registries.files import read_csl, record_from_entry
from demur.references.registries.lookups import ReferenceLookup
from demur.references.registries.offline import OfflineRegistry
from demur.references.registries.online.consulting import consult_online
from demur.references.registries.retractions import add_retractions

PROBE = "registry"

_NO_NOTICES_ASKED = "Retractions were not looked for: add --retractions FILE, or consent to Crossref."
_NO_NOTICES_KNOWN = (
    "The online services could say nothing of retractions, since they gave no record under these references' "
    "DOIs. With --retractions FILE, retractions are also found by title."
)


@dataclass(frozen=True, slots=True)
class CheckedReferences:
    items: list[Item] = field(default_factory=list)
    sources: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    """Each citation key has the content type and body of a verified abstract, or of the cited page."""
    notes: list[str] = field(default_factory=list)
    """What was not consulted, and why."""


async def check_references(
    manuscript: Manuscript,
    config: RegistriesConfig,
    outbound: Outbound,
    *,
    today: date,
    cache: Path,
    read_bibtex: Callable[[Path], Manuscript],
) -> CheckedReferences:
    """`read_bibtex` reads a .bib file that serves as a registry."""
    lookups = [ReferenceLookup(reference, today.year) for reference in manuscript.references]
    if not lookups:
        return CheckedReferences()
    for path in dict.fromkeys(config.files):
        is_bibtex = path.suffix.lower() in (".bib", ".bibtex")
        read = partial(_records_of_entries, read_bibtex) if is_bibtex else read_csl
        with closing(OfflineRegistry(path, cache, read)) as registry:
            _consult_offline(registry, lookups)
    notes, could_ask = await consult_online(lookups, config, outbound, cache)
    if config.retractions:
        add_retractions(config.retractions, lookups)
    elif not any(lookup.searched_for_notices for lookup in lookups):
        notes.append(_NO_NOTICES_KNOWN if could_ask else _NO_NOTICES_ASKED)
    sources = {lookup.reference.key: source for lookup in lookups if (source := lookup.source())}
    return CheckedReferences([_item(lookup) for lookup in lookups], sources, notes)


def _consult_offline(registry: OfflineRegistry, lookups: Sequence[ReferenceLookup]) -> None:
    for lookup in lookups:
        if not lookup.settled:
            lookup.add(registry.look_up(lookup.reference))
        if not lookup.settled:
            lookup.add_if_new(registry.search(lookup.reference))


def _records_of_entries(read: Callable[[Path], Manuscript], path: Path) -> Iterable[Record]:
    return [record_from_entry(path.name, entry) for entry in read(path).references]


def _item(lookup: ReferenceLookup) -> Item:
    reference, verdict = lookup.reference, lookup.conclude()
    rows, record = (verdict.match.rows, verdict.match.record) if verdict.match else ((), None)
    mends = corrections(verdict.match) if verdict.match else {}
    is_grave = verdict.result is ProbeResult.REFUTES or verdict.status is ReferenceStatus.RETRACTED
    return Item(
        Work(reference.key, f"reference/{genre_of(reference)}", output=reference.text),
        reference.location,
        Kind.REFERENCE,
        findings=(
            Finding(
                PROBE,
                verdict.result,
                verdict.message,
                upstream=verdict.sources,
                code=verdict.status.value,
                basis=lookup.basis(),
                weight=Weight.MAJOR if is_grave else Weight.MODERATE,
            ),
            *(() if verdict.status is ReferenceStatus.VERIFIED else lint(reference)),
        ),
        subject=ReferenceSubject(
            reference.text,
            reference.title,
            verdict.status,
            clean_doi(reference.doi),
            reference.url,
            reference.year,
            tuple(
                ComparedField(row.field, row.cited, row.found, row.agrees, row.note, mends.get(row.field, ()))
                for row in rows
            ),
            RecordLink(record.source, record.id, record.url) if record else None,
        ),
    )
