"""Pacing and retries: one policy for models, registries and cited pages."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import TypeVar

from demur.core import limits
from demur.outbound.spending import Meter

T = TypeVar("T")

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 60
OUTAGE_SECONDS = 60
"""A service that keeps failing is left alone this long."""
LASTING_SECONDS = 600
"""A refused key or a spent quota is tried again only after this, which few runs outlast."""


class Failure(Enum):
    """What a failed attempt says about the next one."""

    FINAL = auto()
    """This request cannot succeed, but the service is up."""
    DENIED = auto()
    """This request cannot succeed, and perhaps no other can."""
    OUTAGE = auto()
    TIMEOUT = auto()
    RATE_LIMIT = auto()
    LASTING = auto()
    """No other request will succeed either."""

    @classmethod
    def of_status(cls, status: int) -> "Failure":
        if status == 429:
            return cls.RATE_LIMIT
        if status in (408, 409) or status >= 500:
            return cls.OUTAGE
        return cls.FINAL if status in (400, 413, 414, 422) else cls.DENIED


class RequestError(Exception):
    """An attempt failed. `wait` is the seconds that the service asked for."""

    def __init__(self, problem: str, failure: Failure = Failure.FINAL, wait: float | None = None) -> None:
        super().__init__(problem)
        self.failure, self.wait = failure, wait


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    retries: int = 2
    patience: int = 2
    """This many requests must fail in a row before the service counts as down."""

    def allows(self, failure: Failure, retried: int) -> bool:
        if failure is Failure.TIMEOUT:  # The provider may charge for each, and the next is no quicker.
            return retried < min(self.retries, 1)
        return failure in (Failure.OUTAGE, Failure.RATE_LIMIT) and retried < self.retries

    def backoff(self, retried: int) -> float:
        return min(LONGEST_BACKOFF_SECONDS, FIRST_BACKOFF_SECONDS * 4.0**retried) * random.uniform(0.75, 1)


class RateLimiter:
    """Sends the requests to one service: a few at a time, at its pace, and not while it is down.

    Rate limiters of one name share their pace through the meter.
    """

    def __init__(
        self, name: str, meter: Meter, concurrency: int, interval: float, policy: RetryPolicy
    ) -> None:
        self.interval = interval
        self._name, self._meter, self._policy = f"pace/{name}", meter, policy
        self._requests = asyncio.Semaphore(concurrency)
        self._window = _Window(concurrency)
        self._booking = asyncio.Lock()
        self._held_since = self._held_until = self._suspended_until = 0.0
        self._suspended_for = RequestError("")
        self._holds_in_a_row = self._failures_in_a_row = 0

    async def send(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Raises the last attempt's error, or else the one for which the service is being left alone."""
        retried = 0
        async with self._requests:
            while True:
                async with self._window:
                    started = await self._turn()
                    try:
                        result = await attempt()
                    except RequestError as error:
                        pause = self._heed(error, retried, started)
                        if pause is None:
                            raise
                    else:
                        self._holds_in_a_row = self._failures_in_a_row = 0
                        self._window.widen()
                        return result
                await asyncio.sleep(pause)
                retried += 1

    async def _turn(self) -> float:
        """Waits until the request may go, and gives the time."""
        booked = not self.interval
        while (now := time.monotonic()) >= self._suspended_until:
            if now < self._held_until:
                await asyncio.sleep(self._held_until - now)
                booked = not self.interval
            elif booked:
                return now
            else:
                # One turn is booked at a time, or a stall would release all the overdue ones together.
                async with self._booking:
                    await asyncio.sleep(self._meter.book(self._name, self.interval))
                booked = True
        raise self._suspended_for.with_traceback(None)

    def _heed(self, error: RequestError, retried: int, started: float) -> float | None:
        """Learns from a failure. Gives the pause before the next attempt, or None if there is to be none."""
        if error.failure is Failure.FINAL:
            self._failures_in_a_row = 0
            return None
        if error.failure is Failure.LASTING:
            self._suspend(error, LASTING_SECONDS)
            return None
        if error.wait and error.wait > limits.RETRY_WAIT_SECONDS:
            error.args = (f"{error} (it asks for a wait of {error.wait:.0f} s)",)
            self._suspend(error, error.wait)
            return None
        holds_all = error.failure is Failure.RATE_LIMIT or bool(error.wait)
        if holds_all:
            self._hold(error, started)
        if self._policy.allows(error.failure, retried):
            return 0 if holds_all else self._policy.backoff(retried)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= self._policy.patience:
            self._suspend(error, OUTAGE_SECONDS)
        return None

    def _hold(self, error: RequestError, started: float) -> None:
        """A limit binds every request. Those that were already in flight count as one refusal."""
        now = time.monotonic()
        if started >= self._held_since:
            self._held_since = now
            self._holds_in_a_row += 1
        wait = error.wait or self._policy.backoff(max(0, self._holds_in_a_row - 1))
        self._held_until = max(self._held_until, now + wait)
        if error.failure is Failure.RATE_LIMIT:
            self._window.narrow()
            if self._holds_in_a_row > self._policy.retries + 1:
                self._suspend(error, OUTAGE_SECONDS)

    def _suspend(self, error: RequestError, seconds: float) -> None:
        self._suspended_for, self._suspended_until = error, time.monotonic() + seconds


class _Window:
    """The attempts in flight. Each refusal takes one place away, and a run of successes gives one back."""

    _SUCCESSES_A_PLACE = 10

    def __init__(self, size: int) -> None:
        self._free = asyncio.Semaphore(size)
        self._most = self._wanted = self._size = size
        self._successes = 0

    def narrow(self) -> None:
        self._wanted, self._successes = max(1, self._wanted - 1), 0

    def widen(self) -> None:
        self._successes += 1
        if self._wanted < self._most and self._successes % self._SUCCESSES_A_PLACE == 0:
            self._wanted += 1

    async def __aenter__(self) -> None:
        await self._free.acquire()

    async def __aexit__(self, *raised: object) -> None:
        self._size -= 1
        while self._size < self._wanted:
            self._size += 1
            self._free.release()


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Gives the seconds that a service asks us to wait, if it says."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            return max(0.0, float(headers[name]) * unit)
        except (KeyError, ValueError):
            continue
    try:
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
