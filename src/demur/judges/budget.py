"""What a judge's calls cost, held against the run's caps."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary

from demur.config.judges import JudgeConfig
from demur.core.errors import InputError
from demur.core.items import Json
from demur.judges.calls import Request
from demur.outbound.spending import Spending, Usage

SEARCH_TOKENS = 50_000
"""Reserved for the pages that a search reads, whose size nobody can know beforehand."""

_unsettled: WeakKeyDictionary[asyncio.AbstractEventLoop, set[asyncio.Future[None]]] = WeakKeyDictionary()
"""The calls in flight under a cap on spending, of every judge."""


class Budget:
    def __init__(self, judge: JudgeConfig, spending: Spending) -> None:
        if spending.max_spend is not None and None in (judge.input_price, judge.output_price):
            raise InputError(f"a cap on spending needs input_price and output_price for judge {judge.name!r}")
        self._judge = judge
        self._spending = spending

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        input_price, output_price = self._judge.input_price or 0, self._judge.output_price or 0
        return (input_tokens * input_price + output_tokens * output_price) / 1e6

    @asynccontextmanager
    async def call(self, request: Request, paused: Sequence[Json]) -> AsyncIterator[Usage | None]:
        """Yields the call's bill, at the most that it can cost until it is corrected; None at a cap."""
        most = self._most(request, paused)
        loop = asyncio.get_running_loop()
        unsettled = _unsettled.setdefault(loop, set())
        if not await self._reserve(most, unsettled):
            yield None
            return
        bill, settled = Usage(calls=1, cost=most), loop.create_future()
        if self._spending.max_spend is not None:
            unsettled.add(settled)
        try:
            yield bill
        finally:
            unsettled.discard(settled)
            settled.set_result(None)
            self._spending.settle(most, bill)

    async def _reserve(self, most: float, unsettled: set[asyncio.Future[None]]) -> bool:
        """Calls in flight give back most of what they reserved, so the cap is reached only without them."""
        while True:
            capped = self._spending.capped
            if self._spending.reserve(most):
                return True
            if not unsettled:
                return False
            self._spending.capped = capped
            await asyncio.wait(unsettled, return_when=asyncio.FIRST_COMPLETED)

    def _most(self, request: Request, paused: Sequence[Json]) -> float:
        """No token is shorter than a byte."""
        if not self.cost(1, 1):
            return 0
        sent = len(json.dumps([request.text, request.schema, paused]))
        return self.cost(sent + SEARCH_TOKENS * request.search, self._judge.max_output_tokens)
