"""Entries that name the title first or label their fields, as chatbots and reading lists do."""

import re
from collections.abc import Sequence

from demur.references.parsing.identifiers import YEAR
from demur.references.parsing.imprint import EDGES
from demur.references.parsing.marks import BREAK
from demur.references.parsing.names import BODY, Authors, leading_authors

_LABELS = {
    "authors": r"authors?(?:\(s\))?",
    "year": r"year|(?:publication )?date|publication year",
    "title": r"title|paper",
    "venue": r"venue|journal|conference|publication|published(?: in)?|source|publisher",
}
_LABELLED_LINE = re.compile(r"^[-*•\s]{0,20}([A-Za-z][A-Za-z ()]{1,20}): *(.+)", re.MULTILINE)
FURTHER_FIELD = re.compile(
    rf"[-*•\s]{{0,20}}(?:(?P<authors>{_LABELS['authors']})|{_LABELS['year']}|{_LABELS['venue']}|"
    r"doi|url|link|arxiv|summary|abstract|relevance|key \w+): ",
    re.IGNORECASE,
)
"""A line that belongs to the entry above it."""
_AFTER_TITLE = re.compile(
    r"(?P<cue>[.,]? (?:[|–—-] )?\(?(?:Authors?: |by ))|(?P<stop>\. |(?<=[?!]) )| [|–—-] | \(|(?<=[”\"]),? "
)
_CLOSING_YEAR = re.compile(r"[.,]? \((?:[^()]{0,40} )?\d{4}\)\Z")
_AFTER_NAMES = re.compile(r"[.,;:)]| [(|–—-]| \d{4}|$")
_DATE_THEN_VENUE = re.compile(
    r"[.,;]? ?(?:\(?(?P<year>\d{4})\b\)?)?[\s.,;:()|–—-]*(?:(?:[Pp]ublished|[Pp]resented) (?:in|at):? )?"
)
_EDITED = re.compile(
    r"\b(?:[Ee]dited|[Tt]ranslated) by |, (?:eds?|trans)\. |\((?:[Ee]ds?|Hrsg)\b|[.,] [Ii]n:? "
)
_TITLE_CHARS = 300


def from_labelled_lines(text: str) -> str | None:
    """Lines such as "Authors: ..." in the usual order. A first line with no label is the title."""
    fields = _labelled(text)
    if "authors" not in fields:
        return None
    title = fields.get("title") or text.strip().partition("\n")[0]
    if fields["authors"] in title:
        return None
    year = YEAR.search(fields.get("year", ""))
    return _usual(fields["authors"], year[0] if year else None, title, fields.get("venue", ""))


def row_as_labelled_lines(headings: Sequence[str], cells: Sequence[str]) -> str | None:
    """A row of a table of works, which has columns for the title and the authors."""
    lines = [f"{heading}: {cell}" for heading, cell in zip(headings, cells, strict=False)]
    fields = _labelled("\n".join(lines))
    if not {"title", "authors"} <= fields.keys():
        return None
    number = f"{cells[0]}. " if cells[0].isdecimal() and not YEAR.fullmatch(cells[0]) else ""
    return "\n".join([number + fields["title"], *filter(FURTHER_FIELD.match, lines)])


def _labelled(text: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for label, value in _LABELLED_LINE.findall(text):
        for name, spellings in _LABELS.items():
            if re.fullmatch(spellings, label, re.IGNORECASE):
                fields.setdefault(name, value.strip())
    return fields


def from_title_first(text: str) -> str | None:
    """The entry in the usual order, if a title stands before what is plainly a list of people."""
    if BREAK in text or _opens_with_authors(text):
        return None
    for gap in _AFTER_TITLE.finditer(text, 0, _TITLE_CHARS):
        title, rest = text[: gap.start()], text[gap.end() :]
        if gap["stop"] and not _reads_as_title(title):
            return None
        authors = leading_authors(rest)
        if " " in title and _are_its_authors(authors, gap) and _AFTER_NAMES.match(rest, authors.end):
            tail = _DATE_THEN_VENUE.match(rest, authors.end)
            year, venue = (tail["year"], rest[tail.end() :]) if tail else (None, "")
            return _usual(rest[: authors.end], year, title, venue) if YEAR.search(text) else None
    return None


def _opens_with_authors(text: str) -> bool:
    """Or with the dashes that stand for those of the entry above."""
    authors = leading_authors(text)
    dated = authors.certain and text.startswith(" (", authors.end)
    return (
        _are_plainly_people(authors) or dated or "," in text[: authors.end] or text.startswith(tuple("-–—_"))
    )


def _reads_as_title(text: str) -> bool:
    """Not as the name of a person or a body, which is what usually opens an entry."""
    if YEAR.search(text) or (BODY.search(text) and ":" not in text):
        return False
    words = text.split()
    return len(words) > 3 or ":" in text or any(word.islower() and len(word) > 3 for word in words)


def _are_its_authors(authors: Authors, gap: re.Match[str]) -> bool:
    """A title may have a "by" of its own, so that word vouches for one full name only after a quotation."""
    if not authors.names or _EDITED.search(gap.string, 0, gap.end() + authors.end + 6):
        return False
    vouched = gap["cue"] and (":" in gap[0] or gap.string[gap.start() - 1] in '”"')
    return bool(vouched) or _are_plainly_people(authors)


def _are_plainly_people(authors: Authors) -> bool:
    """One name without a full stop may be the start of a title, as "BERT Rediscovers" is."""
    return authors.et_al or len(authors.names) > 1 or "." in "".join(authors.names)


def _usual(authors: str, year: str | None, title: str, venue: str) -> str:
    if dated := _CLOSING_YEAR.search(title):
        title, venue = title[: dated.start()], f"{venue} {dated[0].strip(EDGES)}"
    credit = f"{authors} ({year})" if year else authors
    return f" {BREAK}".join(filter(None, (credit, title.strip(), venue.strip())))
