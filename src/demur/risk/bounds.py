"""Upper 95% bounds on the share of automatic passes that are bad.

The running bound is a mixture-martingale confidence sequence, so it is valid at every moment at once. Only
the audit's coin is random in it; which items are bad may depend on anything that came before. Suppose that
a certain number of passes are bad. A bettor who wagers at fair odds that the coin misses the bad passes and
picks the good ones has a wealth that is a martingale, and by Ville's inequality it ever reaches 1 / ERROR
with a chance of at most ERROR. Any number that would have made her so rich is ruled out.

The exact bound is the hypergeometric one. It is tighter, but holds for one look at a finished sample.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from math import exp, log
from typing import NamedTuple

from demur.core.evidence import Truth
from demur.core.rates import chance_of_overlap

ERROR = 0.05
MOST_AUDITS_FORECAST = 1_000_000
"""A target that needs more audits than this is out of reach."""


class Bet(NamedTuple):
    """One component of the mixture. It tilts the log odds that a bad pass, and a good one, is audited."""

    log_prior: float
    on_bad: float
    on_good: float
    share_of_target: float | None = None
    """Where a target was set beforehand, it bets instead that the true rate is this share of the target."""

    def aimed_at(self, target: float | None) -> "Bet":
        """The likelihood ratio of the hoped-for rate to the target is the bet that wins soonest."""
        if self.share_of_target is None or target is None or not 0 < target < 1:
            return self
        hoped = self.share_of_target * target
        return self._replace(on_bad=log(hoped / target), on_good=log((1 - hoped) / (1 - target)))


def _mixture() -> tuple[Bet, ...]:
    """Bold bets win on few audits and cautious ones on many, and each suits one rate. The priors sum to 1."""
    prior_of_stake = {1.0: 0.84, 0.4: 0.07, 0.15: 0.02, 0.05: 0.007, 0.015: 0.003}
    prior_of_rate = {0.02: 0.08, 0.15: 0.32, 0.45: 0.45, 0.7: 0.15}
    aimed = {(1.0, 0.15): 0.25, (1.0, 0.45): 0.2, (1.0, 0.7): 0.4}
    that_no_audit_is_bad = Bet(log(1 - sum(prior_of_stake.values())), -3.0, 0.0)
    return that_no_audit_is_bad, *(
        Bet(log(first * second), -stake * (1 - rate), stake * rate, aimed.get((stake, rate)))
        for stake, first in prior_of_stake.items()
        for rate, second in prior_of_rate.items()
    )


MIXTURE = _mixture()


class Payoff(NamedTuple):
    """What one pass adds to the log of a bet's wealth."""

    audited_bad: float
    audited_good: float
    unaudited_bad: float
    unaudited_good: float


@cache
def payoffs(chance: float, target: float | None) -> tuple[Payoff, ...]:
    """Each bet's payoffs, priced so that the expected gain on a bad pass and on a good one is nothing."""

    def fair(bet: Bet) -> Payoff:
        bad_price, good_price = (log(1 - chance + chance * exp(tilt)) for tilt in (bet.on_bad, bet.on_good))
        return Payoff(bet.on_bad - bad_price, bet.on_good - good_price, -bad_price, -good_price)

    return tuple(fair(bet.aimed_at(target)) for bet in MIXTURE)


@dataclass(slots=True)
class PassCounts:
    """Automatic passes, and what people have said of them."""

    passes: int = 0
    audited: int = 0
    good: int = 0
    bad: int = 0
    """`good` and `bad` count the audits that a person has answered."""
    reported: int = 0
    """The passes that were not audited, and that a person called bad all the same."""

    @property
    def answered(self) -> int:
        return self.good + self.bad

    @property
    def unanswered(self) -> int:
        return self.audited - self.answered

    @property
    def unaudited(self) -> int:
        return self.passes - self.audited

    def add(self, *, audited: bool, answer: Truth | None = None) -> None:
        self.passes += 1
        self.audited += audited
        self.revise(None, answer, audited=audited)

    def revise(self, old: Truth | None, new: Truth | None, *, audited: bool) -> None:
        """A person's word on one of the passes has changed."""
        more_bad = (new is Truth.BAD) - (old is Truth.BAD)
        if audited:
            self.good += (new is Truth.GOOD) - (old is Truth.GOOD)
            self.bad += more_bad
        else:
            self.reported += more_bad


@dataclass(slots=True)
class Stratum:
    """The passes that were made with one chance of an audit, and under one `max_escape`."""

    chance: float
    target: float | None = None
    counts: PassCounts = field(default_factory=PassCounts)


@dataclass(slots=True)
class AuditSample:
    """All automatic passes, and the bounds that their audits give. An unanswered audit counts as bad."""

    strata: list[Stratum] = field(default_factory=list)

    def at(self, chance: float, target: float | None = None) -> PassCounts:
        for stratum in self.strata:
            if stratum.chance == chance and stratum.target == target:
                return stratum.counts
        self.strata.append(Stratum(chance, target))
        return self.strata[-1].counts

    def copy(self) -> "AuditSample":
        return AuditSample([Stratum(each.chance, each.target, replace(each.counts)) for each in self.strata])

    def with_bad_audits(self, count: int) -> "AuditSample":
        worse = self.copy()
        if worse.strata:
            counts = max(worse.strata, key=lambda stratum: stratum.chance).counts
            for _ in range(count):
                counts.add(audited=True, answer=Truth.BAD)
        return worse

    @property
    def total(self) -> PassCounts:
        rows = ((each.passes, each.audited, each.good, each.bad, each.reported) for each in self._counts())
        return PassCounts(*map(sum, zip(*rows, strict=True)))

    def bound(self) -> float | None:
        """The upper end of the confidence sequence, or None while nothing has been audited."""
        total = self.total
        if not total.audited:
            return None
        unseen = bisect_left(range(1, total.unaudited + 1), True, key=self._rules_out)
        return (total.audited - total.good + max(unseen, total.reported)) / total.passes

    def holds(self, rate: float) -> bool:
        """Says whether the bound is at most `rate`. This costs a fraction of what finding the bound does."""
        total = self.total
        allowed = int(rate * total.passes + 1e-9) - (total.audited - total.good)
        if allowed < total.reported or not total.audited:
            return False
        return allowed >= total.unaudited or self._rules_out(allowed + 1)

    def exact_bound(self) -> float | None:
        """The bound for one look, or None unless all passes had one chance and every audit is answered."""
        total = self.total
        if not total.audited or total.unanswered or len({stratum.chance for stratum in self.strata}) > 1:
            return None

        def rules_out(unseen: int) -> bool:
            good_passes = total.passes - total.bad - unseen
            return chance_of_overlap(total.good, good_passes, total.audited, total.passes) <= ERROR

        unseen = bisect_left(range(1, total.unaudited + 1), True, key=rules_out)
        return (total.bad + max(unseen, total.reported)) / total.passes

    def audits_needed(self, target: float, chance: float) -> int | None:
        """About how many more answers would show `target`, if they were bad as often as those so far.

        The open audits come first, and then new ones drawn at `chance`. None means that it is out of reach.
        """
        total = self.total
        rate = total.bad / total.answered if total.answered else 0.0
        most = total.unanswered + (MOST_AUDITS_FORECAST if chance and rate < target else 0)

        def enough(answers: int) -> bool:
            return self._forecast(answers, rate, chance, target).holds(target)

        if enough(0):
            return 0
        # Doubling finds the first stretch that is enough, which matters since whole counts make it uneven.
        low, high = 0, 1
        while not enough(high := min(high, most)):
            if high == most:
                return None
            low, high = high, 2 * high
        return bisect_left(range(high), True, low, key=enough)

    def _forecast(self, answers: int, rate: float, chance: float, target: float) -> "AuditSample":
        future = self.copy()

        def answer(counts: PassCounts, number: int) -> None:
            counts.bad += round(rate * number)
            counts.good += number - round(rate * number)

        for counts in future._counts():
            number = min(answers, counts.unanswered)
            answer(counts, number)
            answers -= number
        if answers:
            counts = future.at(chance, target)
            counts.passes += round(answers / chance)
            counts.audited += answers
            answer(counts, answers)
        return future

    def _counts(self) -> Iterator[PassCounts]:
        return (stratum.counts for stratum in self.strata)

    def _rules_out(self, unseen: int) -> bool:
        """Whether it is ruled out that so many unaudited passes are bad, wherever they may lie."""
        by_bet = zip(*(payoffs(stratum.chance, stratum.target) for stratum in self.strata), strict=True)
        log_wealth = [
            bet.log_prior + self._least_gain(paid, unseen) for bet, paid in zip(MIXTURE, by_bet, strict=True)
        ]
        return max(log_wealth) >= -log(ERROR) or sum(map(exp, log_wealth)) >= 1 / ERROR

    def _least_gain(self, paid: tuple[Payoff, ...], unseen: int) -> float:
        """The unseen bad passes are put where they pay this bet least, which is where audits were rarest."""
        gain = 0.0
        for payoff, counts in sorted(
            zip(paid, self._counts(), strict=True),
            key=lambda pair: pair[0].unaudited_bad - pair[0].unaudited_good,
        ):
            hidden = min(unseen, counts.unaudited)
            unseen -= hidden
            gain += (
                (counts.audited - counts.good) * payoff.audited_bad
                + counts.good * payoff.audited_good
                + hidden * payoff.unaudited_bad
                + (counts.unaudited - hidden) * payoff.unaudited_good
            )
        return gain
