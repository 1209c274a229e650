"""The services that may be asked, with the batching and the cache in front of them."""

from collections.abc import Awaitable, Iterable, Iterator
from typing import TypeVar

from yarl import URL

from demur.config.registries import RegistriesConfig
from demur.core.manuscript import Reference
from demur.outbound.consent import Destination, host_of
from demur.outbound.http import FetchError, HttpClient
from demur.outbound.lanes import Outbound
from demur.references.matching.genres import genre_of
from demur.references.matching.records import Answer, Record
from demur.references.registries.csl import MALFORMED
from demur.references.registries.online.arxiv import Arxiv
from demur.references.registries.online.cache import AnswerCache
from demur.references.registries.online.crossref import Crossref
from demur.references.registries.online.datacite import DataCite
from demur.references.registries.online.dblp import Dblp
from demur.references.registries.online.doi import Agencies, DoiOrg
from demur.references.registries.online.openalex import OpenAlex
from demur.references.registries.online.service import (
    NotSentError,
    Resolver,
    Searcher,
    Service,
    ServiceAccess,
    breaks_list,
)

AnyService = TypeVar("AnyService", bound=Service)


class RegistryClient:
    def __init__(self, services: Iterable[Service], cache: AnswerCache) -> None:
        self._services = list(services)
        self._cache = cache

    async def resolve(self, kind: type[Resolver], dois: Iterable[str]) -> dict[str, Answer]:
        """An answer for each DOI; none at all from a service that may not be asked."""
        if not (service := self._open(kind)):
            return {}
        known = {doi: self._cache.get(_question(service, "doi", doi)) for doi in dois}
        answers = {
            doi: Answer(service.name, tuple(found)) for doi, found in known.items() if found is not None
        }
        for batch in _batches([doi for doi in known if doi not in answers], service.batch):
            if whole := await _attempt(service, service.resolve(batch)):
                for doi in batch:
                    records = tuple(record for record in whole.records if record.doi == doi)
                    answers[doi] = Answer(service.name, records, failure=whole.failure)
                    if not whole.failure:
                        self._cache.put(_question(service, "doi", doi), records)
        return answers

    async def search(self, kind: type[Searcher], reference: Reference) -> Answer | None:
        if not (service := self._open(kind)) or not (query := service.query(reference)):
            return None
        question = _question(service, "search", query)
        records: Iterable[Record] | None = self._cache.get(question)
        if records is None:
            answer = await _attempt(service, service.search(query))
            if answer is None or answer.failure:
                return answer
            self._cache.put(question, records := answer.records)
        return Answer(
            service.name, tuple(records), should_hold=service.should_hold(reference, genre_of(reference))
        )

    def _open(self, kind: type[AnyService]) -> AnyService | None:
        return next((service for service in self._services if isinstance(service, kind)), None)


def open_services(
    config: RegistriesConfig, outbound: Outbound, client: HttpClient
) -> tuple[list[Service], list[str]]:
    """The services that have consent, and the names of the rest. One question covers them all."""
    at = config.urls
    urls: dict[type[Service], str] = {
        Crossref: str(at.crossref),
        DoiOrg: str(at.doi),
        DataCite: str(at.datacite),
        Arxiv: str(at.arxiv),
        OpenAlex: str(at.openalex),
        Dblp: str(at.dblp),
    }
    unnamed = {
        kind: url for kind, url in urls.items() if not outbound.consent.names(_destination({kind: url}))
    }
    services: list[Service] = []
    refused = []
    for kind, url in urls.items():
        own = _destination({kind: url})
        limiter = outbound.limiter(
            _destination(unnamed) if kind in unnamed else own, kind.name, 1, kind.interval
        )
        if limiter is None and not outbound.dry_run:
            refused.append(kind.name)
            continue
        access = ServiceAccess(URL(url), own, limiter, client, outbound, config.mailto)
        services += [kind(access), Agencies(access)] if kind is DoiOrg else [kind(access)]
    return services, refused


def _destination(urls: dict[type[Service], str]) -> Destination:
    hosts = ",".join(dict.fromkeys(map(host_of, urls.values())))
    return Destination(hosts, ", ".join(kind.name for kind in urls), "reference details")


def _question(service: Service, kind: str, subject: str) -> str:
    return f"{service.name} {service.access.url} {kind} {subject}"


def _batches(dois: list[str], size: int) -> Iterator[list[str]]:
    listed = [doi for doi in dois if not breaks_list(doi)]
    yield from (listed[start : start + size] for start in range(0, len(listed), size))
    yield from ([doi] for doi in dois if breaks_list(doi))


async def _attempt(service: Service, request: Awaitable[list[Record]]) -> Answer | None:
    try:
        return Answer(service.name, tuple(await request))
    except NotSentError:
        return None
    except FetchError as error:
        return Answer(service.name, failure=str(error))
    except MALFORMED:
        service.failures.append("its answer could not be read")
        return Answer(service.name, failure=service.failures[-1])
