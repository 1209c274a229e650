"""What a judge's calls cost."""

import json
from collections.abc import Sequence

from demur.config.judges import JudgeConfig
from demur.core.items import Json
from demur.judges.calls import Request

SEARCH_TOKENS = 50_000
"""Reserved for the pages that a search reads, whose size nobody can know beforehand."""


def cost(judge: JudgeConfig, input_tokens: int, output_tokens: int) -> float:
    return (input_tokens * (judge.input_price or 0) + output_tokens * (judge.output_price or 0)) / 1e6


def most_cost(judge: JudgeConfig, request: Request, paused: Sequence[Json]) -> float:
    """No token is shorter than a byte."""
    if not cost(judge, 1, 1):
        return 0
    sent = len(json.dumps([request.text, request.schema, paused]))
    return cost(judge, sent + SEARCH_TOKENS * request.search, judge.max_output_tokens)
