"""The common-cause alarm: refutations and reversals that cluster on one upstream source."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from demur.core.entries import Decision
from demur.core.evidence import Evidence, Finding, Independence, Result, Truth
from demur.core.rates import chance_of_overlap

WINDOW = 2000
LIFETIME = 14 * 86400
"""An item counts until it is no longer among the latest, or nothing has happened to it for this long."""
SPANS = (25, 200, WINDOW)
"""A source's latest items are tested in each of these numbers, to see both a burst and a drip."""
SIGNIFICANCE = 0.01
"""For all sources and spans together."""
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


@dataclass(frozen=True, slots=True)
class _Sighting:
    order: int
    changed_at: float
    sources: frozenset[str]
    wrong: bool


class Watch:
    """The latest word on each of the latest items."""

    def __init__(self) -> None:
        self._seen: dict[str, _Sighting] = {}

    def see(self, item_key: str, order: int, at: float, sources: frozenset[str], *, wrong: bool) -> None:
        """An item that comes again keeps its place, and is news only if something about it has changed."""
        earlier = self._seen.get(item_key)
        if not earlier or (earlier.sources, earlier.wrong) != (sources, wrong):
            self._seen.pop(item_key, None)
            self._seen[item_key] = _Sighting(earlier.order if earlier else order, at, sources, wrong)
        if len(self._seen) > WINDOW:
            del self._seen[next(iter(self._seen))]

    def alarms(self, now: float, cleared: Mapping[str, float]) -> list[Alarm]:
        """`cleared` says when a person last cleared each source; only what happened since counts for it."""
        fresh = (seen for seen in self._seen.values() if now - seen.changed_at < LIFETIME)
        traffic = sorted(fresh, key=lambda seen: seen.order)
        wrong_before = [0, *accumulate(seen.wrong for seen in traffic)]
        if wrong_before[-1] < FEWEST_WRONG:
            return []
        places = defaultdict(list)
        for place, seen in enumerate(traffic):
            for source in seen.sources:
                places[source].append(place)
        tests = [
            test
            for source in sorted(places)
            for test in _tests(source, traffic, wrong_before, places[source], cleared.get(source, 0.0))
        ]
        raised: dict[str, Alarm] = {}
        for test in tests:
            if _stands_out(test, SIGNIFICANCE / len(tests)):
                raised.setdefault(test.source, test)
        return list(raised.values())


def _tests(
    source: str, traffic: Sequence[_Sighting], wrong_before: Sequence[int], own: Sequence[int], since: float
) -> Iterator[Alarm]:
    """Each span against other sources' items of the same time, or failing those against all the rest."""
    counting = [place for place in own if traffic[place].changed_at > since]

    def others_from(start: int) -> tuple[int, int]:
        mine = own[bisect_left(own, start) :]
        wrong = wrong_before[-1] - wrong_before[start] - sum(traffic[place].wrong for place in mine)
        return wrong, len(traffic) - start - len(mine)

    for size in sorted({min(size, len(counting)) for size in SPANS if len(counting) >= FEWEST_WRONG}):
        span = counting[-size:]
        wrong, rest = sum(traffic[place].wrong for place in span), others_from(span[0])
        if rest[1] < size:
            knows_usual = len(own) - size >= FEWEST_FOR_USUAL
            rest = (wrong_before[-1] - wrong, len(traffic) - size) if knows_usual else others_from(0)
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


def sources_of(upstream: Iterable[str], evidence: Evidence) -> frozenset[str]:
    """What the item, or a confirmation of it, rests on."""
    return folded(upstream).union(*(folded(finding.upstream) for finding in evidence.found(Result.CONFIRMS)))


def went_wrong(evidence: Evidence, decision: Decision | None) -> bool:
    """It was refuted, or a person reversed it. A person's word outranks the probe's."""
    truth = decision.truth if decision and decision.settles(evidence) else None
    reversed_ = truth is Truth.BAD and (evidence.accepted or evidence.found(Result.CONFIRMS))
    return truth is not Truth.GOOD and bool(reversed_ or evidence.found(Result.REFUTES))


def distrusting(evidence: Evidence, upstream: Iterable[str], alarmed: Collection[str]) -> Evidence:
    """A confirmation is taken to rest on the item's sources too, unless it is known to be causally apart."""

    def marked(finding: Finding) -> Finding:
        inherited = () if finding.independence is Independence.CAUSAL else upstream
        depends = not folded((*finding.upstream, *inherited)).isdisjoint(alarmed)
        return replace(finding, distrusted=True) if depends and finding.result is Result.CONFIRMS else finding

    return replace(evidence, findings=tuple(map(marked, evidence.findings))) if alarmed else evidence
