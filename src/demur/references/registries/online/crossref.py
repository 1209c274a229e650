from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from demur.core.items import Json
from demur.core.manuscript import Reference
from demur.outbound.http import HttpResponse
from demur.outbound.pacing import RateLimiter
from demur.references.csl import record_from_csl
from demur.references.matching.genres import Genre
from demur.references.matching.records import Nature, Notice, Record
from demur.references.matching.titles import marked_retracted
from demur.references.registries.online.service import (
    QUERY_CHARS,
    Found,
    Resolver,
    Searcher,
    breaks_list,
    read_each,
)

HITS = 10

_FIELDS = (
    "DOI,type,title,subtitle,original-title,author,editor,issued,published-print,published-online,"
    "container-title,short-container-title,volume,page,article-number,abstract,updated-by"
)
_NATURES = {
    **dict.fromkeys(("retraction", "partial_retraction", "withdrawal", "removal"), Nature.RETRACTION),
    **dict.fromkeys(("correction", "corrigendum", "erratum"), Nature.CORRECTION),
    "expression_of_concern": Nature.CONCERN,
    "reinstatement": Nature.REINSTATEMENT,
}
# These carry the title of the paper that they belong to.
_APPENDAGES = ("component", "peer-review")


class Crossref(Resolver, Searcher):
    name = "Crossref"
    lists = frozenset({Genre.ARTICLE})

    async def resolve(self, dois: Sequence[str]) -> Found:
        if breaks_list(dois[0]):
            answer = await self.get_json(f"works/{dois[0]}", {}, may_lack=True)
            return [self._record(answer["message"])] if answer is not None else []
        works = await self._works({"filter": ",".join(f"doi:{doi}" for doi in dois), "rows": len(dois)})
        return read_each(works, self._record)

    def query(self, reference: Reference) -> str:
        if not reference.structured:
            return reference.text[:QUERY_CHARS] if reference.parsed else ""
        place = () if reference.title else (reference.volume, reference.pages)
        parts = (reference.title, *reference.authors[:2], reference.venue, reference.year, *place)
        return " ".join(str(part) for part in parts if part)[:QUERY_CHARS]

    async def search(self, query: str) -> Found:
        works = await self._works({"query.bibliographic": query, "rows": HITS})
        return read_each((work for work in works if work.get("type") not in _APPENDAGES), self._record)

    def learn_pace(self, response: HttpResponse, limiter: RateLimiter) -> None:
        with suppress(KeyError, ValueError, ZeroDivisionError):
            period = int(response.headers["x-rate-limit-interval"].removesuffix("s"))
            limiter.interval = min(60, period / int(response.headers["x-rate-limit-limit"]))

    async def _works(self, query: dict[str, str | int]) -> list[Json]:
        return list((await self.get_json("works", query | {"select": _FIELDS}))["message"]["items"])

    def _record(self, work: Json) -> Record:
        record = record_from_csl(self.name, work)
        notices = [
            Notice(_NATURES[update["type"]], self.name, _day(update))
            for update in work.get("updated-by", ())
            if update["type"] in _NATURES
        ]
        if marked_retracted(record.title or ""):
            notices.append(Notice(Nature.RETRACTION, self.name))
        return replace(record, notices=tuple(notices))


def _day(update: Json) -> date | None:
    moment = update.get("updated", {}).get("date-time")
    return date.fromisoformat(moment[:10]) if moment else None
