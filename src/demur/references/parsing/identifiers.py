"""DOIs, arXiv ids, addresses, years and list labels, wherever they stand in a text."""

import re
from urllib.parse import unquote

from demur.references.parsing.marks import ANY, END, RAISED

URL = re.compile(rf"(?:https?://|\bwww\.)[^\s<>\"“”{ANY}\u3000-\u303f\uff00-\uffef]+", re.IGNORECASE)
DOI = re.compile(rf"\b10\.\d{{4,9}}/[^\s\"“”{ANY}\u3000-\u303f\uff00-\uffef]+")
ARXIV = re.compile(
    r"""
    (?:arxiv(?:\.org/(?:abs | pdf | html)/                          # arxiv.org/abs/
    | [\s:.,]{0,3}(?:(?:preprint | e-?prints?)[\s:,]{0,3})?(?:arxiv:\s?)?) | \babs/)  # arXiv preprint arXiv:
    (\d{4}\.\d{4,5} | [a-z-]{2,10}(?:\.[A-Z]{2})?/\d{7})(?!\d)(?:v\d+)?  # 2001.00001v2, hep-th/9901001
    """,
    re.VERBOSE | re.IGNORECASE,
)
YEAR = re.compile(r"(?=[12])(?<![\dA-Za-z])(?<!\d\.)(1[5-9]\d\d|20[0-4]\d)(?=[a-z]?(?![\dA-Za-z]))")
LABEL = re.compile(
    rf"""
    \s{{0,20}}(?:[-*•]\s+)?                                         # a bullet
    (?:[\[【]\^?(\d{{1,5}} | [A-Z][A-Za-z+]{{1,7}}\d\d[a-z]?)[\]】][.:]?  # [12], [KB15]
    | \((\d{{1,3}})\)                                               # (12)
    | (\d{{1,3}} | \d{{4,5}}(?=\.\s\w))(?:[.)、](?!\d) | \s(?=\s*[^\W\d]))  # 12. or 12
    | {RAISED}(\d{{1,3}}){END})\s*                                  # a superscript
    """,
    re.VERBOSE,
)
MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|"
    r"Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_PUBLISHERS_SUFFIX = re.compile(
    r"(?:/(?:full|abstract|pdf|epdf|meta|html|fulltext\w*)|\.pdf|\.full(?:\.pdf)?|\.abstract)\Z"
)
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


def trim(identifier: str) -> str:
    """Without the punctuation of the sentence around it."""
    unopened = {
        close: identifier.count(close) - identifier.count(start) for close, start in _BRACKETS.items()
    }
    end = len(identifier)
    while end and ((last := identifier[end - 1]) in ".,;:'’*" or unopened.get(last, 0) > 0):
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return identifier[:end]


def url_in(text: str) -> str | None:
    match = URL.search(text)
    if not match:
        return None
    url = trim(match[0]).partition("#:~:")[0]
    return url if "://" in url[:8] else f"https://{url}"


def doi_in(text: str) -> str | None:
    match = DOI.search(unquote(text))
    if not match:
        return None
    doi = match[0]
    if "://" in text:
        doi = _PUBLISHERS_SUFFIX.sub("", trim(re.split(r"[?&]|#(?!\Z)", doi)[0]))
        if doi.startswith("10.1101/"):
            doi = re.sub(r"v\d+\Z", "", doi)
    return trim(doi)


def arxiv_in(text: str) -> str | None:
    match = ARXIV.search(text)
    return match[1] if match else None


def year_in(text: str) -> int | None:
    """Of a field that holds a date. An impossible year is kept, for the checks to find."""
    match = re.search(r"(?<!\d)\d{4}(?!\d)", text)
    return int(match[0]) if match else None


def page_of(url: str) -> str:
    """The same for two spellings of one page's address."""
    return re.sub(r"^(?:https?://)?(?:www\.)?|[?&]utm_\w+=[^&]*", "", url.partition("#")[0]).rstrip("/")
