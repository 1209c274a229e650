"""CSL-JSON, as Zotero, pandoc and Crossref write it: an array, one record, or one record a line."""

import html
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.manuscripts.readers.draft import Draft
from demur.references.parsing import marks
from demur.references.parsing.fields import structured
from demur.references.parsing.identifiers import year_in

_TAG = re.compile(r"</?(?:i|b|em|sub|sup|span|scp|sc)\b[^<>]*>")
_TYPES = {
    "article-journal": "article",
    "journal-article": "article",
    "paper-conference": "inproceedings",
    "proceedings-article": "inproceedings",
    "book": "book",
    "chapter": "incollection",
    "thesis": "phdthesis",
    "report": "techreport",
}


def read(path: Path) -> Draft:
    draft = Draft(str(path))
    for record, location in _records(files.read_text(path), str(path)):
        if not isinstance(record, dict):
            raise InputError("a CSL-JSON record must be an object", location)
        draft.references.append(from_csl(record, str(len(draft.references) + 1), location))
    return draft


def from_csl(record: Mapping[str, Any], place: str, location: Location) -> Reference:
    """`place` is the key of a record that has no id."""

    def text(*names: str) -> str:
        return next(filter(None, (_text(record.get(name)) for name in names)), "")

    people = record.get("author") or record.get("editor")
    return structured(
        text("citation-key", "id") or place,
        location,
        title=": ".join(filter(None, (text("title"), text("subtitle")))),
        authors=[_name(person) for person in (people if isinstance(people, list) else [people])],
        year=_year(record.get("issued")),
        venue=text("container-title", "event-title", "publisher"),
        volume=text("volume"),
        pages=text("page"),
        doi=text("DOI", "doi"),
        url=text("URL", "url"),
        remarks=f"{text('number')} {text('note')}",
        entry_type=_TYPES.get(text("type"), "misc") if text("type") else None,
    )


def _records(text: str, file: str) -> Iterator[tuple[object, Location]]:
    try:
        whole = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if not text.lstrip().partition("\n")[0].rstrip().endswith("}") or text.lstrip().startswith("["):
            raise InputError(f"not valid JSON: {error.msg}", Location(file, error.lineno)) from error
        yield from _one_a_line(text, file)
    else:
        yield from ((record, Location(file)) for record in (whole if isinstance(whole, list) else [whole]))


def _one_a_line(text: str, file: str) -> Iterator[tuple[object, Location]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield orjson.loads(line), Location(file, number)
        except orjson.JSONDecodeError as error:
            raise InputError(f"not valid JSON: {error.msg}", Location(file, number)) from error


def _text(value: object) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    return (
        marks.plain(html.unescape(_TAG.sub("", str(value)))) if isinstance(value, str | int | float) else ""
    )


def _name(person: object) -> str:
    if not isinstance(person, dict):
        return _text(person)
    family = " ".join(filter(None, (_text(person.get(part)) for part in ("non-dropping-particle", "family"))))
    whole = _text(person.get("literal") or person.get("name"))
    return ", ".join(filter(None, (family, _text(person.get("given"))))) or whole


def _year(issued: object) -> int | None:
    if isinstance(issued, dict):
        issued = issued.get("date-parts") or issued.get("raw") or issued.get("literal")
    return year_in(_text(issued[0] if isinstance(issued, list) and issued else issued))
