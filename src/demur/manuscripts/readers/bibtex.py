"""BibTeX and biblatex databases."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import Block, Entry, ImplicitComment

from demur import files
from demur.core.errors import InputError
from demur.core.excerpts import one_line
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.core.unread import Unread
from demur.manuscripts.readers.accounting import unread
from demur.manuscripts.readers.draft import Draft
from demur.manuscripts.readers.latex.text import plain_text
from demur.references.parsing.fields import is_garbled_year, structured
from demur.references.parsing.identifiers import year_in

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

_OPENING = re.compile(r"(?:@\s*)?\w+\s*[{(]\s*([^\s,={}]+)\s*,")
_DELIMITER = re.compile(r"""\\.|[{}"]|%[^\n]*|^[ \t]*@""", re.MULTILINE)
_VALUE = r"""(?: \{\} | "[^"]*" | [\w.:/+–-]+ )"""
_WELL_FORMED = re.compile(
    rf"""
    \s* [^\s,=]+ \s*                                                     # roe2010
    (?: , \s* [^\s,={{}}"]+ \s* = \s* {_VALUE} (?: \s* \# \s* {_VALUE} )* \s* )*+   # , title = {{}}
    [,\s]*
    """,
    re.VERBOSE,
)
"""An entry between its outer braces, with each value's braces emptied."""
_FIELD = re.compile(r"""\b(?:author|title|year|journal|booktitle|doi|pages|volume|url)\s*=\s*[{"\w]""", re.I)
_JOINED = re.compile(r"""["}]\s+#\s|\s#\s+["{]""")
_YEAR_AS_MACRO = re.compile(r",\s*(?:year|date)\s*=\s*([a-z][\w.:-]*)", re.I)  # year = yr
_URL_MARKUP = re.compile(r"\\url|[\\{}]")
_DBLP_NUMBER = re.compile(r" \d{4}\Z")
_VENUES = ("journal", "journaltitle", "booktitle", "school", "institution", "publisher", "howpublished")
_IDENTIFYING = ("year", "doi")
_NOT_WORKS = frozenset({"xdata", "set", "ieeetranbstctl", "control"})


def read(path: Path) -> Draft:
    draft = Draft(str(path))
    add_list(draft, files.read_text(path), Location(str(path), 1))
    return draft


def add_list(draft: Draft, text: str, start: Location) -> None:
    """Adds entries that all count, as those of a .bib file that is checked alone do."""
    seen: dict[str, str] = {}
    for key, entry in _entries(text, start):
        if isinstance(entry, Unread):
            draft.unread.append(entry)
            continue
        if key in seen:
            draft.notes.append(f"{entry.location}: the key {key} is repeated; BibTeX uses its first entry")
        if seen.get(key) != entry.text:
            draft.references.append(entry)
        seen.setdefault(key, entry.text)


def add_library(draft: Draft, text: str, start: Location) -> None:
    """Adds entries that count only if the manuscript cites them."""
    seen = {entry.key for entry in draft.library}
    for key, entry in _entries(text, start):
        if key in seen:
            draft.notes.append(f"{entry.location}: the key {key} is repeated; its first entry is used")
        elif isinstance(entry, Reference):
            draft.library.append(entry)
            seen.add(key)
        elif key:
            draft.damaged[key] = entry
        else:
            draft.unread.append(entry)


def _entries(text: str, start: Location) -> Iterator[tuple[str, Reference | Unread]]:
    """Each entry with its key. The library accepts damage and loses fields to it, so each is checked."""
    try:
        library = parse_string(_without_comments(text.replace("\ufeff", "")))
    except RecursionError as error:
        raise InputError("cannot be read as BibTeX", start) from error
    parents = {entry.key.casefold(): entry for entry in library.entries}
    strings = {string.key.casefold(): str(string.value) for string in library.strings}
    blocks: list[Block | None] = [None, *library.blocks, None]
    for above, block, below in zip(blocks, library.blocks, blocks[2:], strict=False):
        location = Location(start.file, (start.line or 1) + (block.start_line or 0))
        raw = block.raw or ""
        entry = block if isinstance(block, Entry) else getattr(block, "ignore_error_block", None)
        if not isinstance(entry, Entry):
            if _FIELD.search(raw) and not raw.lower().startswith(("@comment", "@string", "@preamble")):
                yield from () if _is_cut_off(block) and above else _damaged(raw, location)
            elif entry is None and hasattr(block, "error"):
                yield from _damaged(raw, location)
        elif _is_cut_off(below) or not _WELL_FORMED.fullmatch(_outline(raw)):
            yield from _damaged(raw, location)
        elif entry.entry_type.lower() not in _NOT_WORKS:
            fields = _fields(entry, strings, enclosed=entry is not block)
            if parent := parents.get(fields.get("crossref", "").casefold()):
                inherited = _fields(parent, strings, enclosed=False)
                fields = {"booktitle": inherited.get("title", ""), "year": inherited.get("year", "")} | fields
            if doubt := _doubt_about(entry, strings) or _doubt_about_year(fields, raw):
                problem = f"the entry {entry.key} {doubt}, so it was not checked"
                yield entry.key, unread("damaged-entry", problem, "mend that field", location, raw)
            else:
                yield entry.key, from_bibtex(entry.key, entry.entry_type, fields, location)


def _doubt_about(entry: Entry, strings: Mapping[str, str]) -> str | None:
    """Of two values, only one would be verified, and another program may print the other."""
    for name in _IDENTIFYING:
        given = (_joined(str(field.value), strings) for field in entry.fields if field.key.lower() == name)
        if len({" ".join(re.findall(r"\w+", value.casefold())) for value in given} - {""}) > 1:
            return f"gives two different values for {name}"
    return None


def _doubt_about_year(fields: Mapping[str, str], entry: str) -> str | None:
    """An entry without a year is matched on its other fields, so a lost year would pass unseen."""
    given = fields.get("year") or fields.get("date", "")
    if year_in(given) is None and (macro := _YEAR_AS_MACRO.search(_outline(entry))) and macro[1] == given:
        return f"has {given} for its year, which no @string defines"
    return f"has a year that cannot be read, {one_line(given, 20)!r}" if is_garbled_year(given) else None


def _is_cut_off(block: Block | None) -> bool:
    """It holds the fields that an extra brace parted from the entry above."""
    raw = (block.raw or "") if isinstance(block, ImplicitComment) else ""
    return bool((field := _FIELD.search(raw)) and not _OPENING.search(raw, 0, field.start()))


def _damaged(raw: str, location: Location) -> Iterator[tuple[str, Unread]]:
    """Entries that lack their @ come as one run of text."""
    openings = [
        match for match in _OPENING.finditer(raw) if not raw[: match.start()].rpartition("\n")[2].strip()
    ]
    for start, key in [(match.start(), match[1]) for match in openings] or [(0, "")]:
        at = Location(location.file, (location.line or 1) + raw.count("\n", 0, start))
        problem = f"the entry {key} is damaged" if key else "this part of the BibTeX file is damaged"
        remedy = "check its @, braces, quotes and commas"
        yield key, unread("damaged-entry", f"{problem}, so it was not checked", remedy, at, raw[start:])


def _without_comments(text: str) -> str:
    """A % starts a comment at the start of a line and between fields. Inside a value it is text."""
    pieces, position, depth, quoted = [], 0, 0, False
    while found := _DELIMITER.search(text, position):
        token, end = found[0], found.end()
        if token.startswith("%"):
            starts_line = not text[text.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
            if starts_line or (depth < 2 and not quoted):
                # What is left of an entry whose first line alone is commented out is still an entry.
                opening = _OPENING.match(token.lstrip("% ")) if token.lstrip("% ").startswith("@") else None
                pieces += [text[position : found.start()], opening[0][1:] if opening else ""]
                position = end
                continue
            end = found.start() + 1
        elif token.endswith("@") and not token.startswith("\\"):
            depth, quoted = 0, False
        depth = max(0, depth + (token == "{") - (token == "}"))
        quoted ^= token == '"' and depth == 1
        pieces.append(text[position:end])
        position = end
    return "".join(pieces) + text[position:]


def _outline(entry: str) -> str:
    inner = re.split("[{(]", entry, maxsplit=1)[-1][:-1]
    pieces, depth = [], 0
    for token in re.findall(r"\\.|[{}]|[^{}\\]+", inner, re.DOTALL):
        depth -= token == "}"
        if not depth and not token.startswith("\\"):
            pieces.append(token)
        depth += token == "{"
    return "".join(pieces)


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


def _fields(entry: Entry, strings: Mapping[str, str], *, enclosed: bool) -> dict[str, str]:
    """A joined value, or any in an entry that the library set aside, still has its braces and quotes."""
    values = ((field.key.lower(), str(field.value)) for field in reversed(entry.fields))
    return {
        name: _joined(value, strings) if enclosed or _JOINED.search(value) else value
        for name, value in values
    }


def _joined(value: str, strings: Mapping[str, str]) -> str:
    parts = re.split(r"\s+#\s+", value)
    return "".join(
        part[1:-1] if part.startswith(('"', "{")) else strings.get(part.casefold(), part) for part in parts
    )


def _name(person: str, location: Location) -> str:
    parts = parse_single_name_into_parts(_DBLP_NUMBER.sub("", person), strict=False)
    if len(parts.jr) > 1:  # Several people, with commas between them.
        return plain_text(person, location)
    family, given = (plain_text(" ".join(words), location) for words in (parts.von + parts.last, parts.first))
    return ", ".join(filter(None, (family, given)))
