"""Finds a finding's words in a file's own text.

The readers join lines, mend hyphens and drop citation marks, so only letters and digits are compared, and
a near match will do.
"""

import unicodedata
from bisect import bisect_left

from rapidfuzz.fuzz import partial_ratio_alignment

Span = tuple[int, int]

_LEAST_LIKENESS = 82
_FEWEST_FOR_NEAR_MATCH = 16
"""Fewer letters than this resemble too much else."""
_OPENING_LETTERS = 50
_OPENERS, _CLOSERS = "([{“<", ")]}%”>"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


class SearchableText:
    def __init__(self, text: str) -> None:
        self._text = text
        folded = {character: _letters(character) for character in set(text)}
        self._letters = "".join(folded[character] for character in text)
        self._origins = [place for place, character in enumerate(text) for _ in folded[character]]
        self._taken: set[tuple[Span, object]] = set()

    def find(self, text: str, context: str, *, near: int = 0, owner: object = None) -> Span | None:
        """Of several places it takes the one in `context`, or nearest to `near`, that `owner` has not had."""
        words, around = _letters(text), _letters(context)
        start = bisect_left(self._origins, near)
        frame = self._closest(around, start, owner) if around != words else None
        span = None
        if frame and words in around:
            span = self._closest(words, frame[0] + around.index(words), owner)
            span = span if span and span[0] < frame[1] and frame[0] < span[1] else frame
        # A sentence or an entry may run on to the next page, or around a figure.
        span = span or self._closest(words, start, owner) or frame
        span = span or self._closest(words[:_OPENING_LETTERS], start, owner)
        if span is None:
            return None
        self._taken.add((span, owner))
        return self._widened(self._origins[span[0]], self._origins[span[1] - 1] + 1, text)

    def _closest(self, letters: str, near: int, owner: object) -> Span | None:
        spans, at = [], -1
        while letters and (at := self._letters.find(letters, at + 1)) >= 0:
            spans.append((at, at + len(letters)))
        if spans:
            return min(spans, key=lambda span: ((span, owner) in self._taken, abs(span[0] - near)))
        if not _FEWEST_FOR_NEAR_MATCH <= len(letters) <= len(self._letters):
            return None
        found = partial_ratio_alignment(letters, self._letters, score_cutoff=_LEAST_LIKENESS)
        return (found.dest_start, found.dest_end) if found else None

    def _widened(self, start: int, end: int, text: str) -> Span:
        """Takes in the rest of a word that a near match cut, and the brackets that the text has."""
        whole = self._text
        while start and (whole[start - 1].isalnum() or whole[start - 1] in set(text[:2]) & set(_OPENERS)):
            start -= 1
        while end < len(whole) and (whole[end].isalnum() or whole[end] in set(text[-3:]) & set(_CLOSERS)):
            end += 1
        return start, end
