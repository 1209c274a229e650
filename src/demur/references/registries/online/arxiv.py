import re
from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from demur.core.manuscript import Reference
from demur.references.matching.genres import Genre
from demur.references.matching.identifiers import ARXIV_DOI, linked_doi
from demur.references.matching.records import Nature, Notice, Record
from demur.references.matching.text import plain, words
from demur.references.registries.online.service import (
    QUERY_CHARS,
    Found,
    Resolver,
    Searcher,
    read_each,
)

HITS = 10
EARLIER_VERSIONS = 8

_NAMES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_WITHDRAWN = re.compile(
    r"""
      ^\W* withdrawn \b                                             # Withdrawn: an error in Lemma 2
    | \b (?:paper|article|manuscript|submission|work|preprint)
      \ (?:has\ been|is|was) \ withdrawn                            # This paper has been withdrawn
      (?!\ from)                                                    # but not "withdrawn from ICLR"
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Arxiv(Resolver, Searcher):
    name = "arXiv"
    interval = 3.0
    empty_may_be_outage = True

    async def resolve(self, dois: Sequence[str]) -> Found:
        """Gives earlier versions too, since titles and authors change and any version may be cited."""
        latest = await self._by_id([doi.removeprefix(ARXIV_DOI) for doi in dois])
        versions = [record.id.rpartition("v") for record in latest if isinstance(record, Record)]
        earlier = [
            f"{paper}v{number}"
            for paper, _, last in versions
            if last.isdecimal()
            for number in range(1, min(int(last), EARLIER_VERSIONS + 1))
        ]
        found = await self._by_id(earlier)
        return latest + [replace(record, notices=()) for record in found if isinstance(record, Record)]

    def should_hold(self, reference: Reference, genre: Genre) -> bool:
        return genre is Genre.PREPRINT and not {"arxiv", "corr"}.isdisjoint(words(reference.venue or ""))

    def query(self, reference: Reference) -> str:
        return " ".join(re.findall(r"\w+", (reference.title or "")[:QUERY_CHARS]))

    async def search(self, query: str) -> Found:
        return await self._feed({"search_query": f'ti:"{query}"', "max_results": HITS})

    async def _by_id(self, ids: Sequence[str]) -> Found:
        return await self._feed({"id_list": ",".join(ids), "max_results": len(ids)}) if ids else []

    async def _feed(self, query: dict[str, str | int]) -> Found:
        try:
            feed = fromstring(
                await self.get("api/query", query, "application/atom+xml", may_lack=False) or b""
            )
        except ParseError as error:
            raise ValueError("not XML") from error
        if feed.tag != f"{{{_NAMES['']}}}feed":
            raise ValueError("not an Atom feed")
        return read_each(feed.findall("entry", _NAMES), self._record)

    def _record(self, entry: Element) -> Record:
        def text(tag: str) -> str:
            return plain(entry.findtext(tag, "", _NAMES))

        # An error comes as an entry too, with an address that is no paper's.
        paper = text("id").split("/abs/")[1]
        withdrawn = _WITHDRAWN.search(text("arxiv:comment"))
        return Record(
            source=self.name,
            id=paper,
            titles=(text("title"),),
            authors=tuple(plain(name.text or "") for name in entry.findall("author/name", _NAMES)),
            years=tuple(dict.fromkeys(int(text(tag)[:4]) for tag in ("published", "updated"))),
            venues=(self.name,),
            doi=linked_doi(text("id")),
            url=f"https://arxiv.org/abs/{paper}",
            preprint=True,
            abstract=text("summary"),
            notices=(Notice(Nature.RETRACTION, self.name, reason=text("arxiv:comment")),)
            if withdrawn
            else (),
        )
