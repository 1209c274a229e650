"""Recognises a test under another name: one that was moved or renamed, or whose name varies by itself."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

from demur.agents.changes.results import CaseName, SuiteRun, merged

_VARYING_PART = re.compile(r"(?<=\[).*|(?<![^ /])(?:[^ /\[]*\d.*|[^ /\[]*)$", re.DOTALL)
"""All after a bracket, or else all from the first word with a digit, or else the unfinished last word."""


@dataclass(frozen=True, slots=True)
class VaryingNames:
    """Tests whose names hold something like a random number or the time. Each family counts as one test."""

    stems: Collection[CaseName] = ()
    steady: Collection[CaseName] = ()

    @classmethod
    def between(cls, one: SuiteRun, other: SuiteRun) -> "VaryingNames":
        """Learns them from two runs of the same tree."""
        steady = one.cases.keys() & other.cases.keys()
        first, second = ([name for name in run.cases if name not in steady] for run in (one, other))
        stems = set()
        for name, twin in paired(first, second, lambda name: name.group).items():
            alike = takewhile(lambda pair: pair[0] == pair[1], zip(name.name, twin.name, strict=False))
            shared = "".join(letter for letter, _ in alike)
            if stem := _VARYING_PART.sub("", shared, count=1):
                stems.add(CaseName(name.group, stem))
        return cls(sorted(stems, reverse=True), steady)

    def folded(self, run: SuiteRun) -> SuiteRun:
        return replace(run, cases=merged((self._family(name), case) for name, case in run.cases.items()))

    def _family(self, name: CaseName) -> CaseName:
        for group, stem in () if name in self.steady else self.stems:
            if group == name.group and name.name.startswith(stem):
                return CaseName(group, f"{stem}…]" if stem.endswith("[") else f"{stem}…")
        return name


def paired(
    old: Iterable[CaseName],
    new: Iterable[CaseName],
    key: Callable[[CaseName], Hashable],
) -> dict[CaseName, CaseName]:
    """Pairs names that have the same key, in their order, and each at most once."""
    waiting = defaultdict(list)
    for name in reversed(list(new)):
        waiting[key(name)].append(name)
    return {name: waiting[key(name)].pop() for name in old if waiting[key(name)]}


def own_name(name: CaseName) -> str:
    """Some runners put the test's module or its enclosing blocks before its name."""
    return name.name.rpartition("::")[2].rpartition(" > ")[2]
