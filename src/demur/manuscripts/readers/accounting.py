"""What the readers share to tell whether a part that is not ordinary text may be passed over."""

import re

from demur.core.location import Location
from demur.core.unread import Unread
from demur.references.parsing import marks

_RESULT = re.compile(
    r"""
      (?<![^\W\d]) p (?:s | \s?-?\s?values?)? \s* [=<>≤≥\ufffd] \s* \d? [.,·] \d   # p = .03, P-value < 0,05
    | (?<![^\W\d]) [tFrQ] \s? \( [\d.,\s]{1,20} \) \s* [=<>]                       # t(38) =
    | \d\d \s? % \s? (?: CI | confidence )                                         # 95% CI
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"""[("“']?[^\W\d_]{2,}[-'’\w]*[)"”'.,;:?!]{0,3}""")
_EXCERPT_CHARS = 300


def holds_result(text: str) -> bool:
    """A reported test is read wherever it stands: in a heading, in code or among the references."""
    return bool(_RESULT.search(marks.plain(text)))


def reads_as_prose(text: str) -> bool:
    """Sentences are mostly plain words and end in a stop, which code seldom does."""
    tokens = text.split()
    words = sum(bool(_WORD.fullmatch(token)) for token in tokens)
    is_code = re.search(r"^\s*(?:#|//|\$ |>>> )|[{};]\s*$|\w\(\w*[=)]", text, re.MULTILINE)
    return words >= max(4, 0.6 * len(tokens)) and bool(re.search(r"[.!?](?:\s|\Z)", text)) and not is_code


def unread(code: str, problem: str, remedy: str, location: Location, text: str = "") -> Unread:
    return Unread(code, problem, remedy, location, marks.plain(text[: 4 * _EXCERPT_CHARS])[:_EXCERPT_CHARS])


def unread_table(caption: str, location: Location) -> Unread:
    remedy = "check its numbers yourself, or supply the table as text in the Word, LaTeX or JATS source"
    return unread("unread-table", "demur could not read this table's cells", remedy, location, caption)
