"""Reads CSL-JSON, as a registry's record or as a cited reference.

Zotero and pandoc write it, registry files hold it, doi.org serves it, and Crossref's JSON is a dialect of it.
"""

import codecs
import json
import re
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from typing import Any

import orjson

from demur.core import limits
from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.files import decode
from demur.references.matching.identifiers import clean_doi, is_arxiv, linked_doi
from demur.references.matching.records import Record
from demur.references.matching.text import plain
from demur.references.matching.venues import is_preprint_server
from demur.references.parsing import marks
from demur.references.parsing.fields import structured
from demur.references.parsing.identifiers import year_in

MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError)
"""What reading a document of the wrong shape raises."""
NOT_CSL = "not a CSL-JSON record: it must be an object, with text for a title and a list of authors"

_DATES = ("issued", "published-print", "published-online")
_VENUES = (
    "container-title",
    "container-title-short",
    "short-container-title",
    "journalAbbreviation",
    "event-title",
)
_BIBTEX_TYPES = {
    "article-journal": "article",
    "journal-article": "article",
    "paper-conference": "inproceedings",
    "proceedings-article": "inproceedings",
    "book": "book",
    "chapter": "incollection",
    "thesis": "phdthesis",
    "report": "techreport",
}
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_OPENING_BYTES = 4096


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


def reference_from_csl(fields: Json, fallback_key: str, location: Location) -> Reference:
    """A citation may give its one author without a list, which a registry may not."""

    def text(*keys: str) -> str:
        return marks.plain(next(iter(_texts(fields, *keys)), ""))

    people = fields.get("author") or fields.get("editor") or []
    return structured(
        text("citation-key", "id") or fallback_key,
        location,
        title=": ".join(filter(None, (text("title"), text("subtitle")))),
        authors=[marks.plain(_name(person)) for person in (people if isinstance(people, list) else [people])],
        year=_year(fields.get("issued")),
        venue=text("container-title", "event-title", "publisher"),
        volume=text("volume"),
        pages=text("page"),
        doi=text("DOI", "doi"),
        url=text("URL", "url"),
        remarks=f"{text('number')} {text('note')}",
        entry_type=_BIBTEX_TYPES.get(text("type"), "misc") if text("type") else None,
    )


def _texts(fields: Json, *keys: str) -> list[str]:
    """A field may hold one text, a list of them, or a number."""
    texts = []
    for value in filter(None, map(fields.get, keys)):
        for one in value if isinstance(value, list) else (value,):
            if text := plain(str(one) if isinstance(one, int | float) else one or ""):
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
    return year_in(str(date))


def csl_objects(file: BufferedIOBase, name: str) -> Iterator[tuple[Location, Any]]:
    """Gives each record of a file with its line. A file with one record a line is streamed."""
    opening = file.read(_OPENING_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    file.seek(0)
    first_line, line_end, _ = opening.partition(b"\n")
    indented = opening.startswith(b"{") and line_end and not first_line.rstrip().endswith(b"}")
    return (_document if indented or opening.startswith(b"[") else _lines)(file, name)


def _lines(file: BufferedIOBase, name: str) -> Iterator[tuple[Location, Any]]:
    for number, line in enumerate(iter(partial(file.readline, limits.ITEM_BYTES + 1), b""), 1):
        if len(line) > limits.ITEM_BYTES:
            size = limits.ITEM_BYTES // limits.MB
            raise InputError(f"a line is longer than the limit of {size} MB", Location(name, number))
        try:
            if record := line.removeprefix(codecs.BOM_UTF8).strip():
                yield Location(name, number), orjson.loads(record)
        except orjson.JSONDecodeError as error:
            raise not_json(error, Location(name, number)) from error


def _document(file: BufferedIOBase, name: str) -> Iterator[tuple[Location, Any]]:
    """Reads an array, or indented objects. It decodes one record at a time, so that each has its line."""
    data = file.read(limits.DOCUMENT_BYTES + 1)
    if len(data) > limits.DOCUMENT_BYTES:
        size = limits.DOCUMENT_BYTES // limits.MB
        raise InputError(f"an array may be {size} MB at most; write one record a line", Location(name))
    text, decoder = decode(data, Location(name, 1)), json.JSONDecoder()
    closing = "]" if text.lstrip().startswith("[") else ""
    start, end, line = 0, text.index("[") + 1 if closing else 0, 1
    while (gap := _BETWEEN_RECORDS.match(text, end)) and text[gap.end() : gap.end() + 1] != closing:
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            end = decoder.raw_decode(text, start)[1]
            fields = orjson.loads(text[start:end])  # As strict as for a record a line.
        except orjson.JSONDecodeError as error:
            raise not_json(error, Location(name, line)) from error
        except json.JSONDecodeError as error:
            raise not_json(error, Location(name, error.lineno)) from error
        except RecursionError as error:
            raise InputError("nested too deeply", Location(name, line)) from error
        yield Location(name, line), fields
    if text[end:].strip(", \t\r\n") != closing:
        raise InputError("more follows the array of records", Location(name, text.count("\n", 0, end) + 1))


def not_json(error: json.JSONDecodeError, place: Location) -> InputError:
    return InputError(f"not valid JSON: {error.msg}", place)
