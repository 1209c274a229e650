"""What sort of work a reference says it is, which decides who should hold it."""

import re
from enum import StrEnum

from demur.core.manuscript import Reference
from demur.references.matching.identifiers import cited_dois, is_arxiv
from demur.references.matching.titles import READ_CHARS
from demur.references.matching.venues import claimed_venue, is_meeting, is_preprint_server


class Genre(StrEnum):
    ARTICLE = "article"
    CONFERENCE = "conference"
    PREPRINT = "preprint"
    BOOK = "book"
    LEGAL = "legal"
    WEB = "web"
    OTHER = "other"


_BOOKS = {
    "book",
    "inbook",
    "incollection",
    "phdthesis",
    "mastersthesis",
    "thesis",
    "techreport",
    "report",
    "manual",
}
_PAGES = {"online", "electronic", "www", "software", "dataset"}
_LEGAL = re.compile(
    r"""
    § | \bU\.?\ ?S\.?\ ?C\b\.?\ ?\d | \bC\.F\.R\. | \bPub\.\ ?L\.  # 42 U.S.C. 1983
    | \b\d+\ (?:Stat\. | U\.S\. | F\.\dd)\ \d                      # 347 U.S. 483
    | \bAct,?\ (?:Amendments\ )?(?:of\ )?\(?\d{4}                  # Act of 1964
    | \b(?:Regulation | Directive)\ \(?(?:EU | EC | \d+/\d+)       # Directive 95/46
    """,
    re.VERBOSE,
)
_PUBLISHED_AS_BOOK = re.compile(
    r"\b(?:Press|Publish\w+|Verlag|[Tt]hesis|[Dd]issertation|ISBN|edition|[Ee]ds?\.)"
)


def genre_of(reference: Reference) -> Genre:
    venue, dois = claimed_venue(reference.venue), cited_dois(reference)
    text = reference.text[:READ_CHARS]
    if venue and is_meeting(venue):
        return Genre.CONFERENCE
    if reference.entry_type in _BOOKS:
        return Genre.BOOK
    if venue and (reference.entry_type == "article" or (reference.volume and reference.authors)):
        return Genre.ARTICLE
    if _LEGAL.search(text) and not dois:
        return Genre.LEGAL
    if is_preprint_server(reference.venue) or (not venue and any(map(is_arxiv, dois))):
        return Genre.PREPRINT
    if not reference.structured and _PUBLISHED_AS_BOOK.search(text):
        return Genre.BOOK
    if venue and reference.entry_type == "inproceedings":
        return Genre.CONFERENCE
    if not dois and (reference.url or reference.entry_type in _PAGES):
        return Genre.WEB
    return Genre.ARTICLE if venue and reference.authors else Genre.OTHER
