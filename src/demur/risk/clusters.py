"""The common-cause alarm: refutations and reversals that cluster on one upstream source."""

import shlex
from bisect import bisect_left, insort
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from demur.core.entries import Decision
from demur.core.evidence import Evidence, Finding, Independence, ProbeResult, Truth
from demur.core.rates import chance_of_overlap

WINDOW = 2000
LIFETIME = 14 * 86400
"""An item counts until it is no longer among the latest, or nothing has happened to it for this long."""
SPANS = (25, 200, WINDOW)
"""A source's latest items are tested in each of these numbers, to see both a burst and a drip."""
SIGNIFICANCE = 0.01
"""The level of the tests of all sources and spans together."""
FEWEST_WRONG = 3
LEAST_RATIO = 2
FEWEST_FOR_USUAL = 100
"""The earlier items that it takes to know a source's own usual rate."""


@dataclass(frozen=True, slots=True)
class Alarm:
    source: str
    wrong: int
    items: int
    wrong_elsewhere: int
    items_elsewhere: int

    def __str__(self) -> str:
        return (
            f"Common-cause alarm on {self.source}: {self.wrong:,} of the latest {self.items:,} items that "
            f"rest on it were refuted or reversed, against {self.wrong_elsewhere:,} of "
            f"{self.items_elsewhere:,} others. A confirmation that depends on it no longer passes an item "
            f"alone. Once it is mended, run `demur probes --clear {shlex.quote(self.source)}`."
        )


class Observation(NamedTuple):
    """What was known of one item at one moment. Observations sort in the order in which their items came."""

    entry: int
    item_key: str
    at: float
    sources: tuple[str, ...]
    wrong: bool


@dataclass(slots=True)
class _Traffic:
    """Sorted observations, so that the count from any item onward takes one bisection."""

    items: list[Observation] = field(default_factory=list)
    wrong: list[Observation] = field(default_factory=list)

    def add(self, seen: Observation) -> None:
        insort(self.items, seen)
        if seen.wrong:
            insort(self.wrong, seen)

    def remove(self, seen: Observation) -> None:
        del self.items[bisect_left(self.items, seen)]
        if seen.wrong:
            del self.wrong[bisect_left(self.wrong, seen)]

    def counts_from(self, first: Observation) -> tuple[int, int]:
        """The wrong items, and all items."""
        wrong = len(self.wrong) - bisect_left(self.wrong, first)
        return wrong, len(self.items) - bisect_left(self.items, first)

    def changed_after(self, moment: float) -> "_Traffic":
        return _Traffic(*([seen for seen in each if seen.at > moment] for each in (self.items, self.wrong)))


class ClusterDetector:
    """Holds the latest word on each of the latest items, and tests their sources."""

    def __init__(self) -> None:
        self._latest: OrderedDict[str, Observation] = OrderedDict()
        self._counting: OrderedDict[str, Observation] = OrderedDict()
        """These are the latest that have not aged out. Both are in the order of their last change."""
        self._all = _Traffic()
        self._by_source: defaultdict[str, _Traffic] = defaultdict(_Traffic)

    def observe(self, seen: Observation) -> None:
        """An item that comes again keeps its place, and is news only if something about it has changed."""
        if earlier := self._latest.get(seen.item_key):
            if (earlier.sources, earlier.wrong) == (seen.sources, seen.wrong):
                return
            self._stop_counting(self._latest.pop(seen.item_key))
            seen = seen._replace(entry=earlier.entry)
        self._latest[seen.item_key] = self._counting[seen.item_key] = seen
        self._all.add(seen)
        for source in seen.sources:
            self._by_source[source].add(seen)
        if len(self._latest) > WINDOW:
            self._stop_counting(self._latest.popitem(last=False)[1])

    def alarms(
        self, now: float, cleared: Mapping[str, float], among: Collection[str] | None = None
    ) -> list[Alarm]:
        """`cleared` says when a person last cleared each source; only what happened since counts for it."""
        while self._counting and now - (oldest := next(iter(self._counting.values()))).at >= LIFETIME:
            self._stop_counting(oldest)
        sources = self._by_source.keys() if among is None else filter(self._by_source.__contains__, among)
        suspects = [
            test
            for source in sorted(sources)
            for test in self._tests(source, cleared)
            if _stands_out(test, SIGNIFICANCE)
        ]
        if not suspects:
            return []
        tests = sum(1 for source in self._by_source for _ in self._tests(source, cleared))
        raised: dict[str, Alarm] = {}
        for test in suspects:
            if _stands_out(test, SIGNIFICANCE / tests):
                raised.setdefault(test.source, test)
        return list(raised.values())

    def _stop_counting(self, seen: Observation) -> None:
        if self._counting.pop(seen.item_key, None):
            self._all.remove(seen)
            for source in seen.sources:
                self._by_source[source].remove(seen)
                if not self._by_source[source].items:
                    del self._by_source[source]

    def _tests(self, source: str, cleared: Mapping[str, float]) -> Iterator[Alarm]:
        """Each span is set against other sources' items of the same time, or else against all the rest."""
        everything, own = self._all, self._by_source[source]
        counting = own.changed_after(cleared[source]) if source in cleared else own
        if len(counting.items) < FEWEST_WRONG:
            return

        def others_from(first: Observation) -> tuple[int, int]:
            (wrong, items), (own_wrong, own_items) = everything.counts_from(first), own.counts_from(first)
            return wrong - own_wrong, items - own_items

        for size in sorted({min(size, len(counting.items)) for size in SPANS}):
            first = counting.items[-size]
            (wrong, _), rest = counting.counts_from(first), others_from(first)
            if rest[1] < size:
                knows_usual = len(own.items) - size >= FEWEST_FOR_USUAL
                outside_span = len(everything.wrong) - wrong, len(everything.items) - size
                rest = outside_span if knows_usual else others_from(everything.items[0])
            if rest[1]:
                yield Alarm(source, wrong, size, *rest)


def _stands_out(test: Alarm, significance: float) -> bool:
    wrong, items = test.wrong + test.wrong_elsewhere, test.items + test.items_elsewhere
    return (
        test.wrong >= FEWEST_WRONG
        and test.wrong * test.items_elsewhere >= LEAST_RATIO * test.wrong_elsewhere * test.items
        and chance_of_overlap(test.wrong, test.items, wrong, items) < significance
    )


def folded(sources: Iterable[str]) -> frozenset[str]:
    return frozenset(source.casefold() for source in sources)


def sources_of(upstream: Iterable[str], evidence: Evidence) -> tuple[str, ...]:
    """The sources on which the item, or a confirmation of it, rests."""
    confirming = (folded(finding.upstream) for finding in evidence.found(ProbeResult.CONFIRMS))
    return tuple(sorted(folded(upstream).union(*confirming)))


def went_wrong(evidence: Evidence, decision: Decision | None) -> bool:
    """Says whether the item was refuted, or a person reversed it. A person's word outranks the probe's."""
    truth = decision.truth if decision and decision.settles(evidence) else None
    reversed_ = truth is Truth.BAD and (evidence.accepted or evidence.found(ProbeResult.CONFIRMS))
    return truth is not Truth.GOOD and bool(reversed_ or evidence.found(ProbeResult.REFUTES))


def distrusting(evidence: Evidence, upstream: Iterable[str], alarmed: Collection[str]) -> Evidence:
    """A confirmation is taken to rest on the item's sources too, unless it is known to be causally apart."""

    def marked(finding: Finding) -> Finding:
        inherited = () if finding.independence is Independence.CAUSAL else upstream
        depends = not folded((*finding.upstream, *inherited)).isdisjoint(alarmed)
        return (
            replace(finding, distrusted=True)
            if depends and finding.result is ProbeResult.CONFIRMS
            else finding
        )

    return replace(evidence, findings=tuple(map(marked, evidence.findings))) if alarmed else evidence
