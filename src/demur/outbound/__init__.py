"""The one way off the machine. Every request needs a rate limiter, and only consent gives one."""

from dataclasses import dataclass, field

from demur.outbound.consent import Consent, Destination
from demur.outbound.pacing import RateLimiter, RetryPolicy
from demur.outbound.spending import LocalMeter, Meter, Spending

_USUAL_RETRIES = RetryPolicy()


@dataclass(frozen=True, slots=True)
class Withheld:
    """A request that a dry run would have sent."""

    destination: Destination
    payload: str


@dataclass
class Outbound:
    consent: Consent = field(default_factory=Consent)
    spending: Spending = field(default_factory=Spending)
    meter: Meter = field(default_factory=LocalMeter)
    dry_run: bool = False
    withheld: list[Withheld] = field(default_factory=list)

    def limiter(
        self,
        destination: Destination,
        name: str,
        concurrency: int,
        interval: float = 0,
        policy: RetryPolicy = _USUAL_RETRIES,
    ) -> RateLimiter | None:
        """Gives None without consent, and in a dry run."""
        if self.dry_run or not self.consent.allows(destination):
            return None
        return RateLimiter(name, self.meter, concurrency, interval, policy)

    def withhold(self, destination: Destination, payload: str) -> None:
        """Notes a request that was not sent, so that a dry run can show it."""
        if self.dry_run:
            self.withheld.append(Withheld(destination, payload))
