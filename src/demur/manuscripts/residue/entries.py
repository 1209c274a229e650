"""Do the citations and the list of references match, with each work listed once?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz.fuzz import token_set_ratio
from rapidfuzz.utils import default_process

from demur.core.evidence import ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Reference, Sentence
from demur.manuscripts.scanning import LONGEST_QUOTE, CheckedText, ManuscriptProbe, Paper, Remark, Scanned
from demur.references.matching.text import squash

_SHORTEST_TITLE = 20
"""A title with fewer letters, such as "Introduction", is shared by different authors' works."""
_ALIKE = 85
_MOST_UNCITED = 0.25
"""Where more of the list than this seems uncited, the citations were likelier misread."""


class CitationProbe(ManuscriptProbe):
    """Such a citation is a claim that points to nothing. As a reference, it would swell the count."""

    name = "citation"
    criterion = "Each citation has an entry in the list of references."
    kind = Kind.CLAIM

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for citation in paper.manuscript.missing:
            message = f"{citation.text} is cited, but has no entry in the list"
            finding = self.finds(ProbeResult.SUSPECTS, "no-entry", message, citation.text)
            checked = CheckedText.whole(Sentence(citation.text, citation.location), finding)
            yield replace(checked, sentence=citation.sentence[:LONGEST_QUOTE])


class DuplicateEntryProbe(ManuscriptProbe):
    name = "duplicate-entry"
    criterion = "No work stands twice in the list of references."
    kind = Kind.TEXT

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        if not paper.sentences:
            return  # A library of references may well hold a work under two keys.
        seen: dict[str, Reference] = {}
        for entry in paper.manuscript.references:
            marks = list(_marks(entry))
            if first := next(
                (seen[mark] for mark in marks if mark in seen and _agree(seen[mark], entry)), None
            ):
                message = f"entry {entry.key} is the same work as entry {first.key}, at {first.location}"
                facts = sorted((squash(first.text), squash(entry.text)))
                finding = self.finds(ProbeResult.SUSPECTS, "duplicate", message, *facts, weight=Weight.MINOR)
                yield CheckedText.whole(Sentence(entry.text, entry.location), finding, against=first.text)
            for mark in marks:
                seen.setdefault(mark, entry)


class UncitedEntryProbe(ManuscriptProbe):
    name = "uncited-entry"
    criterion = "Each entry in the list of references is cited. It only notes those that are not."
    kind = Kind.TEXT

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        manuscript = paper.manuscript
        cited = {key for sentence in manuscript.sentences for key in sentence.cites}
        cited |= {key for table in manuscript.tables for key in table.cites}
        uncited = [entry.key for entry in manuscript.references if entry.key not in cited]
        is_doubted = any(part.code == "unread-list" for part in manuscript.unread)
        if (
            cited
            and not is_doubted
            and 0 < len(uncited) <= max(3, _MOST_UNCITED * len(manuscript.references))
        ):
            yield Remark(f"No citation was found for these entries of the list: {', '.join(uncited)}")


CITATION, DUPLICATE_ENTRY, UNCITED_ENTRY = CitationProbe(), DuplicateEntryProbe(), UncitedEntryProbe()


def _marks(entry: Reference) -> Iterator[str]:
    """Gives what two entries for one work may have in common."""
    title = squash(entry.title or "")
    if len(title) >= _SHORTEST_TITLE or (title and entry.authors and entry.year):
        yield f"title {title} {entry.url if not entry.authors else ''}"
    if entry.doi or entry.arxiv:
        yield f"id {entry.doi or entry.arxiv} {title[:_SHORTEST_TITLE]}".lower()  # Chapters may share a DOI.
    if entry.authors and entry.year and entry.volume and _first_page(entry):
        yield f"place {squash(entry.authors[0])} {entry.year} {entry.volume} {_first_page(entry)} {title[:5]}"
    if len(text := re.sub(r"\W+", "", entry.text.casefold())) >= 2 * _SHORTEST_TITLE:
        yield f"text {text}"


def _agree(one: Reference, other: Reference) -> bool:
    """Editions, yearly reports and the parts of a series share a title, but differ in one of these."""
    for mine, theirs in zip(one.authors[:3], other.authors[:3], strict=False):
        names = [set(re.findall(r"\w{2,}", name.casefold())) for name in (mine, theirs)]
        if all(names) and names[0].isdisjoint(names[1]):
            return False
    # What was taken for a title in free text may be an agency's name, which its different reports share.
    if not one.structured and token_set_ratio(one.text, other.text, processor=default_process) < _ALIKE:
        return False
    fields = (
        (one.year, other.year),
        (one.volume, other.volume),
        (one.doi, other.doi),
        (_first_page(one), _first_page(other)),
    )
    return all(str(mine).lower() == str(theirs).lower() for mine, theirs in fields if mine and theirs)


def _first_page(entry: Reference) -> str:
    return "".join(re.findall(r"\d+", entry.pages or "")[:1])
