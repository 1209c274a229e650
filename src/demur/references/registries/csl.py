"""CSL-JSON as a record. Registry files hold it, doi.org serves it, and Crossref's JSON is a dialect of it."""

import re
from typing import Any

from demur.core.items import Json
from demur.references.matching.identifiers import clean_doi, is_arxiv, linked_doi
from demur.references.matching.records import Record
from demur.references.matching.text import plain
from demur.references.matching.venues import is_preprint_server

MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError)
"""What reading a document of the wrong shape raises."""

_DATES = ("issued", "published-print", "published-online")
_VENUES = (
    "container-title",
    "container-title-short",
    "short-container-title",
    "journalAbbreviation",
    "event-title",
)
_YEAR = re.compile(r"\d{4}")


def record_from_csl(source: str, fields: Json) -> Record:
    titles, venues, url = _texts(fields, "title"), _texts(fields, *_VENUES), _text(fields, "URL")
    if titles and (subtitle := _text(fields, "subtitle")):
        titles[0] += f": {subtitle}"
    doi = clean_doi(fields["DOI"]) if fields.get("DOI") else linked_doi(url)
    unplaced = is_arxiv(doi) or fields.get("type") in ("posted-content", "preprint")
    return Record(
        source=source,
        id=str(fields.get("id") or doi or ""),
        titles=(*titles, *_texts(fields, "original-title")),
        authors=tuple(filter(None, map(_name, _people(fields)))),
        years=tuple(
            dict.fromkeys([year for key in _DATES if key in fields and (year := _year(fields[key]))])
        ),
        venues=tuple(dict.fromkeys(venues)),
        volume=_text(fields, "volume"),
        pages=_text(fields, "page") or _text(fields, "article-number"),
        doi=doi,
        url=url or (f"https://doi.org/{doi}" if doi else None),
        preprint=is_preprint_server(venues[0]) if venues else unplaced,
        abstract=_text(fields, "abstract"),
    )


def _texts(fields: Json, *keys: str) -> list[str]:
    """A field may hold one text, a list of them, or a number."""
    texts = []
    for value in filter(None, map(fields.get, keys)):
        for one in value if isinstance(value, list) else (value,):
            if text := plain(str(one) if isinstance(one, int) else one or ""):
                texts.append(text)
    return texts


def _text(fields: Json, key: str) -> str | None:
    texts = _texts(fields, key) if key in fields else None
    return texts[0] if texts else None


def _people(fields: Json) -> list[Json | str]:
    people = fields.get("author") or fields.get("editor") or []
    if not isinstance(people, list):
        raise TypeError("authors come as a list")
    return people


def _name(person: Json | str) -> str:
    if isinstance(person, str):
        return plain(person)
    family, given = person.get("family"), person.get("given")
    if particle := person.get("non-dropping-particle"):
        family = f"{particle} {family}"
    if family and given:
        return f"{family}, {given}"
    return plain(family or given or person.get("literal") or person.get("name") or "")


def _year(date: Any) -> int | None:
    if isinstance(date, dict):
        date = date.get("date-parts") or date.get("raw") or date.get("literal")
    return int(found[0]) if (found := _YEAR.search(str(date))) else None
