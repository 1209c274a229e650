"""Finds the few texts that hold a hint, so that a slow pattern need not read all the others."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from demur.core.manuscript import Sentence


class TextIndex:
    def __init__(self, texts: Sequence[Sentence]) -> None:
        lowered = [each.text.lower() for each in texts]
        self._whole = "\n".join(lowered)
        self._ends = list(accumulate(len(text) + 1 for text in lowered))

    def holding(self, hints: Iterable[str]) -> set[int]:
        """Gives the places of the texts that hold any of these lower-case strings."""
        places = set()
        for hint in hints:
            at = self._whole.find(hint)
            while at >= 0:
                places.add(place := bisect_right(self._ends, at))
                at = self._whole.find(hint, self._ends[place])
        return places
