"""A reference as it is printed, in whatever style, to its fields."""

import re
from dataclasses import replace

from demur.core import limits
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.references.parsing import identifiers as ids
from demur.references.parsing import marks
from demur.references.parsing.credit import read_credit
from demur.references.parsing.identifiers import LABEL, MONTH, YEAR
from demur.references.parsing.imprint import tidy, with_imprint, year_of
from demur.references.parsing.names import UPPER
from demur.references.parsing.order import from_labelled_lines, from_title_first
from demur.references.parsing.titles import split_title

_LONGEST_TAIL = 1_000
_TAG = re.compile(r"</?(?:i|b|em|italic|bold|sub|sup)>")
_LINE_HYPHEN = re.compile(r"(?<=[^\W\d_])[-‐] ?\n\s*(?=[a-z])")
_BROKEN_ADDRESS = re.compile(
    r"((?:https?:|www\.|\b10\.\d{4,9}/|\b10\.(?=\s*\n\d{4,9}/))\S{0,500}+) ?\n\s*(?=(\S+))", re.IGNORECASE
)
_NEXT_FIELD = re.compile(
    r"[(\[]?[A-Z][a-z]*[.,:]?|PM\w+:?|IS[BS]N:?|doi:.*|https?:.*|[(\[]\D.*|\(?(?:19|20)\d\d\)?[.,]"
)
"""What may open the line after an address, and is not more of it."""
_IDENTIFIER = re.compile(
    rf"""
    (?=[<(uardhw1])                                               # Trying only these letters saves time.
    # Available at:
    <?(?:\b(?:URL | Available(?:\ online)?(?:\ at | \ from)? | Retrieved\ from | doi)\b[: ]{{0,3}})?[<(]?
    (?:{ids.URL.pattern} | {ids.DOI.pattern})>?                     # an address or a DOI
    | (?=[pi])\b(?:PMID | PMCID | IS[BS]N):?\ ?[\w-]+                       # PMID: 123
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ACCESSED = re.compile(
    rf"""
    (?=[(\[larcv])
    [(\[]?\b(?:(?:last\ )?accessed | retrieved | cited | viewed | visited | consulté)\b  # (Last accessed
    (?:\ on | \ le)?:?\                                             # on
    (?:{MONTH} | [\d\s,./-] | th\b){{4,30}}[)\]]?(?:from\b)?        # 3 May 2020)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STRAY_SPACE = re.compile(r"(?<=[\w)]) (?=,|\.(?: [^.]|\Z))")
_OWN_LABEL = re.compile(
    r"""
    \[[^\[\]]{0,60}\d[a-z)]?\]\.?\  | -\ (?=\w)                  # [Cohen 94]
    | ([^\W\d][\w'’-]+)[^\d:=]{0,60}\ \d{4}[a-z]?(?:\ ?[:=])?\   # Cohen 1994 =
    (?=(?:\w\.[ -]?){1,4}(?i:\1)\b | (?i:\1),?\ \w\.)            # before J. Cohen
    """,
    re.VERBOSE,
)
"""By which the text calls the entry: "[Cohen 94]", or "Cohen 1994 =" before "J. Cohen"."""
_NO_TITLE = re.compile(
    rf"""
    (?P<venue>(?:(?:[{UPPER}][\w&.]* | of | and | the | & | in | for)\ ?){{1,7}}+)  # Phys. Rev. Lett.
    ,?\ ?(?:\(?\d{{4}}\)?[,;]\ ?)?                                  # 2020,
    [A-Z]?\d{{1,4}}(?:\ ?\(\d+\))?                                  # 12(3)
    (?:[,:]?\ ?\b[A-Z]{{0,2}}\d+(?:[-–]+\w+)?){{1,2}}(?:\ \(\d{{4}}\))?  # , 345-350 (2020)
    [ .,;]*(?:\[?arXiv.*)?\Z                                        # arXiv:2001.00001
    """,
    re.VERBOSE,
)
"""A journal, volume and page straight after the authors, as in physics."""
_TWO_SENTENCES = re.compile(
    r"""
    \w{9}\.\ \w                                                   # Mechanics. J
    | \w\ \w{4,}\.\ \w{7} | \w\w\ \w+\ \w{4,}\.\ \w               # Tidy Data. Journal
    | [A-Za-z]{3}\ [A-Za-z]{3,}\.\ (?:In | [A-Z]\w+\ [A-Z]\w+\.)  # Deep Nets. In
    """,
    re.VERBOSE,
)
"""A full stop that is no abbreviation's, so a title in capitals stands before the journal."""
_CROWD = re.compile(
    r"""
    (?P<first> (?: [^,]{3,40} ,\  ){4} ) (?: [^,]{1,45} ,\  ){30,}   # Ada King, Bo Li, ...
    [^,]{0,60}? \w\w \. (?= \  )                                     # and Zed Zimmer.
    """,
    re.VERBOSE,
)
_ONLY_WHEREABOUTS = re.compile(r"in [A-Z]|[A-Z&]{2,6}, \d+\Z|in prep|private comm|personal comm")


def parse_reference(text: str, key: str, location: Location) -> Reference:
    """`text` may keep its line breaks, links and field boundaries; they all help."""
    text = _TAG.sub("", text[: limits.REFERENCE_CHARS]).replace("``", "“").replace("''", "”")
    text = text[label.end() :] if (label := LABEL.match(text)) else text
    links = " ".join(marks.ADDRESS.findall(text))
    text = _mend_addresses(text)
    joined = _flatten(_LINE_HYPHEN.sub("", text))
    shown = marks.plain(joined)
    searched = f"{shown} {links}"
    url = ids.url_in(links) or ids.url_in(shown)
    bare = Reference(
        key, shown or links, location, doi=ids.doi_in(searched), arxiv=ids.arxiv_in(searched), url=url
    )
    labelled = from_labelled_lines(marks.ADDRESS.sub("", text))
    reference = _fields(_flatten(labelled) if labelled else joined, bare)
    if (crowd := _CROWD.match(joined)) and len(reference.authors) < 0.8 * crowd[0].count(", "):
        # One odd name among hundreds stops the reading of names, and the rest would pass for the title.
        return _fields(f"{crowd['first']}et al.{joined[crowd.end() :]}", bare)
    if not reference.title:
        return reference
    hyphenated = (
        _fields(_flatten(_LINE_HYPHEN.sub("-", text)), bare).title if _LINE_HYPHEN.search(text) else None
    )
    others = [hyphenated, *reference.other_titles, re.sub(r"(?<=[a-z])- (?=[a-z])", "", reference.title)]
    distinct = tuple(title for title in dict.fromkeys(others) if title and title != reference.title)
    return replace(reference, other_titles=distinct)


def _mend_addresses(text: str) -> str:
    def mend(match: re.Match[str]) -> str:
        head, tail = match[1], match[2]
        is_last = match.end() + len(tail) >= len(match.string.rstrip())
        broken = head[-1] in "/-_=?&:.(" or re.search(r"[/_=]|\d\.\w", tail) or (is_last and head[-1] != ",")
        return head if broken and not _NEXT_FIELD.fullmatch(tail) else match[0]

    for _ in range(3):
        before, text = text, _BROKEN_ADDRESS.sub(mend, text)
        if text == before:
            break
    return text


def _flatten(text: str) -> str:
    text = re.sub(r"(?<=\w[-–])\n\s*", "", text)
    return f" {marks.BREAK}".join(filter(None, map(marks.plain, text.split(marks.BREAK))))


def without_identifiers(text: str) -> str:
    """Without addresses, DOIs, the words that introduce them, and dates of access."""
    return " ".join(_ACCESSED.sub("", _IDENTIFIER.sub("", text)).split())


def _fields(text: str, reference: Reference) -> Reference:
    address_first = bool(ids.URL.match(text))
    text = without_identifiers(text).lstrip(" .,;:|")
    text = _STRAY_SPACE.sub("", text[label.end() :] if (label := _OWN_LABEL.match(text)) else text)
    text = text if address_first else from_title_first(text) or text
    credit = None if address_first else read_credit(text, on_web=bool(reference.url))
    if credit is None:
        return _without_authors(text[:_LONGEST_TAIL], reference)
    rest, authors = text[credit.end :][:_LONGEST_TAIL].rstrip(f" ,;:{marks.BREAK}"), credit.authors
    reference = replace(reference, authors=authors.names, et_al=authors.et_al, year=ids.year_in(credit.date))
    untitled = _NO_TITLE.match(rest) if authors.certain else None
    if (untitled and not _TWO_SENTENCES.search(untitled["venue"])) or _ONLY_WHEREABOUTS.match(rest):
        return with_imprint(reference, rest)
    if ids.ARXIV.match(rest):
        return reference
    readings = split_title(rest, commas=credit.commas)
    titles = [tidy(title) for title, _ in readings]
    reference = with_imprint(reference, readings[0][1])
    year = reference.year or (None if credit.date else year_of(rest))
    return replace(reference, title=titles[0], other_titles=tuple(filter(None, titles[1:])), year=year)


def _without_authors(text: str, reference: Reference) -> Reference:
    """A web page, mostly: its title, perhaps with the site's name or a year after it."""
    year = re.search(r" ?\((\d{4})\)", text)
    whole = tidy(text.replace(year[0], "") if year else text)
    if not whole:
        return reference
    first_sentence = tidy(split_title(whole, commas=False)[0][0])
    if not reference.url:
        title = first_sentence if YEAR.search(text) else None
        return replace(reference, title=title, other_titles=(whole,) if title else (), year=year_of(text))
    titles = [whole, tidy(re.split(r" [|–—-] ", whole)[0]), first_sentence]
    titles = titles[::-1] if whole[0] in '“"' else titles
    others = tuple(filter(None, titles[1:]))
    return replace(reference, title=titles[0], other_titles=others, year=int(year[1]) if year else None)
