"""Transcripts in OpenAI's chat format."""

import json
from typing import Any

from demur.core.errors import InputError
from demur.core.items import Message, ToolCall
from demur.core.location import Location
from demur.readers.records.json_file import parse_json

ROLES = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def messages_from(given: list[Any], location: Location) -> tuple[Message, ...]:
    return tuple(_message(message, place, location) for place, message in enumerate(given, 1))


def _message(given: Any, place: int, location: Location) -> Message:
    role = ROLES.get(str(given.get("role")).strip().lower()) if isinstance(given, dict) else None
    if role is None:
        raise InputError(f"message {place} needs a role of system, user, assistant or tool")
    calls = given.get("tool_calls") or ([given["function_call"]] if given.get("function_call") else [])
    if not isinstance(calls, list):
        raise InputError(f"the tool_calls of message {place} must be a list")
    answers = given.get("tool_call_id")
    return Message(
        role,
        _content(given.get("content") or given.get("refusal")),
        tuple(_call(call, place, location) for call in calls),
        None if answers is None else as_text(answers),
        given.get("is_error") is True,
    )


def _content(content: Any) -> str:
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        return "\n".join(as_text(part.get("text", f"[{part['type']}]")) for part in content)
    return "" if content is None else as_text(content)


def _call(given: Any, place: int, location: Location) -> ToolCall:
    function = given.get("function", given) if isinstance(given, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise InputError(f"a tool call in message {place} has no function name")
    arguments = function.get("arguments", function.get("args")) or {}
    return ToolCall(as_text(given.get("id") or ""), function["name"], _parsed(arguments, location))


def _parsed(arguments: Any, location: Location) -> Any:
    """An agent's malformed arguments are part of its run, not a fault in the file."""
    try:
        return parse_json(arguments, location) if isinstance(arguments, str) else arguments
    except InputError:
        return arguments
