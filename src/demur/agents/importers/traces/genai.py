"""What a span says was sent, answered or run, under each generation of the GenAI conventions."""

import re
from typing import Any

from demur.agents.importers.traces.spans import Span
from demur.agents.importers.traces.steps import ToolUse, read_turns, tool_use
from demur.agents.records.dialects import is_conversation
from demur.agents.records.messages import decoded, first_of, role_of
from demur.agents.records.transcript import Transcript
from demur.core.items import Json, Message

_ADK = "gcp.vertex.agent."
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gen_ai.tool.args", "tool_arguments", f"{_ADK}tool_call_args")
_RESULT = ("gen_ai.tool.call.result", "gen_ai.output", "tool_response", f"{_ADK}tool_response")
_INDEXED = re.compile(r"(\d{1,9})\.(?:tool_calls\.(\d{1,9})\.)?(?:message\.|function\.)?(\w+)")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")


def tool(span: Span) -> ToolUse | None:
    fields, events = span.attributes, dict(span.events)
    if "gen_ai.tool.name" not in fields or span.operation not in ("", "execute_tool"):
        return None
    arguments = first_of(fields, *_ARGUMENTS) or events.get("gen_ai.tool.message", {}).get("content")
    result = first_of(fields, *_RESULT)
    if result is None:
        result = events.get("gen_ai.choice", {}).get("message") or fields.get("output.value")
    arguments = arguments or fields.get("input.value")
    return tool_use(
        fields.get("gen_ai.tool.call.id"), fields["gen_ai.tool.name"], arguments, result, span.error
    )


def sent(span: Span, reader: Transcript) -> list[Message]:
    request = _object(span.attributes.get(f"{_ADK}llm_request"))
    system = span.attributes.get("gen_ai.system_instructions")
    given = (
        first_of(span.attributes, "gen_ai.input.messages", "gen_ai.prompt")
        or _indexed(span, "gen_ai.prompt.")
        or _message_events(span)
    )
    if not given:
        system, given = request.get("config", {}).get("system_instruction"), request.get("contents")
    return _messages(system, "system", reader) + _messages(given, "user", reader)


def answered(span: Span, reader: Transcript) -> list[Message]:
    choices = [_event_body(fields) for name, fields in span.events if name == "gen_ai.choice"]
    given = (
        first_of(span.attributes, "gen_ai.output.messages", "gen_ai.completion")
        or _indexed(span, "gen_ai.completion.")[:1]
        or [_chosen(choice) for choice in choices if not choice.get("index")]
        or _bare_output(span)
        or _object(span.attributes.get(f"{_ADK}llm_response")).get("content")
    )
    return _messages(given, "assistant", reader)


def _messages(given: Any, role: str, reader: Transcript) -> list[Message]:
    """Read a list of messages, one message, blocks or plain text; any of them may be written as JSON."""
    reader.expect_json(given)
    value = decoded(given)
    value = value.get("messages", [value]) if isinstance(value, dict) else value
    if value in (None, "", []):
        return []
    if not (is_conversation(value) or (isinstance(value, list) and all(map(role_of, value)))):
        value = [{"role": role, "content": given}]
    return read_turns(value, reader)


def _indexed(span: Span, prefix: str) -> list[Json]:
    """Read attributes such as `gen_ai.prompt.2.tool_calls.0.name`."""
    turns: dict[int, Json] = {}
    calls: dict[int, dict[int, Json]] = {}
    for name, value in span.attributes.items():
        if name.startswith(prefix) and (match := _INDEXED.fullmatch(name, len(prefix))):
            place = int(match[1])
            turn = turns.setdefault(place, {"role": "user" if "prompt" in prefix else "assistant"})
            owner = turn if match[2] is None else calls.setdefault(place, {}).setdefault(int(match[2]), {})
            owner[match[3]] = value
    for place, made in calls.items():
        turns[place]["tool_calls"] = [made[number] for number in sorted(made)]
    return [turns[place] for place in sorted(turns)]


def _message_events(span: Span) -> list[Json]:
    return [
        _event_message(_event_body(fields), match[1])
        for name, fields in span.events
        if (match := _MESSAGE_EVENT.fullmatch(name))
    ]


def _event_body(fields: Json) -> Json:
    return fields | _object(fields.get("gen_ai.event.content"))


def _event_message(body: Json, role: str) -> Json:
    content = body.get("content")
    return {
        "role": role,
        "content": content.get("parts", content) if isinstance(content, dict) else content,
        "tool_calls": decoded(body.get("tool_calls")),
        "tool_call_id": body.get("id") if role == "tool" else None,
    }


def _chosen(choice: Json) -> Json:
    message = choice.get("message")
    if message is not None:
        inner = _object(message)
        is_message = not {"role", "content", "tool_calls"}.isdisjoint(inner)
        choice = choice | (inner if is_message else {"content": message})
    return _event_message(choice, "assistant")


def _bare_output(span: Span) -> list[Json]:
    """`gen_ai.output` holds the reply's text, or its calls."""
    if (text := span.attributes.get("gen_ai.output")) is None:
        return []
    made = decoded(text)
    if (
        made
        and isinstance(made, list)
        and all(isinstance(call, dict) and "tool.name" in call for call in made)
    ):
        calls = [{"name": call["tool.name"], "arguments": call.get("tool.args")} for call in made]
        return [{"role": "assistant", "tool_calls": calls}]
    return [{"role": "assistant", "content": text}]


def _object(value: Any) -> Json:
    value = decoded(value)
    return value if isinstance(value, dict) else {}
