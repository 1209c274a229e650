"""DOIs and arXiv ids. An arXiv id is carried as its DOI, so that one comparison serves both."""

import re
from urllib.parse import unquote

from demur.core.manuscript import Reference

ARXIV_DOI = "10.48550/arxiv."

_DOI_CHARS = 500
_DOI = re.compile(r"10\.\d{4,9}(?:\.\d+)*/\S+")
_ARXIV_ID = re.compile(
    r"(?:(?P<archive>[a-z-]+)(?:\.[a-z]{2})?/(?P<old>\d{7})|(?P<new>\d{4}\.\d{4,5}))(?!\d)"
)
_ARXIV_LINK = re.compile(r"arxiv\.org/(?:abs|pdf|html)/(.+)", re.IGNORECASE)
_LATEX_ESCAPE = re.compile(r"[\\{}]")
_DOI_LINK = re.compile(r"doi\.org/([^?#]+)", re.IGNORECASE)
# The ACM Digital Library numbers others' papers under this prefix, and registers none of them.
_NEVER_REGISTERED = re.compile(r"10\.5555/\d")


def clean_doi(written: str | None) -> str | None:
    """Gives a DOI in lower case, with no resolver, LaTeX escape, closing punctuation or an arXiv version."""
    found = _DOI.search(_LATEX_ESCAPE.sub("", unquote((written or "")[:_DOI_CHARS])).lower())
    if not found or _NEVER_REGISTERED.match(found[0]):
        return None
    doi = found[0].rstrip(".,;")
    if doi.endswith(")") and doi.count(")") > doi.count("("):
        doi = doi[:-1]
    return (is_arxiv(doi) and arxiv_doi(doi.removeprefix(ARXIV_DOI))) or doi


def arxiv_doi(written: str) -> str | None:
    found = _ARXIV_ID.match(written.strip().lower().removeprefix("arxiv:"))
    return ARXIV_DOI + (found["new"] or f"{found['archive']}/{found['old']}") if found else None


def linked_doi(url: str | None) -> str | None:
    if link := _ARXIV_LINK.search(url or ""):
        return arxiv_doi(link[1])
    return clean_doi(link[1]) if (link := _DOI_LINK.search(url or "")) else None


def is_arxiv(doi: str | None) -> bool:
    return bool(doi and doi.startswith(ARXIV_DOI))


def prefix_of(doi: str) -> str:
    return doi.partition("/")[0]


def cited_dois(reference: Reference) -> tuple[str, ...]:
    """Every identifier that the reference gives, its own DOI first."""
    dois = (clean_doi(reference.doi), arxiv_doi(reference.arxiv or ""), linked_doi(reference.url))
    return tuple(dict.fromkeys(filter(None, dois)))


def arxiv_year(doi: str) -> int | None:
    """An arXiv id begins with the year and month of submission. None if it cannot be an id."""
    found = _ARXIV_ID.fullmatch(doi.removeprefix(ARXIV_DOI))
    digits = found and (found["new"] or found["old"])
    if not digits or not 1 <= int(digits[2:4]) <= 12:
        return None
    return int(digits[:2]) + (1900 if digits.startswith("9") else 2000)


def shown(doi: str) -> str:
    return f"arXiv:{doi.removeprefix(ARXIV_DOI)}" if is_arxiv(doi) else doi
