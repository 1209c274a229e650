"""Counts and clocks behind the caps and rate limits. Workers share theirs through the ledger."""

import time
from collections import defaultdict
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
