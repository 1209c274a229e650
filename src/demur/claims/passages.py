"""Finds the sentences of a source that bear on a claim."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from heapq import nlargest
from itertools import accumulate

from demur.claims.numbers import stated_numbers, values_in
from demur.claims.quotations import letters, pieces, quotations

WINDOW_WORDS = 150
"""What an entailment model reads well."""
PASSAGE_WORDS = 400
"""What a judge or a person is shown."""

_COVERED_WEIGHT = 0.2
_SHORTLIST = 60
_LONGEST_SENTENCE = 700
_BREAK = re.compile(
    r"""
      (?<=[.!?]) (?<!\bal\.) (?<!\bFig\.) (?<!\b[A-Za-z]\.) \s+ (?!\d)   # a full stop, but not "et al. 2020"
    | \n (?=[\s*\#A-Z(-])                                               # a line that starts a list item
    | (?<=。)
    """,
    re.VERBOSE,
)
_COMMON = (
    "a also an and are as at be been but by for from had has have he her his in is it its of on or she "
    "that the their these they this to was we were which who will with"
)
_STOP_WORDS = frozenset(_COMMON.split())


class SourceIndex:
    """A text, indexed once for all the claims that cite it."""

    def __init__(self, text: str) -> None:
        self._sentences = [
            part
            for sentence in (" ".join(piece.split()) for piece in _BREAK.split(text))
            if sentence
            for part in _cut(sentence)
        ]
        self._words = [content_words(sentence) for sentence in self._sentences]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, words in enumerate(self._words):
            for word in words:
                self._holders[word].append(place)

    def best_sentence(self, claim: str) -> str:
        return self._join(self._pick(claim, 1))

    def window(self, claim: str) -> str:
        return self._join(self._pick(claim, WINDOW_WORDS))

    def passage(self, claim: str) -> str:
        """It holds each of the claim's quotations and numbers that the whole source holds."""
        places = self._pick(claim, PASSAGE_WORDS)
        for quotation in quotations(claim):
            places.update(place for piece in pieces(quotation) for place in self._spanning(piece))
        near = sorted({value for place in places for value in values_in(self._sentences[place])})
        for number in stated_numbers(claim):
            values, holders = self._numbers
            if number.place_in(near) is None and (found := number.place_in(values)) is not None:
                places.add(holders[found])
        return self._join(places)

    def _pick(self, claim: str, room: int) -> set[int]:
        """Picks sentences greedily, by the rare words of the claim that are not yet covered."""
        total = len(self._sentences)
        shared = sorted(content_words(claim) & self._holders.keys())
        weights = {word: math.log(1 + total / len(self._holders[word])) for word in shared}
        scores: dict[int, float] = defaultdict(float)
        for word, weight in weights.items():
            for place in self._holders[word]:
                scores[place] += weight
        shortlist = nlargest(_SHORTLIST, scores, key=scores.__getitem__) or list(
            range(min(total, _SHORTLIST))
        )
        picked: set[int] = set()
        while shortlist and room > 0:
            best = max(shortlist, key=lambda at: math.fsum(weights.get(word, 0) for word in self._words[at]))
            shortlist.remove(best)
            length = self._sentences[best].count(" ") + 1
            if length <= room or not picked:
                picked.add(best)
                room -= length
                for word in self._words[best] & weights.keys():
                    weights[word] = math.log(1 + total / len(self._holders[word])) * _COVERED_WEIGHT
        return picked

    def _spanning(self, piece: str) -> range:
        text, ends = self._letters
        start = text.find(piece)
        if start < 0:
            return range(0)
        return range(bisect_right(ends, start), bisect_right(ends, start + len(piece) - 1) + 1)

    def _join(self, places: Iterable[int]) -> str:
        text, previous = "", None
        for place in sorted(places):
            text += "" if previous is None else " " if place == previous + 1 else "\n"
            text, previous = text + self._sentences[place], place
        return text

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        sentences = [letters(sentence) for sentence in self._sentences]
        return "".join(sentences), list(accumulate(map(len, sentences)))

    @cached_property
    def _numbers(self) -> tuple[list[float], list[int]]:
        found = sorted({(value, at) for at, text in enumerate(self._sentences) for value in values_in(text)})
        return [value for value, _ in found], [place for _, place in found]


def content_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold())) - _STOP_WORDS


def overlap(claim: str, text: str) -> float:
    """Gives the share of the claim's content words that the text holds."""
    words = content_words(claim)
    return len(words & content_words(text)) / len(words) if words else 0.0


def _cut(sentence: str) -> list[str]:
    if len(sentence) <= _LONGEST_SENTENCE:
        return [sentence]
    return re.findall(rf"\S.{{0,{_LONGEST_SENTENCE}}}(?= |$)|\S{{1,{_LONGEST_SENTENCE}}}", sentence)
