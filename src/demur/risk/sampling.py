"""Dodge's continuous sampling plan (CSP-1), run for each class of items.

A wrong pass puts its class under full review. After a run of clean reviews, whose length is called the
clearance number, the class returns to sampling by the audit, until the next wrong pass.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from math import ceil, log

from demur.core.reversals import Classes

RATES_TRIED = 500


@cache
def clearance_number(audit: float, outgoing_limit: float) -> int | None:
    """The shortest run that keeps a class's long-run share of escapes within the limit, at any steady rate.

    With a share p of bad items and a run of i, escapes are p q^i / (audit + (1 - audit) q^i) of all items,
    where q is 1 - p. That is Dodge's average outgoing quality, except that an audited pass has already gone
    out, and so counts. None means that no run is enough.
    """
    if not audit or not outgoing_limit:
        return None
    if outgoing_limit == 1:
        return 1
    spared = outgoing_limit * audit
    rates = (outgoing_limit ** (step / RATES_TRIED) for step in range(1, RATES_TRIED))
    return max(1, ceil(max(log(spared / (rate - outgoing_limit + spared)) / log(1 - rate) for rate in rates)))


class SamplingPlan(Set[str]):
    """The known reversals, which are the classes under full review. Those named in `always` never leave."""

    def __init__(
        self, always: Iterable[str], clearance: int | None, clean_runs: Mapping[str, int] | None = None
    ) -> None:
        self.always, self.clearance = Classes(always), clearance
        self._runs = {name.casefold(): (name, run) for name, run in (clean_runs or {}).items()}

    @property
    def clean_runs(self) -> dict[str, int]:
        """Each class that has had a wrong pass, with its clean reviews since the latest one."""
        return dict(self._runs.values())

    def wrong_pass(self, item_class: str) -> None:
        name, _ = self._runs.get(item_class.casefold(), (item_class, 0))
        self._runs[name.casefold()] = name, 0

    def clean_review(self, item_class: str) -> None:
        if found := self._runs.get(item_class.casefold()):
            self._runs[item_class.casefold()] = found[0], found[1] + 1

    def retire(self, item_class: str) -> None:
        self._runs.pop(item_class.casefold(), None)

    def clean_run(self, item_class: str) -> int | None:
        """The class's clean reviews in a row, or None if no wrong pass stands against it."""
        found = self._runs.get(item_class.casefold())
        return found[1] if found else None

    def __contains__(self, name: object) -> bool:
        if name in self.always:
            return True
        run = self.clean_run(name) if isinstance(name, str) else None
        return run is not None and (self.clearance is None or run < self.clearance)

    def __iter__(self) -> Iterator[str]:
        return iter(Classes((*self.always, *(name for name in self.clean_runs if name in self))))

    def __len__(self) -> int:
        return sum(1 for _ in self)
