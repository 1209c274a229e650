"""Are the words in quotation marks the source's own?"""

import re
from collections.abc import Iterator

from demur.core.evidence import Finding, Result
from demur.probes.printed import plain
from demur.probes.support.base import SourceProbe

LEAST_WORDS = 4
"""Anything shorter is more often a term or a name than a quotation."""
MOST_QUOTATIONS = 50

_QUOTED = re.compile(
    r"[“„«]([^“”„«»]{1,2000})[”“»]|(?<!\w)\"(?=\S)([^\"]{1,2000})\"|``([^`]{1,2000}?)''|‘([^‘]{1,2000}?)’(?!\w)"
)
_OMISSION = re.compile(r"\w*\[[^\[\]]{0,80}\]\w*|…|\. ?\. ?\.")


class QuotationProbe(SourceProbe):
    name = "quotation"
    criterion = "Each quotation of four words or more stands in the source, letter for letter."

    def compare(self, claim: str, source: str) -> Iterator[Finding]:
        quoted = quotations(claim)
        searched = letters(source) if quoted else ""
        for quotation in quoted:
            if all(piece in searched for piece in pieces(quotation)):
                yield Finding(self.name, Result.UNKNOWN, f'"{quotation}" stands in the source')
            else:
                yield Finding(self.name, Result.SUSPECTS, f'"{quotation}" was not found in the source')


def quotations(claim: str) -> list[str]:
    spans = dict.fromkeys("".join(groups) for groups in _QUOTED.findall(claim))
    quoted = [span for span in spans if len(span.split()) >= LEAST_WORDS and not _is_title(span)]
    return quoted[:MOST_QUOTATIONS]


def pieces(quotation: str) -> list[str]:
    """The stretches between omissions and the writer's own bracketed words."""
    return [piece for piece in map(letters, _OMISSION.split(quotation)) if piece]


def letters(text: str) -> str:
    """Case, spacing, punctuation and line-break hyphens all vary from copy to copy."""
    return re.sub(r"[\W_]+", "", plain(text).casefold())


def _is_title(span: str) -> bool:
    words = span.split()
    capitals = sum(word[0].isupper() for word in words)
    return 2 * capitals > len(words) and not any(word.islower() and len(word) > 4 for word in words)
