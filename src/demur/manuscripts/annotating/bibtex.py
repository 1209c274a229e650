"""Mends the certainly wrong fields of a .bib file, and leaves every other byte as it is.

A BibTeX library would write the file anew in its own layout, so the values are replaced in the text.
"""

import re
from collections.abc import Iterator, Sequence

import regex
from pylatexenc.latexencode import unicode_to_latex

from demur.core.entries import Entry
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.core.subjects import ComparedField
from demur.manuscripts.annotating.comments import AnnotatedCopy
from demur.references.matching.identifiers import clean_doi
from demur.references.matching.names import parse_name
from demur.references.matching.venues import is_meeting

_OPENING = regex.compile(r"@\s*\w+\s*[{(]\s*(?P<key>[^\s,]+)")
_FIELD = regex.compile(
    r"""
    (?(DEFINE)
        (?P<gap> (?: \s | %[^\r\n]* )*+ )                                  # white space and % comments
        (?P<braced> \{ (?: [^{}\\]++ | \\. | (?&braced) )*+ \} )           # {A {B} c}
        (?P<quoted> " (?: [^"{}\\]++ | \\. | (?&braced) )*+ " )            # "A {B} c"
        (?P<part> (?&braced) | (?&quoted) | [\w.:/+–-]++ )                 # either, or 2019, or a macro
    )
    (?&gap) , (?&gap) (?P<name> [^\s,={}"]+ ) (?&gap) = (?&gap)
    (?P<value> (?&part) (?: \s* \# \s* (?&part) )*+ )                      # jan # " 2019"
    """,
    regex.VERBOSE | regex.DOTALL,
)
_LINE_END = re.compile(r"\r\n?|\n")
_SPECIAL = re.compile(r"[&%$#_{}\\~^]")
_ANY_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_UNSAFE_IN_DOI = re.compile(r"""[\s{}\\%"]""")

_Edit = tuple[int, int, str]


def mend_bibtex(data: bytes, entries: Sequence[Entry]) -> AnnotatedCopy:
    text = data.decode(errors="surrogateescape")
    line_starts = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
    is_ascii = text.removeprefix("\ufeff").isascii()
    edits: dict[_Edit, str] = {}
    left = 0
    for entry in entries:
        if not entry.reference or entry.outcome not in (Outcome.REJECT, Outcome.REVIEW):
            continue
        line = min(entry.location.line or 1, len(line_starts) - 1)
        fields = _fields(text, line_starts[line - 1], line_starts[line], entry.id)
        differing = [row for row in entry.reference.comparison if not row.agrees]
        mended = {
            edit: f"{entry.id} ({row.field})"
            for row in differing
            if row.correction and entry.outcome is Outcome.REJECT
            for edit in _edits(row, fields, is_ascii)
        }
        edits |= mended
        left += not mended or len(mended) < len(differing)
    pieces, position = [], 0
    for start, end, value in sorted(edits):
        pieces += [text[position:start], value]
        position = end
    content = "".join((*pieces, text[position:])).encode(errors="surrogateescape")
    summary = f"{counted(len(edits), 'field')} mended" + (f": {', '.join(edits.values())}" if edits else "")
    return AnnotatedCopy(content, summary + (f"; {counted(left, 'reference')} left for you" if left else ""))


def _fields(text: str, line_start: int, line_end: int, key: str) -> dict[str, regex.Match[str]]:
    """Gives the fields of the entry that opens on a line. Of a repeated field, BibTeX uses the first."""
    openings: list[regex.Match[str]] = []
    position = line_start
    while (at := text.find("@", position, line_end)) >= 0:
        openings += filter(None, [_OPENING.match(text, at)])
        position = at + 1
    if len(openings) > 1:
        openings = [opening for opening in openings if opening["key"] == key]
    if len(openings) != 1:
        return {}
    fields: dict[str, regex.Match[str]] = {}
    position = openings[0].end()
    while field := _FIELD.match(text, position):
        fields.setdefault(field["name"].lower(), field)
        position = field.end()
    return fields


def _edits(row: ComparedField, fields: dict[str, regex.Match[str]], is_ascii: bool) -> Iterator[_Edit]:
    """Gives none where the entry has the value from elsewhere, such as a crossref or an address."""
    first = row.correction[0]
    match row.field:
        case "year":
            field = fields.get("year") or fields.get("date")
            if field and row.cited and (at := field["value"].find(row.cited)) >= 0:
                yield field.start("value") + at, field.start("value") + at + len(row.cited), first
        case "authors" if "author" in fields:
            names = (_name(name, is_ascii) for name in row.correction)
            yield _replaced(fields["author"], " and ".join(names))
        case "venue":
            # A journal's name in `booktitle` would be a new fault: there, the entry's type must change.
            names_of_field = ("booktitle",) if is_meeting(first) else ("journal", "journaltitle")
            is_rivalled = is_meeting(first) and not fields.keys().isdisjoint(("journal", "journaltitle"))
            if not is_rivalled and (field := next(filter(None, map(fields.get, names_of_field)), None)):
                yield _replaced(field, _latex(first, is_ascii))
        case "doi" if "doi" in fields and not _UNSAFE_IN_DOI.search(first):
            if clean_doi(re.sub(r'[\\{}"]', "", fields["doi"]["value"])) == row.cited:
                yield _replaced(fields["doi"], first)


def _replaced(field: regex.Match[str], value: str) -> _Edit:
    is_quoted = field["value"].startswith('"') and '"' not in value
    return *field.span("value"), f'"{value}"' if is_quoted else f"{{{value}}}"


def _name(written: str, is_ascii: bool) -> str:
    name, text = parse_name(written), _latex(written, is_ascii)
    is_one_unit = (name and name.is_group) or " and " in written.lower() or written.count(",") > 2
    return f"{{{text}}}" if is_one_unit else text


def _latex(text: str, is_ascii: bool) -> str:
    """A registry's text stays text. A file that was all ASCII stays so, since old BibTeX needs that."""

    def escaped(found: re.Match[str]) -> str:
        written: str = unicode_to_latex(found[0], unknown_char_warning=False)
        # BibTeX counts even an escaped brace, and sorts an accent as a letter only inside braces.
        return "" if found[0] in "{}" else written if found[0].isascii() else f"{{{written}}}"

    text = _SPECIAL.sub(escaped, " ".join(text.split()))
    return _ANY_BEYOND_ASCII.sub(escaped, text) if is_ascii else text
