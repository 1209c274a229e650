"""BibTeX and biblatex databases."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import DuplicateBlockKeyBlock, Entry

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.manuscripts.readers.draft import Draft
from demur.manuscripts.readers.latex.text import plain_text
from demur.references.parsing.fields import structured
from demur.references.parsing.identifiers import year_in

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

_KEY = re.compile(r"@\s*\w+\s*[{(]\s*([^\s,]+)")
_COMMENT_LINE = re.compile(r"^[ \t]*%.*", re.MULTILINE)
_URL_MARKUP = re.compile(r"\\url|[\\{}]")
_DBLP_NUMBER = re.compile(r" \d{4}\Z")
_VENUES = ("journal", "journaltitle", "booktitle", "school", "institution", "publisher", "howpublished")
_NOT_WORKS = frozenset({"xdata", "set", "ieeetranbstctl", "control"})


def read(path: Path) -> Draft:
    draft = Draft(str(path))
    draft.references = parse_bibtex(files.read_text(path), Location(str(path), 1), draft.notes)
    return draft


def parse_bibtex(text: str, start: Location, notes: list[str]) -> list[Reference]:
    """Every entry in order. One that is malformed is kept, unparsed, and explained in `notes`."""
    try:
        library = parse_string(_COMMENT_LINE.sub("", text))
    except RecursionError as error:
        raise InputError("cannot be read as BibTeX", start) from error
    parents = {entry.key.casefold(): entry for entry in library.entries}
    references: dict[str, Reference] = {}
    for block in library.blocks:
        location = Location(start.file, (start.line or 1) + (block.start_line or 0))
        repeated = isinstance(block, DuplicateBlockKeyBlock)
        entry = block if isinstance(block, Entry) else getattr(block, "ignore_error_block", None)
        if isinstance(entry, Entry) and entry.entry_type.lower() not in _NOT_WORKS:
            if repeated and entry.key in references:
                notes.append(f"{location}: the key {entry.key} is repeated; its first entry is used")
                continue
            fields = _fields(entry, enclosed=entry is not block)
            if parent := parents.get(fields.get("crossref", "").casefold()):
                inherited = _fields(parent, enclosed=False)
                fields = {"booktitle": inherited.get("title", ""), "year": inherited.get("year", "")} | fields
            references[entry.key] = from_bibtex(entry.key, entry.entry_type, fields, location)
        elif entry is None and hasattr(block, "error") and (key := _KEY.match(block.raw or "")):
            notes.append(f"{location}: the entry {key[1]} is malformed; check its braces and commas")
            references.setdefault(
                key[1], Reference(key[1], " ".join((block.raw or "").split())[:500], location)
            )
    return list(references.values())


def from_bibtex(key: str, entry_type: str, fields: Mapping[str, str], location: Location) -> Reference:
    """`fields` has lower-case names, and values that are still LaTeX."""

    def text(*names: str) -> str:
        return next((plain_text(fields[name], location) for name in names if fields.get(name)), "")

    def verbatim(name: str) -> str:
        return _URL_MARKUP.sub("", fields.get(name, "")).strip()

    archive = text("archiveprefix", "eprinttype") or "arXiv"
    venue = text(*_VENUES)
    people = split_multiple_persons_names(
        " ".join((fields.get("author") or fields.get("editor", "")).split())
    )
    return structured(
        key,
        location,
        title=": ".join(filter(None, (text("title"), text("subtitle")))),
        authors=[_name(person, location) for person in people],
        year=year_in(fields.get("year") or fields.get("date", "")),
        venue="" if "://" in venue else venue,
        volume=text("volume"),
        pages=text("pages"),
        doi=verbatim("doi"),
        url=verbatim("url"),
        remarks=f"{archive}:{verbatim('eprint')} {verbatim('howpublished')} {verbatim('note')}",
        entry_type=entry_type.lower(),
    )


def _fields(entry: Entry, *, enclosed: bool) -> dict[str, str]:
    """An entry that the library set aside, as for a repeated field, still has its braces and quotes."""
    values = ((field.key.lower(), str(field.value)) for field in reversed(entry.fields))
    return {
        name: value[1:-1] if enclosed and value.startswith(('"', "{")) else value for name, value in values
    }


def _name(person: str, location: Location) -> str:
    parts = parse_single_name_into_parts(_DBLP_NUMBER.sub("", person), strict=False)
    if len(parts.jr) > 1:  # Several people, with commas between them.
        return plain_text(person, location)
    family, given = (plain_text(" ".join(words), location) for words in (parts.von + parts.last, parts.first))
    return ", ".join(filter(None, (family, given)))
