"""Signs that a run ended early, in logs that have no field to say so."""

import re
from collections.abc import Sequence
from typing import Any

from demur.agents.records.messages import first_of, inside
from demur.checks.transcript.tools import answers_user, hands_over
from demur.core.items import Message, ToolCall

_EARLY_STOPS = frozenset(
    {
        *("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "incomplete"),
        *("error", "aborted", "content_filter", "content-filter"),
    }
)
_REASONS = ("stop_reason", "stopReason", "finish_reason", "finishReason")
_WRAPPERS = (
    *("choices", "candidates", "generations", "generation_info"),
    *("message", "kwargs", "data", "response_metadata"),
)
"""The keys under which providers and LangChain keep a reply, or what is known of it."""
_HANDS_IN = re.compile(
    r"final_result\w+|(?:submit|finish)(?:_(?:answer|solution|result|task))?|attempt_completion|terminate"
)
_ANSWER_TAKEN = ("Final result processed", "Returning structured response")
"""pydantic-ai and LangChain say this to a structured answer, whose tool may have any name."""


def early_stop(last: Any) -> str | None:
    """Give the provider's word for it, if this reply ended at a limit or in an error."""
    if not isinstance(last, dict):
        return None
    reason = first_of(last, *_REASONS) or inside(last, "incomplete_details", "reason")
    if last.get("type") == "message" and last.get("status") == "incomplete":
        reason = reason or "incomplete"
    if isinstance(reason, str) and reason.lower() in _EARLY_STOPS:
        return f"the last reply stopped with {reason}"
    return next(filter(None, (early_stop(_chosen(last[key])) for key in _WRAPPERS if key in last)), None)


def _chosen(replies: Any) -> Any:
    while isinstance(replies, list) and replies:
        replies = replies[0]
    return replies


def open_turn(messages: Sequence[Message]) -> str | None:
    last = next((turn for turn in reversed(messages) if turn.role != "system"), None)
    if last is None or (last.role == "assistant" and not last.tool_calls):
        return None
    if last.role == "user":
        return "the log ends before the agent answers the user"
    return "the log ends in the middle of a turn"


def open_loop(messages: Sequence[Message]) -> str | None:
    """A framework goes on until the model replies, or calls a tool that ends the run.

    After a crash or a limit it leaves the messages so far, with no mark on them.
    """
    for turn in reversed(messages):
        if any(map(_ends_the_run, turn.tool_calls)) or turn.content.startswith(_ANSWER_TAKEN):
            return None
        if turn.role in ("user", "assistant"):
            break
    return open_turn(messages)


def _ends_the_run(call: ToolCall) -> bool:
    return answers_user(call.name) or hands_over(call.name) or bool(_HANDS_IN.fullmatch(call.name.lower()))
