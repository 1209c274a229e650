"""DBLP through its SPARQL endpoint. Its search API turns programs away with a bot check."""

import json
import re
from collections import defaultdict

import orjson
from rapidfuzz import fuzz, process

from demur.core.manuscript import Reference
from demur.references.csl import record_from_csl
from demur.references.matching.records import Record
from demur.references.matching.titles import title_key
from demur.references.registries.online.service import (
    QUERY_CHARS,
    Found,
    Searcher,
    read_each,
)

OPENING_CHARS = 40
HITS = 6

_SCHEMA = "PREFIX dblp: <https://dblp.org/rdf/schema#>"
_PUBLICATION = re.compile(r"https://dblp\.org/rec/[\w/.+-]+")
_HOMONYM_NUMBER = re.compile(r" \d{4}$")

Binding = dict[str, str]


class Dblp(Searcher):
    name = "DBLP"
    interval = 1.5

    def query(self, reference: Reference) -> str:
        return " ".join((reference.title or "")[:QUERY_CHARS].lower().split()).rstrip(".")

    async def search(self, query: str) -> Found:
        # The endpoint sorts without regard to case, so a range finds a title however it is capitalised.
        opening = query[:OPENING_CHARS].rstrip()
        low, high = (json.dumps(text, ensure_ascii=False) for text in (opening, f"{opening}zzz"))
        hits = await self._select("?pub ?t", f"?pub dblp:title ?t FILTER(?t >= {low} && ?t < {high})", 200)
        titles = {hit["pub"]: hit["t"] for hit in hits if _PUBLICATION.fullmatch(hit["pub"])}
        nearest = process.extract(query, titles, scorer=fuzz.ratio, processor=title_key, limit=HITS)
        return await self._records([publication for _, _, publication in nearest]) if nearest else []

    async def _records(self, publications: list[str]) -> Found:
        pattern = (
            f"VALUES ?pub {{ {' '.join(f'<{publication}>' for publication in publications)} }} "
            "?pub dblp:title ?title ; dblp:hasSignature ?by . "
            "?by dblp:signatureDblpName ?name ; dblp:signatureOrdinal ?ord . "
            "OPTIONAL { ?pub dblp:yearOfPublication ?year } OPTIONAL { ?pub dblp:publishedIn ?venue } "
            "OPTIONAL { ?pub dblp:doi ?doi }"
        )
        signatures = defaultdict(list)
        for row in await self._select("?pub ?title ?name ?ord ?year ?venue ?doi", pattern, 10_000):
            signatures[row["pub"]].append(row)
        return read_each(signatures.values(), self._record)

    def _record(self, rows: list[Binding]) -> Record:
        work, names = rows[0], {int(row["ord"]): _HOMONYM_NUMBER.sub("", row["name"]) for row in rows}
        fields = {
            "id": work["pub"],
            "URL": work["pub"],
            "DOI": work.get("doi"),
            "title": work["title"].removesuffix("."),
            "author": [names[place] for place in sorted(names)],
            "issued": work.get("year"),
            "container-title": work.get("venue"),
        }
        return record_from_csl(self.name, fields)

    async def _select(self, columns: str, pattern: str, most: int) -> list[Binding]:
        query = f"{_SCHEMA} SELECT {columns} WHERE {{ {pattern} }} LIMIT {most}"
        body = await self.get("sparql", {"query": query}, "application/sparql-results+json", may_lack=False)
        rows = orjson.loads(body or b"")["results"]["bindings"]
        return [{column: cell["value"] for column, cell in row.items()} for row in rows]
