"""What every service shares: one paced connection, and failures that stay failures."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, ClassVar

import orjson
from yarl import URL

from demur.core.manuscript import Reference
from demur.outbound.consent import Destination
from demur.outbound.http import FetchError, HttpClient, HttpResponse
from demur.outbound.lanes import Outbound, RateLimiter
from demur.references.matching.genres import Genre
from demur.references.matching.records import Record

PATIENCE = 2
"""After this many failures in a row, a service is left alone for the rest of the run."""
QUERY_CHARS = 300
USER_AGENT = f"demur/{version('demur')}"


class NotSentError(Exception):
    """A dry run: the request was noted, and there is no answer."""


@dataclass(frozen=True, slots=True)
class ServiceAccess:
    """The way to one service. It has no limiter only in a dry run."""

    url: URL
    destination: Destination
    limiter: RateLimiter | None
    client: HttpClient
    outbound: Outbound
    mailto: str | None


class Service(ABC):
    name: ClassVar[str]
    interval: ClassVar[float] = 1.0
    """Seconds between requests, until the service's own headers say otherwise."""
    refers_on: ClassVar[bool] = False
    """Its job is to redirect, so consent to it covers the host that it names."""

    def __init__(self, access: ServiceAccess) -> None:
        self.access = access
        self.failures: list[str] = []
        self._in_a_row = 0
        self._turn = asyncio.Lock()

    def credentials(self) -> Mapping[str, str]:
        """Parameters that are sent, and never shown or stored."""
        return {}

    def learn_pace(self, response: HttpResponse, limiter: RateLimiter) -> None:  # noqa: B027 - most services publish none
        pass

    async def get(
        self, path: str, query: Mapping[str, str | int], accept: str, *, may_lack: bool
    ) -> bytes | None:
        """None is a 404, and only from a path that `may_lack`: from any other it is a failure."""
        access, limiter = self.access, self.access.limiter
        url = (access.url / path).with_query(query)
        if limiter is None:
            access.outbound.withhold(access.destination, f"GET {url.human_repr()}")
            raise NotSentError
        agent = f"{USER_AGENT} (mailto:{access.mailto})" if access.mailto else USER_AGENT
        async with self._turn:
            if self._in_a_row >= PATIENCE:
                raise FetchError(self.failures[-1])
            self._in_a_row += 1
            try:
                url, headers = url.update_query(self.credentials()), {"User-Agent": agent, "Accept": accept}
                response = await access.client.get(url, self._limiter_for, headers, configured=True)
                self.learn_pace(response, limiter)
                body = self._body(response, may_lack)
            except FetchError as error:
                self.failures.append(str(error))
                raise
            self._in_a_row = 0
            return body

    async def get_json(self, path: str, query: Mapping[str, str | int], *, may_lack: bool = False) -> Any:
        body = await self.get(path, query, "application/json", may_lack=may_lack)
        return None if body is None else orjson.loads(body)

    def _limiter_for(self, url: URL) -> RateLimiter | None:
        return self.access.limiter if self.refers_on or url.host == self.access.url.host else None

    def _body(self, response: HttpResponse, may_lack: bool) -> bytes | None:
        if response.status == 404 and may_lack:
            return None
        if response.status == 400:
            self._in_a_row = 0  # The fault is this request's, and the service is up.
        if response.status != 200:
            raise FetchError(f"HTTP {response.status}")
        if "html" in response.headers.get("content-type", ""):
            raise FetchError("it answered with a web page, perhaps a bot check")
        return response.body


class Resolver(Service):
    batch: ClassVar[int] = 20

    @abstractmethod
    async def resolve(self, dois: Sequence[str]) -> list[Record]:
        """The records of those that it knows. A DOI that would break a list comes alone."""


class Searcher(Service):
    lists: ClassVar[frozenset[Genre]] = frozenset()
    """A work of these genres should be there."""

    def should_hold(self, reference: Reference, genre: Genre) -> bool:
        return bool(reference.title) and genre in self.lists

    @abstractmethod
    def query(self, reference: Reference) -> str:
        """What to search for; empty if the reference gives this service nothing to go on."""

    @abstractmethod
    async def search(self, query: str) -> list[Record]: ...


def breaks_list(doi: str) -> bool:
    return any(mark in doi for mark in ",|+")
