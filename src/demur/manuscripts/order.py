"""Gives a manuscript's items their ids and their order."""

import hashlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from demur.core.items import Item, Kind
from demur.core.location import Location
from demur.core.manuscript import Manuscript
from demur.core.subjects import NumberSubject, StatisticSubject

_PREFIXES = {Kind.CLAIM: "claim", Kind.STATISTIC: "stat", Kind.NUMBER: "num", Kind.TEXT: "text"}


def arrange(items: Iterable[Item], manuscript: Manuscript) -> list[Item]:
    """An id comes from the item's own words, so that it survives edits elsewhere."""
    order = _ReadingOrder(manuscript)
    taken = Counter(reference.key for reference in manuscript.references)
    arranged = []
    for item in sorted(items, key=order.of):
        words = f"{item.item_class}\n{item.work.output}".encode(errors="replace")
        name = f"{_PREFIXES[item.kind]}-{hashlib.sha256(words).hexdigest()[:6]}"
        taken[name] += 1
        unique = name if taken[name] == 1 else f"{name}-{taken[name]}"
        arranged.append(replace(item, work=replace(item.work, id=unique)))
    return arranged


class _ReadingOrder:
    """Lines alone would not do: LaTeX spreads a text over files, and a PDF has only pages."""

    def __init__(self, manuscript: Manuscript) -> None:
        sentences = list(enumerate(manuscript.sentences))
        self._sentences = {(each.location, each.text): rank for rank, each in sentences}
        self._files: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for rank, each in sorted(sentences, key=lambda pair: _position(pair[1].location)):
            self._files[each.location.file].append((_position(each.location), rank))

    def of(self, item: Item) -> tuple[int, int]:
        """Gives the rank of its sentence, or else of the last sentence before it."""
        position = _position(item.location)
        sentence = item.subject.sentence if isinstance(item.subject, StatisticSubject | NumberSubject) else ""
        rank = self._sentences.get((item.location, sentence or item.work.output or ""))
        if rank is None:
            ranks = self._files[item.location.file] or [(0, len(self._sentences))]
            rank = ranks[max(0, bisect_right(ranks, position, key=lambda pair: pair[0]) - 1)][1]
        return rank, position


def _position(location: Location) -> int:
    return location.page or location.line or 0
