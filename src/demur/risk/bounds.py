"""An upper bound on the share of automatic passes that are bad, valid at every moment at once.

Only the audit's coin is random here; which items are bad may depend on anything that came before. A
bettor who knew the truth could wager that the coin misses bad passes and picks good ones. The coin is
fair, so her wealth is a martingale, and by Ville's inequality it ever reaches 1 / ERROR with a chance
of at most ERROR. Any count of bad passes that would have made her so rich is ruled out.
"""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import cache
from math import exp, log

from demur.core.evidence import Truth

ERROR = 0.05


def _wagers() -> list[tuple[float, float, float]]:
    """Each with the log of its share of the purse, and its tilts to the log odds of a bad and a good audit.

    Bold wagers win on few audits and cautious ones on many; `rate` is the share of bad passes that suits one.
    The shares add up to 1.
    """
    boldness = {1.0: 0.84, 0.4: 0.07, 0.15: 0.02, 0.05: 0.007, 0.015: 0.003}
    rates = {0.02: 0.08, 0.15: 0.32, 0.45: 0.45, 0.7: 0.15}
    that_no_audit_is_bad = (log(1 - sum(boldness.values())), -3.0, 0.0)
    return [that_no_audit_is_bad] + [
        (log(share * part), -stake * (1 - rate), stake * rate)
        for stake, share in boldness.items()
        for rate, part in rates.items()
    ]


_WAGERS = _wagers()


@cache
def _prices(chance: float) -> list[tuple[float, float]]:
    """What makes each wager fair: the log of its expected payout on a bad pass and on a good one."""
    return [
        (log(1 - chance + chance * exp(on_bad)), log(1 - chance + chance * exp(on_good)))
        for _, on_bad, on_good in _WAGERS
    ]


@dataclass(slots=True)
class Stratum:
    """The automatic passes that had one chance of an audit."""

    passes: int = 0
    audited: int = 0
    good: int = 0
    bad: int = 0
    """`good` and `bad` count the audits that a person has answered."""

    @property
    def unanswered(self) -> int:
        return self.audited - self.good - self.bad

    def add(self, *, audited: bool, answer: Truth | None = None) -> None:
        self.passes += 1
        if audited:
            self.audited += 1
            self.revise(None, answer)

    def revise(self, old: Truth | None, new: Truth | None) -> None:
        """The answer to one audit has changed."""
        self.good += (new is Truth.GOOD) - (old is Truth.GOOD)
        self.bad += (new is Truth.BAD) - (old is Truth.BAD)


@dataclass(slots=True)
class Audits:
    by_chance: dict[float, Stratum] = field(default_factory=dict)

    def at(self, chance: float) -> Stratum:
        if chance not in self.by_chance:
            self.by_chance[chance] = Stratum()
        return self.by_chance[chance]

    def copy(self) -> "Audits":
        return Audits({chance: replace(stratum) for chance, stratum in self.by_chance.items()})

    def with_bad_audits(self, count: int) -> "Audits":
        worse = self.copy()
        if worse.by_chance:
            stratum = worse.at(max(worse.by_chance))
            for _ in range(count):
                stratum.add(audited=True, answer=Truth.BAD)
        return worse

    @property
    def total(self) -> Stratum:
        counts = ((each.passes, each.audited, each.good, each.bad) for each in self.by_chance.values())
        return Stratum(*map(sum, zip(*counts, strict=True)))

    def bound(self) -> float | None:
        """An audit counts as bad until it is answered. None while nothing has been audited."""
        total = self.total
        if not total.audited:
            return None
        unseen = bisect_left(range(1, total.passes - total.audited + 1), True, key=self._rules_out)
        return (total.audited - total.good + unseen) / total.passes

    def holds(self, rate: float) -> bool:
        """Whether the bound is at most `rate`, at a fraction of the cost of finding it."""
        total = self.total
        allowed = int(rate * total.passes + 1e-9) - (total.audited - total.good)
        if allowed < 0 or not total.audited:
            return False
        return allowed >= total.passes - total.audited or self._rules_out(allowed + 1)

    def _rules_out(self, unseen: int) -> bool:
        """That so many unaudited passes are bad, even if they hid where audits were rarest."""
        wealth = [purse for purse, _, _ in _WAGERS]
        for chance, stratum in sorted(self.by_chance.items()):
            hidden = min(unseen, stratum.passes - stratum.audited)
            unseen -= hidden
            found = stratum.audited - stratum.good
            bad, good = found + hidden, stratum.passes - found - hidden
            wealth = [
                so_far + found * on_bad + stratum.good * on_good - bad * bad_price - good * good_price
                for so_far, (_, on_bad, on_good), (bad_price, good_price) in zip(
                    wealth, _WAGERS, _prices(chance), strict=True
                )
            ]
        return max(wealth) >= -log(ERROR) or sum(map(exp, wealth)) >= 1 / ERROR
