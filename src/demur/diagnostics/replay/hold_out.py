"""What each defence catches of a class's unanimous misses, when that class has no history."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from demur.core.evidence import Evidence, ProbeResult, Truth, Verdict
from demur.diagnostics.replay.simulation import RecordedItem


@dataclass(slots=True)
class CatchCount:
    caught: int = 0
    of: int = 0
    """The misses that the defence could be tried on."""

    def add(self, caught: bool, times: int = 1) -> None:
        self.caught += caught * times
        self.of += times


@dataclass(slots=True)
class _Reruns:
    """Counts the runs of the same judges on what looks like the same work."""

    runs: int = 0
    misses: int = 0
    """The misses without a spare vote to serve as their second read."""
    dissent: bool = False
    any_good: bool = False
    """A good run shows that these runs were not all of one work, as the misses are bad."""


@dataclass(slots=True)
class HoldOut:
    item_class: str
    items: int = 0
    recurrence: CatchCount = field(default_factory=CatchCount)
    recurrence_elsewhere: CatchCount = field(default_factory=CatchCount)
    probes: CatchCount = field(default_factory=CatchCount)
    _spare_reads: CatchCount = field(default_factory=CatchCount)
    _reruns: defaultdict[Hashable, _Reruns] = field(default_factory=lambda: defaultdict(_Reruns))

    def holds(self, case: RecordedItem) -> bool:
        return case.evidence.item_class.casefold() == self.item_class.casefold()

    def add(self, case: RecordedItem, work: Hashable, *, recurred: bool, probed: Evidence | None) -> None:
        """`work` is equal for runs on the same text. `probed` is None where there is no text to probe."""
        if not self.holds(case):
            if case.is_unanimous_miss:
                self.recurrence_elsewhere.add(recurred)
            return
        self.items += 1
        reruns = self._reruns[work, tuple(vote.judge for vote in case.evidence.votes)]
        reruns.runs += 1
        reruns.dissent |= not case.evidence.accepted
        reruns.any_good |= case.truth is Truth.GOOD
        if not case.is_unanimous_miss:
            return
        self.recurrence.add(recurred)
        if probed:
            self.probes.add(bool(probed.found(ProbeResult.REFUTES) or probed.found(ProbeResult.SUSPECTS)))
        if spare := next(iter(case.spares.values()), None):
            self._spare_reads.add(spare.verdict is not Verdict.PASS)
        else:
            reruns.misses += 1

    @property
    def second_read(self) -> CatchCount:
        """The first spare vote, or failing that any other run of the same judges on the same work."""
        catch = CatchCount(self._spare_reads.caught, self._spare_reads.of)
        for reruns in self._reruns.values():
            if reruns.runs > 1 and not reruns.any_good:
                catch.add(reruns.dissent, reruns.misses)
        return catch
