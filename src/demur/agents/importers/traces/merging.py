"""One run from a trace, whose model calls each repeat some of what went before."""

import heapq
import json
import math
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from demur.agents.importers.traces.ending import cut_off
from demur.agents.importers.traces.steps import (
    ToolUse,
    TraceStep,
    ancestors,
    plain_answer,
    plain_request,
    prompt_in,
    read_turns,
    unpacked,
)
from demur.agents.records.dialects import is_conversation
from demur.agents.records.messages import inside, text_in
from demur.agents.records.transcript import Transcript, first_request
from demur.core.importer import LoggedRun
from demur.core.items import Message, ToolCall
from demur.core.location import Location
from demur.core.unread import Unread

Timed = tuple[float, Message]

_UNIQUE_ID_CHARS = 20


def traced_run(
    steps: Sequence[TraceStep],
    reader: Transcript,
    location: Location,
    asked: Any = None,
    answered: Any = None,
) -> LoggedRun:
    """`reader` has read the steps' messages. `asked` and `answered` are the trace's input and output."""
    task, output = plain_request(asked), plain_answer(answered)
    steps = sorted(steps, key=lambda step: step.start)
    whole = TraceStep("", "", -math.inf, math.inf)
    if not any(step.sent for step in steps):
        whole.sent = [Message("user", task)] if task else prompt_in(asked, reader)
    if not any(step.answered for step in steps):
        whole.answered = _final_state(answered, reader) or [
            Message("assistant", output or text_in(unpacked(answered)))
        ]
    messages = _conversation([*steps], whole)
    if not task and inside(unpacked(asked), "messages"):
        task = first_request(prompt_in(asked, reader))
    replied = any(turn.role == "assistant" for turn in messages)
    remedy = "turn on content capture in the instrumentation"
    gaps = (
        []
        if replied
        else [Unread("no-content", "the trace records no reply from the model", remedy, location)]
    )
    unread = list(dict.fromkeys([*gaps, *reader.unread]))
    return LoggedRun(
        location,
        messages,
        task=task,
        output=output,
        cut_off=cut_off(steps, messages, answered),
        unread=unread,
        skipped=reader.skipped,
    )


def _final_state(answered: Any, reader: Transcript) -> list[Message]:
    """A graph's output is its whole conversation, whose start is already known."""
    state = inside(unpacked(answered), "messages") or unpacked(answered)
    turns = read_turns(state, reader) if is_conversation(state) else []
    first_reply = next((step for step, turn in enumerate(turns) if turn.role == "assistant"), len(turns))
    return turns[first_reply:]


def _conversation(steps: list[TraceStep], whole: TraceStep) -> list[Message]:
    whole.answered = [
        turn for turn in whole.answered if turn.content or turn.tool_calls or turn.role == "tool"
    ]
    calls = _model_calls([step for step in steps if not step.tool], {step.id: step.parent for step in steps})
    opening, closing = replace(whole, answered=[]), replace(whole, sent=[])
    turns = _with_ids(list(_said_once([opening, *calls, closing])))
    return _with_tool_steps(turns, list(_tool_uses(steps)))


def _tool_uses(steps: Sequence[TraceStep]) -> Iterator[tuple[float, ToolUse]]:
    """Two instrumentations may each give one call a step, the one inside the other."""
    uses = {step.id: step.tool for step in steps if step.tool}
    for step in steps:
        outer = uses.get(step.parent) if step.parent else None
        if step.tool and not (outer and _call_key(outer.call) == _call_key(step.tool.call)):
            yield step.start, step.tool


def _model_calls(steps: Sequence[TraceStep], parents: dict[str, str]) -> list[TraceStep]:
    """A step that wraps a model call repeats it, so it counts only for what no call inside it records."""
    wrappers = ancestors([step for step in steps if step.answered], parents)
    inner = [step for step in steps if step.id not in wrappers]
    has_prompt = any(step.sent for step in inner)
    made = {
        _call_key(call) for step in inner for turn in (*step.sent, *step.answered) for call in turn.tool_calls
    }

    def remainder(step: TraceStep) -> TraceStep:
        calls = {_call_key(call): call for turn in step.answered for call in turn.tool_calls}
        lost = tuple(call for key, call in calls.items() if key not in made)
        made.update(calls)
        answered = [Message("assistant", tool_calls=lost)] if lost else []
        return replace(step, end=step.start, sent=[] if has_prompt else step.sent, answered=answered)

    return [remainder(step) if step.id in wrappers else step for step in steps]


def _said_once(steps: Sequence[TraceStep]) -> Iterator[Timed]:
    known: Counter[Hashable] = Counter()
    previous = None
    for step in steps:
        prompt, reply = step.sent, step.answered
        if prompt and (prompt, reply) == previous:
            continue  # Two instrumentations recorded one call.
        previous = (prompt, reply) if prompt or reply else previous
        counted: Counter[Hashable] = Counter()
        for turn in prompt:
            if news := _new_in(turn, counted, known):
                yield step.start, news
        known |= counted
        for turn in reply:
            known.update([_text_key(turn), *map(_call_key, turn.tool_calls)])
            known.update(filter(None, map(_id_key, turn.tool_calls)))
            yield max(step.start, step.end), turn


def _new_in(turn: Message, counted: Counter[Hashable], known: Counter[Hashable]) -> Message | None:
    """Text and calls count apart, since a reply may come back in the next prompt as several messages."""

    def is_new(key: Hashable) -> bool:
        counted[key] += 1
        return counted[key] > known[key]

    has_text = bool(turn.content or turn.role == "tool") and is_new(_text_key(turn))
    calls = tuple(call for call in turn.tool_calls if is_new(_call_key(call)) and not known[_id_key(call)])
    return (
        replace(turn, content=turn.content if has_text else "", tool_calls=calls)
        if has_text or calls
        else None
    )


def _text_key(turn: Message) -> Hashable:
    return turn.role, turn.tool_call_id or turn.content.strip()


def _call_key(call: ToolCall) -> Hashable:
    return "call", call.name, json.dumps(call.arguments, sort_keys=True)


def _id_key(call: ToolCall) -> Hashable:
    """A provider's long id names one call, even if a later prompt writes its arguments another way."""
    return ("id", call.name, call.id) if len(call.id) >= _UNIQUE_ID_CHARS else None


def _with_ids(turns: list[Timed]) -> list[Timed]:
    """A call without an id gets one, and a result that names no open call answers the oldest."""
    waiting: dict[str, None] = {}
    named = []
    for step, (start, turn) in enumerate(turns):
        if turn.tool_calls:
            calls = tuple(
                replace(call, id=call.id or f"call-{step}-{place}")
                for place, call in enumerate(turn.tool_calls)
            )
            # Calls of consecutive messages wait together; a call that is passed over stays unanswered.
            if not (step and turns[step - 1][1].tool_calls):
                waiting.clear()
            waiting |= dict.fromkeys(call.id for call in calls)
            turn = replace(turn, tool_calls=calls)
        elif turn.role == "tool" and waiting:
            answers = turn.tool_call_id if turn.tool_call_id in waiting else next(iter(waiting))
            del waiting[answers]
            turn = replace(turn, tool_call_id=answers)
        named.append((start, turn))
    return named


def _with_tool_steps(turns: list[Timed], uses: list[tuple[float, ToolUse]]) -> list[Message]:
    """Tools' own steps add their failures, and the results and calls that no prompt shows."""
    ran, unseen = _matched(turns, uses)
    shown = {turn.tool_call_id for _, turn in turns if turn.role == "tool"}
    timed: list[Timed] = []
    for start, turn in turns:
        use = ran.get(turn.tool_call_id or "")
        # Some instrumentations record the arguments only in the tool's own step.
        calls = tuple(
            replace(call, arguments=ran[call.id].call.arguments)
            if call.id in ran and not call.arguments
            else call
            for call in turn.tool_calls
        )
        timed.append(
            (start, replace(turn, tool_calls=calls, is_error=turn.is_error or bool(use and use.failed)))
        )
        timed += [
            (start, _result(ran[call.id], call.id))
            for call in turn.tool_calls
            if call.id in ran and call.id not in shown
        ]
    added: list[Timed] = []
    for place, (start, use) in enumerate(unseen):
        call = replace(use.call, id=use.call.id or f"tool-{place}")
        added.append((start, Message("assistant", tool_calls=(call,))))
        if call.id not in shown:
            added.append((start, _result(use, call.id)))
    return [turn for _, turn in heapq.merge(timed, added, key=lambda pair: pair[0])]


def _matched(
    turns: list[Timed], uses: list[tuple[float, ToolUse]]
) -> tuple[dict[str, ToolUse], list[tuple[float, ToolUse]]]:
    """Give the step that ran each call, and the steps of no call.

    They match by id, or else by name and arguments, or else by name and order.
    """
    calls = {call.id: call for _, turn in turns for call in turn.tool_calls}
    ran = {use.call.id: use for _, use in uses if use.call.id in calls}
    unseen = [(start, use) for start, use in uses if use.call.id not in calls]
    for key in (_call_key, lambda call: call.name):
        waiting = defaultdict[Hashable, deque[str]](deque)
        for call in calls.values():
            if call.id not in ran:
                waiting[key(call)].append(call.id)
        candidates, unseen = unseen, []
        for start, use in candidates:
            if waiting[key(use.call)]:
                ran[waiting[key(use.call)].popleft()] = use
            else:
                unseen.append((start, use))
    return ran, unseen


def _result(use: ToolUse, call_id: str) -> Message:
    return Message("tool", use.result, tool_call_id=call_id, is_error=use.failed)
