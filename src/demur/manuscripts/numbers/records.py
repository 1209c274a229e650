"""The values of the result files, by size and by name."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, islice

from demur.claims.printed import Figure
from demur.core.location import Location
from demur.manuscripts.numbers.grid import words
from demur.manuscripts.scanning import Recorded

Name = tuple[str, ...]
"""The words of a folder's name, a key or a label."""

_MOST_MATCHES = 200
_MOST_NAMES = 5_000
_NUMBERS_TRIED = 4
"""In a series' names, as that of a seed."""


@dataclass(frozen=True, slots=True)
class Backing:
    value: float
    series: Recorded
    line: int
    """The line of the value, or of the first of those that it sums up."""
    names: tuple[Name, ...]
    how: str = ""

    @property
    def is_mean(self) -> bool:
        return self.how.startswith("the mean")

    @property
    def basis(self) -> str:
        """What was recorded, without the line that it stands on."""
        return f"{self.how}{'/'.join(self.series.names)} = {self.value:.6g}"

    def __str__(self) -> str:
        location = Location(self.series.file, self.line or None)
        return f"{self.how}{self.series.names[-1]} = {self.value:.6g} in {location}"


class RecordedValues:
    """A log may hold a million values, so they stay in arrays until one is asked for."""

    def __init__(self, recorded: Sequence[Recorded]) -> None:
        spell = cache(words)
        self._recorded = recorded
        self._names = [tuple(map(spell, series.names)) for series in recorded]
        self._starts = [0, *accumulate(len(series.values) for series in recorded)]
        self._direct = _BySize(chain.from_iterable(series.values for series in recorded))
        self._summaries = list(self._sum_up())
        self._derived = _BySize(summary.value for summary in self._summaries)
        self._by_name: dict[Name, list[int]] = defaultdict(list)
        for place, names in enumerate(self._names):
            for name in set(names):
                self._by_name[name].append(place)
        self._by_letters = {"".join(name): name for name in self._by_name}
        self.measures = {word for names in self._names for word in names[-1]}
        """The words of the innermost keys and of the columns."""

    def spelling_of(self, name: Name) -> Name | None:
        """Gives a name as the files write it, if they do: ResNet may be resnet or res_net."""
        return name if name in self._by_name else self._by_letters.get("".join(name))

    def matching(self, figure: Figure, may_be_spread: bool) -> list[Backing]:
        """Gives the values that round to a figure: those recorded first, then their means and spreads."""
        series = ((bisect_right(self._starts, at) - 1, at) for at in self._direct.matching(figure))
        direct = [self._backing(place, at - self._starts[place]) for place, at in series]
        summaries = (self._summaries[at] for at in self._derived.matching(figure))
        return direct + [summary for summary in summaries if may_be_spread or summary.is_mean]

    def nearest(self, figure: Figure, most: int) -> list[Backing]:
        """Gives the recorded values that are closest to a figure, as a share or as a percentage."""
        sizes = [(low + high) / 2 for low, high in figure.spans()]
        close = sorted(pair for size in sizes for pair in self._direct.around(size, most))
        places = list(dict.fromkeys(at for _, at in close))[:most]
        series = ((bisect_right(self._starts, at) - 1, at) for at in places)
        return [self._backing(place, at - self._starts[place]) for place, at in series]

    def filed_under(self, names: Sequence[Name]) -> dict[tuple[Name, ...], Backing]:
        """Gives the last value under each full name that includes all of these."""
        fewest = min((self._by_name.get(name, []) for name in names), key=len, default=[])
        return {
            self._names[place]: self._backing(place, -1)
            for place in islice(fewest, _MOST_NAMES)
            if all(name in self._names[place] for name in names)
        }

    def series(self) -> list[list[Figure]]:
        """Gives, for each measure, the values that a change could lie between."""
        groups = self._grouped(lambda place: [self._names[place][-1]])
        means = defaultdict(list)
        for summary in self._summaries:
            if summary.is_mean:
                means[summary.series.names[-1]].append(summary.value)
        measures = chain(map(self._values, groups), means.values())
        short = (values for values in measures if 1 < len(values) <= _MOST_MATCHES)
        return [list(map(Figure.exactly, values)) for values in islice(short, _MOST_MATCHES)]

    def _sum_up(self) -> Iterator[Backing]:
        """Papers report a mean over a file's entries, or over seeds, whether or not a file holds it."""
        groups = chain(
            ([place] for place in range(len(self._recorded))),
            self._grouped(lambda place: [(self._recorded[place].file, self._names[place][-1])]),
            self._grouped(lambda place: _but_for_numbers(self._names[place])),
        )
        for group in dict.fromkeys(map(tuple, groups)):
            if len(values := self._values(group)) > 1:
                first = self._backing(group[0], 0)
                common = tuple(name for name in first.names if all(name in self._names[at] for at in group))
                for how, value in _mean_and_spreads(values):
                    how_found = f"the {how} of {len(values)} values of "
                    yield Backing(value, first.series, first.line, common, how_found)

    def _grouped(self, keys: Callable[[int], Iterable[object]]) -> Iterator[list[int]]:
        groups = defaultdict(list)
        for place in range(len(self._recorded)):
            for key in keys(place):
                groups[key].append(place)
        yield from groups.values()

    def _values(self, group: Sequence[int]) -> list[float]:
        return [value for place in group for value in self._recorded[place].values]

    def _backing(self, place: int, at: int) -> Backing:
        series = self._recorded[place]
        return Backing(series.values[at], series, series.lines[at], self._names[place])


class _BySize:
    """Finds the places of the values that round to a figure."""

    def __init__(self, values: Iterator[float]) -> None:
        self._size_at = (sizes := array("d", map(abs, values))).__getitem__
        self._order = array("I", sorted(range(len(sizes)), key=self._size_at))

    def matching(self, figure: Figure) -> Iterator[int]:
        for low, high in figure.spans():
            start = bisect_left(self._order, low, key=self._size_at)
            end = bisect_right(self._order, high, key=self._size_at)
            yield from self._order[start : min(end, start + _MOST_MATCHES)]

    def around(self, size: float, most: int) -> Iterator[tuple[float, int]]:
        """Gives the places of the values on either side of a size, each after its relative distance."""
        middle = bisect_left(self._order, size, key=self._size_at)
        for at in self._order[max(0, middle - most) : middle + most]:
            yield abs(self._size_at(at) - size) / (size or 1), at


def _but_for_numbers(names: Sequence[Name]) -> set[Name]:
    """Gives what repeats of a run share: their names less one number, such as the seed, or less all."""
    spelt = tuple(chain.from_iterable(names))
    numbers = [at for at, word in enumerate(spelt) if word.isdigit()][-_NUMBERS_TRIED:]
    blanks = [numbers, *([at] for at in numbers)] if numbers else []
    return {tuple("" if at in blank else word for at, word in enumerate(spelt)) for blank in blanks}


def _mean_and_spreads(values: Sequence[float]) -> list[tuple[str, float]]:
    count = len(values)
    mean = sum(values) / count
    deviation = math.dist(values, [mean] * count)
    sd = deviation / math.sqrt(count - 1)
    spreads = [("SD", sd), ("SD", deviation / math.sqrt(count)), ("standard error", sd / math.sqrt(count))]
    return [(how, value) for how, value in [("mean", mean), *spreads] if math.isfinite(value)]
