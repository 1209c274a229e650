"""A printed reference, read again around what a candidate record says.

The parser has to guess where a title starts and ends. A record removes the guess: once its title is found in
the printed string, the authors are what stands before it, and the venue is what follows.
"""

import re
from dataclasses import replace

from rapidfuzz import fuzz

from demur.core.manuscript import Reference
from demur.references.matching.records import Record
from demur.references.matching.text import fold, words
from demur.references.matching.titles import READ_CHARS
from demur.references.parsing.freetext import without_identifiers
from demur.references.parsing.imprint import EDGES, with_imprint, year_of
from demur.references.parsing.names import leading_authors

_LEAST_LIKENESS = 88
_FEWEST_WORDS = 3
_BOUNDARY = re.compile(r"""[.,;:?!()\[\]"“”‘’«»—–|/]\s*|\b\d{4}[a-z]?\s+|\bet al\s+""")
_TITLE_END = re.compile(r"""\s*(?:[.,;?!(\["”’»—–|/]|\Z)| (?=In\b|arXiv)""")


def around_title(reference: Reference, record: Record) -> Reference | None:
    """Gives None for marked-up fields, and where the record's title is not in the text."""
    title = record.title or ""
    if reference.structured or len(words(title)) < _FEWEST_WORDS:
        return None
    text = reference.text[-READ_CHARS:]
    folded = "".join(fold(letter)[:1] or " " for letter in text) if not text.isascii() else text.lower()
    found = fuzz.partial_ratio_alignment(fold(title).rstrip("."), folded, score_cutoff=_LEAST_LIKENESS)
    if found is None:
        return None
    # Out to the nearest punctuation, so that a word added to the title is still seen.
    start = max((b.end() for b in _BOUNDARY.finditer(text, 0, found.dest_start + 2)), default=0)
    if _ends_with_author(text[: found.dest_start], record):
        start = found.dest_start
    end = stop.start() if (stop := _TITLE_END.search(text, found.dest_end - 2)) else len(text)
    before, after = text[:start].rstrip(EDGES + '“"‘«('), text[end:]
    authors = leading_authors(f"{before}.")
    reread = replace(reference, title=text[start:end], other_titles=(), year=year_of(before))
    read_all = len(before) - authors.end < 3 or len(authors.names) > len(reference.authors)
    if authors.names and read_all and len(text) == len(reference.text):
        reread = replace(reread, authors=authors.names, et_al=authors.et_al)
    elif record.authors and all(_family(name) in words(before) for name in record.authors):
        reread = replace(reread, authors=record.authors)
    reread = with_imprint(reread, without_identifiers(after))
    return replace(reread, year=reread.year or reference.year)


def _ends_with_author(text: str, record: Record) -> bool:
    """Some lists have no punctuation between the last author and the title."""
    # Initials may follow the name.
    last = [word for word in words(text)[-3:] if len(word) > 2][-1:]
    return bool(last) and last == [_family(name) for name in record.authors[-1:]]


def _family(name: str) -> str:
    return "".join(words(name.partition(",")[0])[-1:])
