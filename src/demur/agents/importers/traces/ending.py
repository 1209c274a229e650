"""Whether a trace ended early. Its outermost step often says nothing of a failure inside it."""

from collections.abc import Sequence
from typing import Any

from demur.agents.importers.traces.steps import TraceStep, ancestors, unpacked
from demur.agents.records.endings import open_loop
from demur.core.items import Message


def cut_off(steps: Sequence[TraceStep], messages: Sequence[Message], returned: Any) -> str | None:
    """`returned` is the output of the whole trace."""
    calls = [step for step in steps if step.answered or step.sent]
    wrappers = ancestors(calls, {step.id: step.parent for step in steps})
    replies = [step for step in calls if step.answered and step.id not in wrappers]
    if not replies:
        return next((step.error for step in steps if step.error and not step.tool), None)
    last = max(reversed(replies), key=_end)
    # A failure that a later reply follows was overcome.
    closing = [step for step in (*calls, *(step for step in steps if step.id in wrappers)) if not step.tool]
    for step in closing:
        if _end(step) >= _end(last) and (reason := step.error or step.stop):
            return reason
    if _is_something(returned) or not any(turn.tool_calls for turn in last.answered):
        return None
    # Without a span around the loop, each model call is a trace, and its calls are answered in the next.
    return None if len(replies) == 1 and messages[-1].tool_calls else open_loop(messages)


def _end(step: TraceStep) -> float:
    return max(step.start, step.end)


def _is_something(returned: Any) -> bool:
    value = unpacked(returned)
    return any(value.values()) if isinstance(value, dict) else value not in (None, "", "null")
