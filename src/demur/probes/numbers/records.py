"""The values of the result files, by size and by name."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from demur.core.recorded import Recorded
from demur.probes.numbers.wording import words
from demur.probes.printed import Figure

Name = tuple[str, ...]
"""The words of a folder's name, a key or a label."""

MOST_MATCHES = 200

_MOST_NAMES = 5_000
_REPEAT = re.compile(r"(?i)(?:(?:seed|fold|trial|rep)[\W_]?)?\d+$")


@dataclass(frozen=True, slots=True)
class Backing:
    value: float
    record: Recorded
    """The value's own record, or the first of those that it sums up."""
    names: tuple[Name, ...]
    how: str = ""

    def __str__(self) -> str:
        key = self.record.names[-1]
        return f"{self.how}{key} = {self.value:.6g} in {self.record.location}"


class Records:
    def __init__(self, recorded: Sequence[Recorded]) -> None:
        spell = cache(words)
        direct = [Backing(each.value, each, tuple(map(spell, each.names))) for each in recorded]
        self._direct, self._derived = _Sorted(direct), _Sorted(_summaries(direct))
        self._by_name: dict[Name, dict[tuple[Name, ...], Backing]] = defaultdict(dict)
        for names, backing in {backing.names: backing for backing in direct}.items():
            for name in names:
                self._by_name[name][names] = backing

    def knows(self, name: Name) -> bool:
        return name in self._by_name

    def matching(self, figure: Figure) -> list[Backing]:
        """The values that round to it: those recorded first, then their means and spreads."""
        return [*self._direct.matching(figure), *self._derived.matching(figure)]

    def filed_under(self, names: Sequence[Name]) -> dict[tuple[Name, ...], Backing]:
        """The last value under each full name that includes all of these."""
        fewest = min((self._by_name.get(name, {}) for name in names), key=len, default={})
        return {
            full: backing
            for full, backing in islice(fewest.items(), _MOST_NAMES)
            if all(name in full for name in names)
        }

    def series(self) -> list[list[Figure]]:
        """For each measure, the values that a change could lie between."""
        by_key = defaultdict(list)
        for backing in self._direct.backings:
            by_key[backing.names[-1]].append(Figure.exactly(backing.value))
        return [values for values in by_key.values() if 1 < len(values) <= MOST_MATCHES][:MOST_MATCHES]


class _Sorted:
    def __init__(self, backings: Iterable[Backing]) -> None:
        self.backings = sorted(backings, key=lambda backing: abs(backing.value))
        self._sizes = [abs(backing.value) for backing in self.backings]

    def matching(self, figure: Figure) -> Iterator[Backing]:
        for low, high in figure.spans():
            start = bisect_left(self._sizes, low)
            yield from self.backings[start : min(bisect_right(self._sizes, high), start + MOST_MATCHES)]


def _summaries(direct: Sequence[Backing]) -> Iterator[Backing]:
    """Papers report a measure's mean over a file's entries, or over seeds, whether or not a file holds it."""
    groups: dict[object, list[Backing]] = defaultdict(list)
    unnumbered = cache(lambda name: _REPEAT.sub("", name))
    for backing in direct:
        record = backing.record
        groups["in the file", record.location.file, backing.names[-1:]].append(backing)
        groups["under one name", "", backing.names].append(backing)
        groups["over repeats", "", tuple(map(unnumbered, record.names))].append(backing)
    for group in groups.values():
        if (count := len(group)) < 2:
            continue
        mean = sum(each.value for each in group) / count
        deviation = math.hypot(*(each.value - mean for each in group))
        sd = deviation / math.sqrt(count - 1)
        common = tuple(name for name in group[0].names if all(name in each.names for each in group))
        spreads = [
            ("SD", sd),
            ("SD", deviation / math.sqrt(count)),
            ("standard error", sd / math.sqrt(count)),
        ]
        for how, value in [("mean", mean), *spreads]:
            if math.isfinite(value):
                yield Backing(value, group[0].record, common, f"the {how} of {count} values of ")
