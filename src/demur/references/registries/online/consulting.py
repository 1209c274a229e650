"""The order of asking: by identifier, then by search for what is unsettled, then for retractions."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import aclosing, closing
from dataclasses import replace
from pathlib import Path

from demur.config.registries import RegistriesConfig
from demur.outbound.http import HttpClient
from demur.outbound.lanes import Outbound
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


async def consult_online(
    lookups: Sequence[ReferenceLookup], config: RegistriesConfig, outbound: Outbound, cache: Path
) -> list[str]:
    """Adds to each lookup what the services and its own URL say. Gives notes on what was not consulted."""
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
    return notes + [f"Look-ups failed at {one.name}: {one.failures[-1]}." for one in services if one.failures]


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
    keep(_as_authority(await registries.resolve(Arxiv, preprints)))
    keep(await registries.resolve(DataCite, lacking([*preprints, *others])))
    registered = _as_authority(await registries.resolve(DoiOrg, lacking(others)))
    keep({doi: replace(answer, records=()) for doi, answer in registered.items()})
    keep(await registries.resolve(Agencies, [doi for doi, answer in registered.items() if answer.records]))
    keep(await registries.resolve(OpenAlex, lacking(others)))
    for lookup in lookups:
        for answer in (answer for doi in cited_dois(lookup.reference) for answer in answers[doi]):
            lookup.add(answer)


def _as_authority(answers: dict[str, Answer]) -> dict[str, Answer]:
    """What the issuer of identifiers does not know does not exist. No other service can say so."""
    return {
        doi: answer if answer.records or answer.failure else replace(answer, unregistered=doi)
        for doi, answer in answers.items()
    }


async def _by_search(registries: RegistryClient, lookup: ReferenceLookup) -> None:
    reference = lookup.reference
    genre = genre_of(reference)
    for service in _SEARCHES[genre] if genre is not Genre.WEB or reference.authors else ():
        if not lookup.settled and (answer := await registries.search(service, reference)):
            lookup.add(answer)


async def _for_retractions(registries: RegistryClient, lookups: Sequence[ReferenceLookup]) -> None:
    """Each of the two misses retractions that the other knows. These answers do not reopen the match."""
    dois = [doi for lookup in lookups if lookup.record for doi in lookup.dois if not is_arxiv(doi)]
    for service in (Crossref, OpenAlex):
        answers = await registries.resolve(service, dois)
        for lookup in lookups:
            for answer in (answers[doi] for doi in lookup.dois if doi in answers):
                lookup.notices += [notice for record in answer.records for notice in record.notices]
                if answer.records:
                    lookup.searched_for_notices.append(answer.source)
