"""Every request passes through a lane, and a lane exists only with consent."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

from demur.outbound.consent import Consent, Destination
from demur.outbound.spending import LocalMeter, Meter, Spending


class RateLimiter:
    """`async with lane:` waits for a free connection and for this request's turn."""

    def __init__(self, name: str, meter: Meter, concurrency: int, interval: float) -> None:
        self.interval = interval
        self._name = f"pace/{name}"
        self._meter = meter
        self._slots = asyncio.Semaphore(concurrency)
        self._booking = asyncio.Lock()
        self._held_until = 0.0

    def hold(self, seconds: float) -> None:
        """The service asked us to wait, and that binds every request in the lane."""
        self._held_until = max(self._held_until, time.monotonic() + seconds)

    async def __aenter__(self) -> None:
        await self._slots.acquire()
        try:
            while (wait := self._held_until - time.monotonic()) > 0:  # noqa: ASYNC110 - a hold can grow
                await asyncio.sleep(wait)
            if self.interval:
                # One turn is booked at a time, or a stall would release all the overdue ones together.
                async with self._booking:
                    await asyncio.sleep(self._meter.book(self._name, self.interval))
        except BaseException:
            self._slots.release()
            raise

    async def __aexit__(self, *raised: object) -> None:
        self._slots.release()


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
        self, destination: Destination, name: str, concurrency: int, interval: float = 0
    ) -> RateLimiter | None:
        """None without consent, and in a dry run. Lanes of one name share their pace."""
        if self.dry_run or not self.consent.allows(destination):
            return None
        return RateLimiter(name, self.meter, concurrency, interval)

    def withhold(self, destination: Destination, payload: str) -> None:
        """Note what had no lane, so that a dry run can show it."""
        if self.dry_run:
            self.withheld.append(Withheld(destination, payload))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a service asks us to wait, if it says."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            return max(0.0, float(headers[name]) * unit)
        except (KeyError, ValueError):
            continue
    try:
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
