"""What a judge's calls cost: at the prices in its table, or else at those that genai-prices lists."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from demur.config.judges import LOCAL, JudgeConfig
from demur.core.errors import InputError
from demur.core.items import Json
from demur.judges.calls import Request

SEARCH_TOKENS = 50_000
"""Reserved for the pages that a search reads, whose size nobody can know beforehand."""
SEARCHES = 5
"""Reserved for the fees of one call that may search."""

Price = Callable[[int, int, int], float]
"""Gives the cost of so many input tokens, output tokens and web searches."""


def price_of(judge: JudgeConfig, url: str, *, capped: bool) -> Price | None:
    """Gives None where calls are counted as free. The list is slow to load, so only a cap consults it."""
    typed = (judge.input_price, judge.output_price)
    if capped and None in typed:
        if typed == (None, None) and (listed := _listed(judge.model, url)):
            return listed
        if judge.provider != LOCAL or any(typed):
            raise InputError(
                f"a cap on spending needs the prices of judge {judge.name!r}: give it both input_price and "
                "output_price, for a million tokens (0 for a server of your own)"
            )
    if not any(typed):
        return None
    return lambda read, written, searches: (read * (typed[0] or 0) + written * (typed[1] or 0)) / 1e6


def most_cost(price: Price, request: Request, paused: Sequence[Json], output_tokens: int) -> float:
    """Bounds the cost of a call from above, since no token is shorter than a byte."""
    sent = len(json.dumps([request.text, request.schema, paused]))
    return price(sent + SEARCH_TOKENS * request.search, output_tokens, SEARCHES * request.search)


def _listed(model: str, url: str) -> Price | None:
    """Takes the host's own price, or else, as for a gateway, that of the model's maker."""
    from genai_prices import Usage, calc_price

    def price(host: str | None, read: int, written: int, searches: int) -> float:
        usage = Usage(input_tokens=read, output_tokens=written, web_searches=searches)
        return float(calc_price(usage, model, provider_api_url=host).total_price)

    for host in (url, None):
        with suppress(LookupError):
            price(host, 1, 1, 0)
            return partial(price, host)
    return None
