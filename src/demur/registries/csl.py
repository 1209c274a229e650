"""CSL-JSON as a record. Registry files hold it, doi.org serves it, and Crossref's JSON is a dialect of it."""

import re
from typing import Any

from demur.core.items import Json
from demur.core.matching.identifiers import clean_doi, is_arxiv, linked_doi
from demur.core.matching.records import Record
from demur.core.matching.text import plain
from demur.core.matching.venues import is_preprint_server

MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError)
"""What reading a document of the wrong shape raises."""

_DATES = ("issued", "published-print", "published-online")
_VENUES = ("container-title", "container-title-short", "short-container-title", "journalAbbreviation")


def record_from_csl(source: str, fields: Json) -> Record:
    titles, subtitles = _texts(fields.get("title")), _texts(fields.get("subtitle"))
    if titles and subtitles:
        titles[0] += f": {subtitles[0]}"
    venues = [name for key in _VENUES for name in _texts(fields.get(key))] or _texts(
        fields.get("event-title")
    )
    url = next(iter(_texts(fields.get("URL"))), None)
    doi = clean_doi(fields.get("DOI")) or linked_doi(url)
    unplaced = is_arxiv(doi) or fields.get("type") in ("posted-content", "preprint")
    return Record(
        source=source,
        id=str(fields.get("id") or doi or ""),
        titles=(*titles, *_texts(fields.get("original-title"))),
        authors=tuple(filter(None, map(_name, fields.get("author") or fields.get("editor") or ()))),
        years=tuple(dict.fromkeys(filter(None, (_year(fields.get(key)) for key in _DATES)))),
        venues=tuple(dict.fromkeys(venues)),
        volume=next(iter(_texts(fields.get("volume"))), None),
        pages=next(iter(_texts(fields.get("page") or fields.get("article-number"))), None),
        doi=doi,
        url=url or (f"https://doi.org/{doi}" if doi else None),
        preprint=is_preprint_server(venues[0]) if venues else unplaced,
        abstract=next(iter(_texts(fields.get("abstract"))), None),
    )


def _texts(value: Any) -> list[str]:
    if not value:
        return []
    values = value if isinstance(value, list) else [value]
    return [text for one in values if (text := plain(str(one) if isinstance(one, int) else one))]


def _name(person: Json | str) -> str:
    if isinstance(person, str):
        return plain(person)
    family = " ".join(filter(None, (person.get("non-dropping-particle"), person.get("family"))))
    whole = ", ".join(filter(None, (family, person.get("given"))))
    return plain(whole or person.get("literal") or person.get("name") or "")


def _year(date: Any) -> int | None:
    if isinstance(date, dict):
        date = date.get("date-parts") or date.get("raw") or date.get("literal")
    return int(found[0]) if date and (found := re.search(r"\d{4}", str(date))) else None
