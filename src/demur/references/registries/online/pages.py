"""Fetches the pages that references link to."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from html.parser import HTMLParser

from yarl import URL

from demur.core import limits
from demur.outbound import Outbound
from demur.outbound.consent import Destination, host_of
from demur.outbound.http import HttpClient, HttpResponse
from demur.outbound.pacing import RateLimiter, RequestError
from demur.references.matching.identifiers import linked_doi
from demur.references.matching.pages import Visit
from demur.references.matching.text import plain
from demur.references.registries.lookups import ReferenceLookup
from demur.references.registries.online.service import USER_AGENT

AT_ONCE = 8
INTERVAL = 0.5
HEAD_BYTES = 256 * 1024

_TITLE_TAGS = ("citation_title", "og:title")
_SITE_NAME = re.compile(r" [|·•–—-] | :: ")


class _AnySite(Destination):
    def __str__(self) -> str:
        return "requests for the cited URLs to the sites that they name"


ANY_SITE = _AnySite("cited-urls", "the cited sites", "cited URLs")


class Pages:
    def __init__(self, outbound: Outbound, client: HttpClient) -> None:
        self.refused = 0
        self._outbound, self._client = outbound, client
        self._limiters: dict[str, RateLimiter | None] = {}
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._kept_bytes = 0

    async def visit(self, lookups: Sequence[ReferenceLookup]) -> None:
        citing: dict[str, list[ReferenceLookup]] = {}
        for lookup in lookups:
            if (link := lookup.reference.url) and not linked_doi(link):
                citing.setdefault(link, []).append(lookup)
        # Consent is settled for all before any request is in flight to time out behind the question.
        allowed = {link: url for link in citing if (url := self._allowed(link))}
        await asyncio.gather(*(self._visit(url, citing[link]) for link, url in allowed.items()))

    def _allowed(self, link: str) -> URL | None:
        with suppress(ValueError):
            url = URL(link if "://" in link else f"https://{link}").with_user(None).with_fragment(None)
            if self._limiter(url):
                return url
            self._outbound.withhold(ANY_SITE, f"GET {url}")
            self.refused += 1
        return None

    def _limiter(self, url: URL) -> RateLimiter | None:
        host = host_of(str(url))
        if host not in self._limiters:
            own = Destination(host, "the cited site", ANY_SITE.content)
            alone = self._outbound.consent.names(own) and not self._outbound.consent.names(ANY_SITE)
            self._limiters[host] = self._outbound.limiter(
                own if alone else ANY_SITE, f"site/{host}", 2, INTERVAL
            )
        return self._limiters[host]

    async def _visit(self, url: URL, lookups: list[ReferenceLookup]) -> None:
        address, host, source = str(url), url.raw_host or "", None
        try:
            async with self._slots:
                response = await self._client.get(
                    url, self._limiter, {"User-Agent": USER_AGENT}, configured=False
                )
            if response.status not in (200, 404, 410):
                raise RequestError(f"HTTP {response.status}")
        except RequestError as error:
            visit = Visit(address, host, failure=str(error))
        else:
            visit = Visit(address, host, _titles(response), gone=response.status != 200)
            if not visit.gone and self._kept_bytes + len(response.body) <= limits.UNPACKED_BYTES:
                self._kept_bytes += len(response.body)
                source = response.headers.get("content-type", ""), response.body
        for lookup in lookups:
            lookup.visit, lookup.page = visit, source


class _Titles(HTMLParser):
    """The page's own title, its first heading, and what it tells indexers."""

    def __init__(self) -> None:
        super().__init__()
        self.found: dict[str, str] = {}
        self._inside: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if tag in ("title", "h1") and tag not in self.found:
            self._inside, self.found[tag] = tag, ""
        elif tag == "meta" and (name := values.get("name") or values.get("property")) in _TITLE_TAGS:
            self.found[str(name)] = values.get("content") or ""

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside:
            self._inside = None

    def handle_data(self, data: str) -> None:
        if self._inside:
            self.found[self._inside] += data


def _titles(response: HttpResponse) -> tuple[str, ...]:
    parser = _Titles()
    if "html" in response.headers.get("content-type", ""):
        # The parser asserts on some broken markup, and a page may name an unknown charset.
        with suppress(AssertionError, LookupError):
            parser.feed(response.body[:HEAD_BYTES].decode(response.charset or "utf-8", errors="replace"))
    titles = [plain(title)[:500] for title in parser.found.values()]
    return tuple(dict.fromkeys(filter(None, [*titles, *(max(_SITE_NAME.split(t), key=len) for t in titles)])))
