"""One conversation from a trace, whose model calls each repeat some of what went before."""

import heapq
import json
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from demur.agents.importers.otel.content import ToolUse, answered, sent, tool_use
from demur.agents.importers.otel.spans import Span
from demur.core.items import Message, ToolCall

Timed = tuple[float, Message]
Exchange = tuple[Span, list[Message], list[Message]]
"""A span, with what was sent and what was answered."""


def transcript(spans: Sequence[Span]) -> list[Message]:
    """`spans` are in the order in which they started."""
    uses = {span.id: use for span in spans if (use := tool_use(span))}
    exchanges = _exchanges([span for span in spans if span.id not in uses], {s.id: s.parent for s in spans})
    return _with_tool_spans(_with_ids(list(_said_once(exchanges))), list(uses.values()))


def _exchanges(spans: Sequence[Span], parents: dict[str, str]) -> list[Exchange]:
    """A span that wraps a model call repeats it, so it counts only for a prompt that no call records."""
    found = {span.id: (span, sent(span), answered(span)) for span in spans}
    wrappers: set[str] = set()
    for name in [name for name, (_, _, reply) in found.items() if reply]:
        while (name := parents.get(name, "")) and name not in wrappers:
            wrappers.add(name)
    inner = [exchange for name, exchange in found.items() if name not in wrappers]
    if any(prompt for _, prompt, _ in inner):
        return inner
    return [(span, prompt, [] if span.id in wrappers else reply) for span, prompt, reply in found.values()]


def _said_once(exchanges: Sequence[Exchange]) -> Iterator[Timed]:
    known: Counter[Hashable] = Counter()
    previous = None
    for span, prompt, reply in exchanges:
        if prompt and (prompt, reply) == previous:
            continue  # Two instrumentations recorded one call.
        previous = (prompt, reply) if prompt or reply else previous
        counted: Counter[Hashable] = Counter()
        for turn in prompt:
            if news := _new_in(turn, counted, known):
                yield span.start, news
        known |= counted
        for turn in reply:
            known.update([_text_key(turn), *map(_call_key, turn.tool_calls)])
            yield max(span.start, span.end), turn


def _new_in(turn: Message, counted: Counter[Hashable], known: Counter[Hashable]) -> Message | None:
    """Text and calls count apart, since a reply may come back in the next prompt as several messages."""

    def is_new(key: Hashable) -> bool:
        counted[key] += 1
        return counted[key] > known[key]

    has_text = bool(turn.content or turn.role == "tool") and is_new(_text_key(turn))
    calls = tuple(call for call in turn.tool_calls if is_new(_call_key(call)))
    return (
        replace(turn, content=turn.content if has_text else "", tool_calls=calls)
        if has_text or calls
        else None
    )


def _text_key(turn: Message) -> Hashable:
    return turn.role, turn.tool_call_id or turn.content.strip()


def _call_key(call: ToolCall) -> Hashable:
    return "call", call.name, json.dumps(call.arguments, sort_keys=True)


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


def _with_tool_spans(turns: list[Timed], uses: list[ToolUse]) -> list[Message]:
    """Tools' own spans add their failures, and the results and calls that no prompt shows."""
    ran, unseen = _matched(turns, uses)
    shown = {turn.tool_call_id for _, turn in turns if turn.role == "tool"}
    timed: list[Timed] = []
    for start, turn in turns:
        use = ran.get(turn.tool_call_id or "")
        timed.append((start, replace(turn, is_error=True) if use and use.failed else turn))
        timed += [
            (start, _result(ran[call.id], call.id))
            for call in turn.tool_calls
            if call.id in ran and call.id not in shown
        ]
    added: list[Timed] = []
    for place, use in enumerate(unseen):
        call = replace(use.call, id=use.call.id or f"tool-{place}")
        added.append((use.start, Message("assistant", tool_calls=(call,))))
        if call.id not in shown:
            added.append((use.start, _result(use, call.id)))
    return [turn for _, turn in heapq.merge(timed, added, key=lambda pair: pair[0])]


def _matched(turns: list[Timed], uses: list[ToolUse]) -> tuple[dict[str, ToolUse], list[ToolUse]]:
    """By id, or else by name and order. It gives the span of each call, and the spans of no call."""
    calls = {call.id: call for _, turn in turns for call in turn.tool_calls}
    ran = {use.call.id: use for use in uses if use.call.id in calls}
    waiting = defaultdict[str, deque[str]](deque)
    for call in calls.values():
        if call.id not in ran:
            waiting[call.name].append(call.id)
    unseen = []
    for use in uses:
        if use.call.id in calls:
            continue
        if waiting[use.call.name]:
            ran[waiting[use.call.name].popleft()] = use
        else:
            unseen.append(use)
    return ran, unseen


def _result(use: ToolUse, call_id: str) -> Message:
    return Message("tool", use.result, tool_call_id=call_id, is_error=use.failed)
