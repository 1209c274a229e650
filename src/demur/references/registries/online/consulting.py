"""The order of asking: by identifier, then by search for what is unsettled, then for retractions."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import aclosing, closing
from dataclasses import replace
from pathlib import Path

from demur.config.registries import RegistriesConfig
from demur.outbound import Outbound
from demur.outbound.http import HttpClient
from demur.references.matching.genres import Genre, genre_of
from demur.references.matching.identifiers import arxiv_year, cited_dois, is_arxiv
from demur.references.matching.records import Answer
from demur.references.registries.lookups import ReferenceLookup
from demur.references.registries.online.arxiv import Arxiv
from demur.references.registries.online.cache import AnswerCache
from demur.references.registries.online.client import RegistryClient, open_services
from demur.references.registries.online.crossref import Crossref
from demur.references.registries.online.datacite import DataCite
from demur.references.registries.online.dblp import Dblp
from demur.references.registries.online.doi import Agencies, DoiOrg
from demur.references.registries.online.openalex import OpenAlex
from demur.references.registries.online.pages import Pages
from demur.references.registries.online.service import Searcher

# The likeliest holder first. OpenAlex comes late, since its searches draw on a daily budget.
_SEARCHES: dict[Genre, tuple[type[Searcher], ...]] = {
    Genre.ARTICLE: (Crossref, Dblp, OpenAlex),
    Genre.CONFERENCE: (Dblp, Crossref, OpenAlex, Arxiv),
    Genre.PREPRINT: (Arxiv, Dblp, Crossref, OpenAlex),
    Genre.BOOK: (Crossref, OpenAlex),
    Genre.WEB: (Crossref, Dblp),
    Genre.OTHER: (Crossref, Dblp, Arxiv, OpenAlex),
    Genre.LEGAL: (),
}
_KNOW_RETRACTIONS = (Crossref, OpenAlex)


async def consult_online(
    lookups: Sequence[ReferenceLookup], config: RegistriesConfig, outbound: Outbound, cache: Path
) -> tuple[list[str], bool]:
    """Adds to each look-up what the services and its own URL say.

    Gives notes on what was not consulted, and whether a service that knows of retractions had consent.
    """
    async with aclosing(HttpClient()) as client:
        services, refused = open_services(config, outbound, client)
        pages = Pages(outbound, client)
        await pages.visit(lookups)
        if services:
            with closing(AnswerCache(cache)) as kept:
                registries = RegistryClient(services, kept)
                await _by_identifier(registries, lookups)
                await asyncio.gather(*(_by_search(registries, lookup) for lookup in lookups))
                await _for_retractions(registries, lookups)
    notes = [f"Not consulted, for lack of consent: {', '.join(refused)}."] if refused else []
    if pages.refused and not outbound.dry_run:
        notes.append(f"Cited URLs not fetched, for lack of consent: {pages.refused}.")
    notes += [f"Look-ups failed at {one.name}: {one.failures[-1]}." for one in services if one.failures]
    return notes, any(isinstance(service, _KNOW_RETRACTIONS) for service in services)


async def _by_identifier(registries: RegistryClient, lookups: Sequence[ReferenceLookup]) -> None:
    answers: dict[str, list[Answer]] = {doi: [] for one in lookups for doi in cited_dois(one.reference)}

    def keep(found: dict[str, Answer]) -> None:
        for doi, answer in found.items():
            answers[doi].append(answer)

    def lacking(dois: Iterable[str]) -> list[str]:
        return [doi for doi in dois if not any(one.records or one.unregistered for one in answers[doi])]

    # One malformed id makes arXiv refuse the whole list.
    preprints = [doi for doi in answers if is_arxiv(doi) and arxiv_year(doi)]
    others = [doi for doi in answers if not is_arxiv(doi)]
    keep(await registries.resolve(Crossref, others))
    keep(at_arxiv := await registries.resolve(Arxiv, preprints))
    keep(at_datacite := await registries.resolve(DataCite, lacking([*preprints, *others])))
    # arXiv answers with an empty feed while it is overloaded, so an absence there needs a second witness.
    absent = [doi for doi, answer in at_arxiv.items() if _is_empty(answer)]
    unconfirmed = lacking(doi for doi in absent if not _is_empty(at_datacite.get(doi)))
    at_doi_org = await registries.resolve(DoiOrg, [*lacking(others), *unconfirmed])
    for doi in absent:
        confirmed = _is_empty(at_datacite.get(doi)) or _is_empty(at_doi_org.get(doi))
        doubt = "it gave an empty answer, which neither DataCite nor doi.org confirmed"
        answers[doi][0] = (
            Answer(Arxiv.name, unregistered=doi) if confirmed else Answer(Arxiv.name, failure=doubt)
        )
    # What the issuer of DOIs does not know does not exist. No other service can say so.
    keep(
        {
            doi: replace(answer, records=(), unregistered=doi if _is_empty(answer) else None)
            for doi, answer in at_doi_org.items()
            if not is_arxiv(doi)
        }
    )
    keep(await registries.resolve(Agencies, [doi for doi, answer in at_doi_org.items() if answer.records]))
    keep(await registries.resolve(OpenAlex, lacking(others)))
    for lookup in lookups:
        for answer in (answer for doi in cited_dois(lookup.reference) for answer in answers[doi]):
            lookup.add(answer)


def _is_empty(answer: Answer | None) -> bool:
    return answer is not None and not answer.records and not answer.failure


async def _by_search(registries: RegistryClient, lookup: ReferenceLookup) -> None:
    reference = lookup.reference
    genre = genre_of(reference)
    for service in _SEARCHES[genre] if genre is not Genre.WEB or reference.authors else ():
        if not lookup.settled and (answer := await registries.search(service, reference)):
            lookup.add(answer)


async def _for_retractions(registries: RegistryClient, lookups: Sequence[ReferenceLookup]) -> None:
    """Each of the two misses retractions that the other knows. These answers do not reopen the match."""
    dois = [doi for lookup in lookups if lookup.record for doi in lookup.dois if not is_arxiv(doi)]
    for service in _KNOW_RETRACTIONS:
        answers = await registries.resolve(service, dois)
        for lookup in lookups:
            for answer in (answers[doi] for doi in lookup.dois if doi in answers):
                lookup.notices += [notice for record in answer.records for notice in record.notices]
                if answer.records:
                    lookup.searched_for_notices.append(answer.source)
