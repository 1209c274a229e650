import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from demur.core.items import Json
from demur.core.manuscript import Reference
from demur.references.csl import record_from_csl
from demur.references.matching.genres import Genre
from demur.references.matching.records import Nature, Notice, Record
from demur.references.registries.online.service import (
    QUERY_CHARS,
    Found,
    Resolver,
    Searcher,
    breaks_list,
    read_each,
)

HITS = 25

_FIELDS = (
    "id,doi,title,type,publication_year,authorships,primary_location,biblio,is_retracted,"
    "abstract_inverted_index"
)
_MOST_AUTHORS = 100
_WORD = re.compile(r"\w+(?:['.]\w+)*")  # alzheimer's, pm2.5, β


class OpenAlex(Resolver, Searcher):
    name = "OpenAlex"
    interval = 0.2
    lists = frozenset({Genre.ARTICLE, Genre.CONFERENCE})

    def credentials(self) -> Mapping[str, str]:
        return {"api_key": key} if (key := os.environ.get("OPENALEX_API_KEY")) else {}

    async def resolve(self, dois: Sequence[str]) -> Found:
        if breaks_list(dois[0]):
            work = await self.get_json(f"works/doi:{dois[0]}", {"select": _FIELDS}, may_lack=True)
            return [self._record(work)] if work is not None else []
        return await self._works(f"doi:{'|'.join(dois)}")

    def query(self, reference: Reference) -> str:
        """Every word must be in the title as OpenAlex spells it, so none is split or spelt out."""
        # Other punctuation, and upper-case AND, OR and NOT, are operators in a filter.
        return " ".join(_WORD.findall((reference.title or "")[:QUERY_CHARS].lower().replace("’", "'")))

    async def search(self, query: str) -> Found:
        return await self._works(f"title.search:{query}")

    async def _works(self, condition: str) -> Found:
        answer = await self.get_json("works", {"filter": condition, "per-page": HITS, "select": _FIELDS})
        return read_each(answer["results"], self._record)

    def _record(self, work: Json) -> Record:
        place, numbers = work.get("primary_location") or {}, work.get("biblio") or {}
        positions = work.get("abstract_inverted_index") or {}
        authors = [one.get("raw_author_name") or one["author"]["display_name"] for one in work["authorships"]]
        fields = {
            "id": work["id"],
            "URL": work["id"],
            "DOI": work["doi"],
            "type": work["type"],
            "title": work["title"],
            "author": authors,
            "issued": work["publication_year"],
            "container-title": [
                (place.get("source") or {}).get("display_name"),
                place.get("raw_source_name"),
            ],
            "volume": numbers.get("volume"),
            "page": numbers.get("first_page"),
            "abstract": " ".join(
                word for _, word in sorted((at, w) for w in positions for at in positions[w])
            ),
        }
        return replace(
            record_from_csl(self.name, fields),
            et_al=len(authors) >= _MOST_AUTHORS,
            notices=(Notice(Nature.RETRACTION, self.name),) if work["is_retracted"] else (),
            second_hand=True,
        )
