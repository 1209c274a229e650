"""What every service shares: one paced connection, and failures that stay failures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any, ClassVar, TypeVar

import orjson
from yarl import URL

from demur.core.manuscript import Reference
from demur.outbound import Outbound
from demur.outbound.consent import Destination
from demur.outbound.http import HttpClient, HttpResponse
from demur.outbound.pacing import Failure, RateLimiter, RequestError
from demur.references.csl import MALFORMED
from demur.references.matching.genres import Genre
from demur.references.matching.records import Record

QUERY_CHARS = 300
USER_AGENT = f"demur/{version('demur')}"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class UnreadableRecord:
    """Stands for one entry of an answer, so that it spoils no other entry and never counts as absent."""

    doi: str | None = None
    """It is None where even the DOI is in doubt."""


Found = list[Record | UnreadableRecord]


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
    """Requests are this many seconds apart, until the service's own headers say otherwise."""
    empty_may_be_outage: ClassVar[bool] = False
    """It has been known to answer with nothing while it is overloaded."""
    refers_on: ClassVar[bool] = False
    """Its job is to redirect, so consent to it covers the host that it names."""

    def __init__(self, access: ServiceAccess) -> None:
        self.access = access
        self.failures: list[str] = []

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
        url, headers = url.update_query(self.credentials()), {"User-Agent": agent, "Accept": accept}
        check = partial(_check, may_lack=may_lack)
        try:
            response = await access.client.get(url, self._limiter_for, headers, configured=True, check=check)
        except RequestError as error:
            self.failures.append(str(error))
            raise
        self.learn_pace(response, limiter)
        return response.body if response.status == 200 else None

    async def get_json(self, path: str, query: Mapping[str, str | int], *, may_lack: bool = False) -> Any:
        body = await self.get(path, query, "application/json", may_lack=may_lack)
        return None if body is None else orjson.loads(body)

    def _limiter_for(self, url: URL) -> RateLimiter | None:
        return self.access.limiter if self.refers_on or url.host == self.access.url.host else None


def _check(response: HttpResponse, *, may_lack: bool) -> None:
    if response.status == 404 and may_lack:
        return
    if response.status != 200:
        raise RequestError(f"HTTP {response.status}", Failure.of_status(response.status))
    if "html" in response.headers.get("content-type", ""):
        raise RequestError("it answered with a web page, perhaps a bot check", Failure.DENIED)


class Resolver(Service):
    batch: ClassVar[int] = 20

    @abstractmethod
    async def resolve(self, dois: Sequence[str]) -> Found:
        """Gives the records that it knows. A DOI that would break a list comes alone."""


class Searcher(Service):
    lists: ClassVar[frozenset[Genre]] = frozenset()
    """A work of these genres should be there."""

    def should_hold(self, reference: Reference, genre: Genre) -> bool:
        return bool(reference.title) and genre in self.lists

    @abstractmethod
    def query(self, reference: Reference) -> str:
        """Gives what to search for; empty if the reference gives this service nothing to go on."""

    @abstractmethod
    async def search(self, query: str) -> Found: ...


def read_each(entries: Iterable[T], read: Callable[[T], Record]) -> Found:
    found: Found = []
    for entry in entries:
        try:
            found.append(read(entry))
        except MALFORMED:
            found.append(UnreadableRecord())
    return found


def breaks_list(doi: str) -> bool:
    return any(mark in doi for mark in ",|+")
