"""Whether another model's word on a reference counts. Only the API's own record of a search is evidence."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from urllib.parse import unquote

from demur.judges.cited_pages import CitedPage


class CrossVerdict(StrEnum):
    VERIFIED = "verified"
    MISMATCH = "mismatch"
    NOT_FOUND = "not_found"
    NOT_SEARCHED = "not_searched"
    ERROR = "error"

    @property
    def rejects(self) -> bool:
        return self in (CrossVerdict.MISMATCH, CrossVerdict.NOT_FOUND)

    @property
    def counts(self) -> bool:
        return self is CrossVerdict.VERIFIED or self.rejects


@dataclass(frozen=True, slots=True)
class Search:
    """A search that the API reports as completed."""

    queries: tuple[str, ...]
    sources: tuple[CitedPage, ...]


@dataclass(frozen=True, slots=True)
class BlindReference:
    """A reference as the other model sees it. It has no place for what the primary check found."""

    text: str
    title: str | None = None
    doi: str | None = None
    citing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Lookup:
    verdict: CrossVerdict
    why: str = ""
    sources: tuple[str, ...] = ()
    """Addresses of the cited pages that concern the reference."""


_WORDS = r"(VERIFIED|MISMATCH|NOT[_ ]FOUND)"
_NAMED = re.compile(rf"\b{_WORDS}\b")
_VERDICT_LINE = re.compile(
    rf"""
    (?i:verdict\ ?:\ ?)?                      # Verdict:
    (?: (?i:{_WORDS}) [.!]?$                  # Verified.
      | {_WORDS} \ ?[-–—:.(\[]                # VERIFIED: it is on arXiv
      # "VERIFIED, but …" takes its word back. What follows a rejection only explains it.
      | (MISMATCH(?=[,;]) | NOT\ FOUND(?=[,;]) | NOT_FOUND\b)
    )
    """,
    re.VERBOSE,
)
_ARXIV_ID = re.compile(r"arxiv\D{0,20}(\d{4}\.\d{4,5}|[a-z-]+/\d{7})", re.IGNORECASE)
_ADDRESS = re.compile(
    r"""
    https?://(?:www\.)?
    ( [^\s/]+ / [^\s<>"\#]* [^\s<>"\#.,;)/] )   # example.org/etude/1901, without closing punctuation
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PHRASE_END = re.compile(r"[^\w\s'’-]|\s-+\s")
_DISTINCTIVE_WORDS = 7
"""A title this long is not part of another work's by chance."""
_COMPARED_CHARS = 2_000
_EXPLANATION_CHARS = 300


def verdicts_named(text: str) -> set[CrossVerdict]:
    return {_verdict(word) for word in _NAMED.findall(text)}


def read_verdict(text: str) -> CrossVerdict | None:
    """Gives the verdict that opens the first line, unless the reply also gives another."""
    lines = [" ".join(re.sub(r"[*`#>]", "", line).split()) for line in text.splitlines()]
    openings = [_VERDICT_LINE.match(line) for line in lines if line]
    if not openings or not openings[0]:
        return None
    given = {_verdict(found[1] or found[2] or found[3]) for found in openings if found}
    given |= verdicts_named(openings[0].string)
    return given.pop() if len(given) == 1 else None


def weigh(cited: BlindReference, text: str, search: Search | None, *, can_search: bool) -> Lookup:
    """A rejection only calls for a person, so it needs less than VERIFIED does."""
    verdict = read_verdict(text)
    if verdict is None:
        return Lookup(CrossVerdict.NOT_SEARCHED, "the reply does not open with one verdict")
    if can_search and search is None:
        return Lookup(CrossVerdict.NOT_SEARCHED, "the response shows no completed search")
    queries, sources = (search.queries, search.sources) if search else ((), ())
    evidence = tuple(dict.fromkeys(source.url for source in sources if concerns(source, queries, cited)))
    if verdict.rejects or evidence:
        return Lookup(verdict, _explanation(text), evidence)
    if not can_search:
        return Lookup(CrossVerdict.NOT_SEARCHED, "this route cannot show that a search ran")
    return Lookup(CrossVerdict.NOT_SEARCHED, "the response cites no page about this reference")


def disagrees(status: str | None, verdict: CrossVerdict) -> bool:
    """`status` is the primary check's. Two kinds of doubt are no disagreement."""
    return verdict.counts and verdict.rejects != (status in ("mismatch", "not_found"))


def concerns(source: CitedPage, queries: tuple[str, ...], cited: BlindReference) -> bool:
    """Where the API hides the page, the search itself must have been for this reference."""
    if source.opaque and any(_seeks(query, cited) for query in queries):
        return True
    texts = [text[:_COMPARED_CHARS] for text in (source.title, source.passage, unquote(source.url))]
    if any(_identifies(text, cited) for text in texts):
        return True
    title = cited.title or ""
    return bool(_words(title)) and (any(_names(text, title) for text in texts) or _abridges(texts[0], title))


def _identifies(text: str, cited: BlindReference) -> bool:
    entry = cited.text[:_COMPARED_CHARS]
    marks = [cited.doi or "", *_ARXIV_ID.findall(entry), *_ADDRESS.findall(entry)]
    whole = (rf"(?<![\w.]){re.escape(mark)}(v\d+)?(?![\w-]|\.\d)" for mark in marks if mark)
    return any(re.search(pattern, text.replace("//www.", "//"), re.IGNORECASE) for pattern in whole)


def _seeks(query: str, cited: BlindReference) -> bool:
    title = set(_words(cited.title or ""))
    return _identifies(query, cited) or len(title.intersection(_words(query))) > 0.7 * len(title)


def _names(text: str, title: str) -> bool:
    """A short title must stand between punctuation marks, or any title that extends it would match."""
    wanted = "".join(_words(title))
    phrases = ["".join(_words(phrase)) for phrase in _PHRASE_END.split(text)]
    whole = "".join(phrases)
    if len(_words(title)) >= _DISTINCTIVE_WORDS:
        return wanted in whole
    edges = {0, *accumulate(map(len, phrases))}
    return any(whole.startswith(wanted, edge) and edge + len(wanted) in edges for edge in edges)


def _abridges(page_title: str, title: str) -> bool:
    """Search results cut a long title short, and publishers leave out a subtitle."""
    shown, *cut = re.split(r"\.\.\.|…", re.sub(r"^\s*[\[(][^\])]*[\])]", "", page_title), maxsplit=1)
    if cut and len(_words(shown)) >= 4 and "".join(_words(title)).startswith("".join(_words(shown))):
        return True
    main_title = title.partition(":")[0]
    return len(_words(main_title)) >= 4 and _words(re.split(r" [|–-] ", shown)[0]) == _words(main_title)


def _words(text: str) -> list[str]:
    plain = (char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", "".join(plain).casefold())


def _verdict(word: str) -> CrossVerdict:
    return CrossVerdict(word.lower().replace(" ", "_"))


def _explanation(text: str) -> str:
    rest = re.split(_WORDS, text, maxsplit=1, flags=re.IGNORECASE)[-1]
    return " ".join(rest.split()).lstrip("*`.:-–— ")[:_EXPLANATION_CHARS]
