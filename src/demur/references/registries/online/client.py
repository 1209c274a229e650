"""The services that may be asked, with the batching and the cache in front of them."""

from collections.abc import Awaitable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from yarl import URL

from demur.config.registries import RegistriesConfig
from demur.core.manuscript import Reference
from demur.outbound import Outbound
from demur.outbound.consent import Destination, host_of
from demur.outbound.http import HttpClient
from demur.outbound.pacing import RequestError
from demur.references.csl import MALFORMED
from demur.references.matching.genres import genre_of
from demur.references.matching.records import Answer, Record
from demur.references.registries.online.arxiv import Arxiv
from demur.references.registries.online.cache import AnswerCache
from demur.references.registries.online.crossref import Crossref
from demur.references.registries.online.datacite import DataCite
from demur.references.registries.online.dblp import Dblp
from demur.references.registries.online.doi import Agencies, DoiOrg
from demur.references.registries.online.openalex import OpenAlex
from demur.references.registries.online.service import (
    Found,
    NotSentError,
    Resolver,
    Searcher,
    Service,
    ServiceAccess,
    UnreadableRecord,
    breaks_list,
)

AnyService = TypeVar("AnyService", bound=Service)
_UNREADABLE = "its answer could not be read"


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
            if (outcome := await _attempt(service, service.resolve(batch))) is not None:
                for doi in batch:
                    answers[doi] = _answer(service, outcome, doi)
                    self._keep(service, _question(service, "doi", doi), answers[doi])
        return answers

    async def search(self, kind: type[Searcher], reference: Reference) -> Answer | None:
        if not (service := self._open(kind)) or not (query := service.query(reference)):
            return None
        question = _question(service, "search", query)
        if (records := self._cache.get(question)) is not None:
            answer = Answer(service.name, tuple(records))
        elif (outcome := await _attempt(service, service.search(query))) is not None:
            answer = _answer(service, outcome)
            self._keep(service, question, answer)
        else:
            return None
        should_hold = not answer.failure and service.should_hold(reference, genre_of(reference))
        return replace(answer, should_hold=should_hold)

    def _keep(self, service: Service, question: str, answer: Answer) -> None:
        if not answer.failure and (answer.records or not service.empty_may_be_outage):
            self._cache.put(question, answer.records)

    def _open(self, kind: type[AnyService]) -> AnyService | None:
        return next((service for service in self._services if isinstance(service, kind)), None)


def open_services(
    config: RegistriesConfig, outbound: Outbound, client: HttpClient
) -> tuple[list[Service], list[str]]:
    """Gives the services that have consent, and the names of the rest. One question covers them all."""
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


async def _attempt(service: Service, request: Awaitable[Found]) -> Found | str | None:
    """Gives what was found, or why the look-up failed, or None in a dry run."""
    try:
        return await request
    except NotSentError:
        return None
    except RequestError as error:
        return str(error)
    except MALFORMED:
        service.failures.append(_UNREADABLE)
        return _UNREADABLE


def _answer(service: Service, outcome: Found | str, doi: str | None = None) -> Answer:
    """Picks out what concerns one DOI; for a search, everything does."""
    if isinstance(outcome, str):
        return Answer(service.name, failure=outcome)
    records = tuple(one for one in outcome if isinstance(one, Record) and doi in (None, one.doi))
    unreadable = any(isinstance(one, UnreadableRecord) and one.doi in (None, doi) for one in outcome)
    if not unreadable or (doi and records):
        return Answer(service.name, records)
    service.failures.append(_UNREADABLE)
    return Answer(service.name, records, failure=_UNREADABLE)
