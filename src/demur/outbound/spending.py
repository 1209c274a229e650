"""Caps on a run's model calls, the account of what it used, and the meter that workers share for both."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Protocol


class Meter(Protocol):
    def add(self, name: str, amount: float, limit: float | None = None) -> bool:
        """Add to a count, unless that would take it past the limit."""

    def book(self, name: str, interval: float) -> float:
        """Take the next free turn, and give the seconds until it comes."""


class LocalMeter:
    def __init__(self) -> None:
        self._values: defaultdict[str, float] = defaultdict(float)

    def add(self, name: str, amount: float, limit: float | None = None) -> bool:
        if limit is not None and self._values[name] + amount > limit:
            return False
        self._values[name] += amount
        return True

    def book(self, name: str, interval: float) -> float:
        now = time.monotonic()
        turn = max(self._values[name], now)
        self._values[name] = turn + interval
        return turn - now


@dataclass(slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def add(self, other: "Usage") -> None:
        self.calls += other.calls
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        self.cost += other.cost


@dataclass
class Spending:
    max_calls: int | None = None
    max_spend: float | None = None
    meter: Meter = field(default_factory=LocalMeter)
    account: str = "run"
    """Whoever shares the meter and this name shares the caps."""
    used: Usage = field(default_factory=Usage)
    capped: bool = False
    _unsettled: int = 0
    _waiting: list[asyncio.Future[None]] = field(default_factory=list)

    async def reserve(self, most: float) -> bool:
        """Claim one call at the most that it can cost, so that calls in flight cannot overrun a cap."""
        while not (affordable := self._add("spend", most, self.max_spend)) and self._unsettled:
            # Calls in flight give back most of what they reserved.
            self._waiting.append(settled := asyncio.get_running_loop().create_future())
            await settled
        if affordable and self._add("calls", 1, self.max_calls):
            self._unsettled += 1
            return True
        if affordable:
            self._refund(most)
        self.capped = True
        return False

    def settle(self, reserved: float, usage: Usage) -> None:
        self._unsettled -= 1
        self.used.add(usage)
        while self._waiting:
            if not (settled := self._waiting.pop()).done():
                settled.set_result(None)
        self._refund(reserved - usage.cost)

    def _add(self, name: str, amount: float, limit: float | None) -> bool:
        return limit is None or self.meter.add(f"{self.account}/{name}", amount, limit)

    def _refund(self, amount: float) -> None:
        if self.max_spend is not None:
            self.meter.add(f"{self.account}/spend", -amount)
