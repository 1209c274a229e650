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
from demur.outbound.http import Client, FetchError, Reply
from demur.outbound.lanes import Lane, Outbound
from demur.references.matching.genres import Genre
from demur.references.matching.records import Record

PATIENCE = 2
"""After this many failures in a row, a service is left alone for the rest of the run."""
QUERY_CHARS = 300
USER_AGENT = f"demur/{version('demur')}"


class NotSentError(Exception):
    """A dry run: the request was noted, and there is no answer."""


@dataclass(frozen=True, slots=True)
class Line:
    """The way to one service. It has no lane only in a dry run."""

    url: URL
    destination: Destination
    lane: Lane | None
    client: Client
    outbound: Outbound
    mailto: str | None


class Service(ABC):
    name: ClassVar[str]
    interval: ClassVar[float] = 1.0
    """Seconds between requests, until the service's own headers say otherwise."""
    refers_on: ClassVar[bool] = False
    """Its job is to redirect, so consent to it covers the host that it names."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.failures: list[str] = []
        self._in_a_row = 0
        self._turn = asyncio.Lock()

    def credentials(self) -> Mapping[str, str]:
        """Parameters that are sent, and never shown or stored."""
        return {}

    def learn_pace(self, reply: Reply, lane: Lane) -> None:  # noqa: B027 - most services publish none
        pass

    async def get(
        self, path: str, query: Mapping[str, str | int], accept: str, *, may_lack: bool
    ) -> bytes | None:
        """None is a 404, and only from a path that `may_lack`: from any other it is a failure."""
        line, lane = self.line, self.line.lane
        url = (line.url / path).with_query(query)
        if lane is None:
            line.outbound.withhold(line.destination, f"GET {url.human_repr()}")
            raise NotSentError
        agent = f"{USER_AGENT} (mailto:{line.mailto})" if line.mailto else USER_AGENT
        async with self._turn:
            if self._in_a_row >= PATIENCE:
                raise FetchError(self.failures[-1])
            self._in_a_row += 1
            try:
                url, headers = url.update_query(self.credentials()), {"User-Agent": agent, "Accept": accept}
                reply = await line.client.get(url, self._lane_to, headers, configured=True)
                self.learn_pace(reply, lane)
                body = self._body(reply, may_lack)
            except FetchError as error:
                self.failures.append(str(error))
                raise
            self._in_a_row = 0
            return body

    async def get_json(self, path: str, query: Mapping[str, str | int], *, may_lack: bool = False) -> Any:
        body = await self.get(path, query, "application/json", may_lack=may_lack)
        return None if body is None else orjson.loads(body)

    def _lane_to(self, url: URL) -> Lane | None:
        return self.line.lane if self.refers_on or url.host == self.line.url.host else None

    def _body(self, reply: Reply, may_lack: bool) -> bytes | None:
        if reply.status == 404 and may_lack:
            return None
        if reply.status == 400:
            self._in_a_row = 0  # The fault is this request's, and the service is up.
        if reply.status != 200:
            raise FetchError(f"HTTP {reply.status}")
        if "html" in reply.headers.get("content-type", ""):
            raise FetchError("it answered with a web page, perhaps a bot check")
        return reply.body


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
