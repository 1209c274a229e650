"""Are the words in quotation marks the source's own?"""

import re
from collections.abc import Iterator

from demur.claims.printed import plain
from demur.core import limits

_LEAST_WORDS = 4
"""Anything shorter is more often a term or a name than a quotation."""

_QUOTED = re.compile(
    r"""
      [“„«] ([^“”„«»]{1,2000}) [”“»]           # “so”, „so“ or «so»
    | (?<!\w) " (?=\S) ([^"]{1,2000}) "        # "so", but not the inches of 5"
    | `` ([^`]{1,2000}?) ''                    # ``so'', in LaTeX
    | ‘ ([^‘]{1,2000}?) ’ (?!\w)               # ‘it’s so’
    """,
    re.VERBOSE,
)
_OMISSION = re.compile(r"\w{0,30}\[[^\[\]]{0,80}\]\w*|…|\. ?\. ?\.")  # [t]he, … or . . .


def look_up_quotations(claim: str, source: str) -> Iterator[tuple[str, bool]]:
    quoted = quotations(claim)
    searched = letters(source) if quoted else ""
    return ((quotation, all(piece in searched for piece in pieces(quotation))) for quotation in quoted)


def quotations(claim: str) -> list[str]:
    spans = dict.fromkeys("".join(groups) for groups in _QUOTED.findall(claim))
    quoted = [span for span in spans if len(span.split()) >= _LEAST_WORDS and not _is_title(span)]
    return quoted[: limits.QUOTATIONS_PER_CLAIM]


def pieces(quotation: str) -> list[str]:
    """Gives the stretches between omissions and the writer's own bracketed words."""
    return [piece for piece in map(letters, _OMISSION.split(quotation)) if piece]


def letters(text: str) -> str:
    """Case, spacing, punctuation and line-break hyphens all vary from copy to copy."""
    return re.sub(r"[\W_]+", "", plain(text).casefold())


def _is_title(span: str) -> bool:
    words = span.split()
    capitals = sum(word[0].isupper() for word in words)
    return 2 * capitals > len(words) and not any(word.islower() and len(word) > 4 for word in words)
