"""Transcripts: OpenAI's chat format, and the content blocks that other tools put in its place."""

import json
from dataclasses import replace
from typing import Any

from demur.agents.records.blocks import Block, is_blocks, kind_and_body
from demur.agents.records.json_file import parse_json
from demur.core.errors import InputError
from demur.core.items import Json, Message, ToolCall
from demur.core.location import Location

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


def first_of(fields: Json, *names: str) -> Any:
    """Tools differ in what they call a field."""
    for name in names:
        if fields.get(name) is not None:
            return fields[name]
    return None


def decoded(value: Any, location: Location) -> Any:
    """Text that holds JSON, parsed. Other text stays: an agent's malformed JSON is part of its run."""
    try:
        return parse_json(value, location) if isinstance(value, str) else value
    except InputError:
        return value


def role_of(given: Any) -> str | None:
    return ROLES.get(str(given.get("role")).strip().lower()) if isinstance(given, dict) else None


def messages_from(given: list[Any], location: Location) -> tuple[Message, ...]:
    """Each tool result becomes a message of its own. What an importer has already read stays as it is."""
    messages: list[Message] = []
    for place, message in enumerate(given, 1):
        messages += [message] if isinstance(message, Message) else _turns(message, place, location)
    return tuple(messages)


def text_in(content: Any) -> str:
    if not is_blocks(content):
        return "" if content is None else as_text(content)
    return "\n".join(filter(None, map(_block_text, content)))


def _turns(given: Any, place: int, location: Location) -> list[Message]:
    role = role_of(given)
    if role is None:
        raise InputError(f"message {place} needs a role of system, user, assistant or tool")
    calls = given.get("tool_calls") or ([given["function_call"]] if given.get("function_call") else [])
    if not isinstance(calls, list):
        raise InputError(f"the tool_calls of message {place} must be a list")
    content = given.get("content")
    content = content or given.get("parts") or given.get("refusal") or content
    answers = given.get("tool_call_id")
    in_blocks = is_blocks(content)
    whole = Message(
        role,
        "" if in_blocks or content is None else as_text(content),
        tuple(_call(call, place, location) for call in calls),
        None if answers is None else as_text(answers),
        given.get("is_error") is True,
    )
    return _split_at_results(whole, content, place, location) if in_blocks else [whole]


def _split_at_results(whole: Message, blocks: list[Json], place: int, location: Location) -> list[Message]:
    turns: list[Message] = []
    said: list[Json] = []

    def close(other_calls: tuple[ToolCall, ...] = ()) -> None:
        bodies = [body for kind, body in map(kind_and_body, said) if kind is Block.CALL]
        calls = (*(_call(body, place, location) for body in bodies), *other_calls)
        if (text := text_in(said)) or calls:
            turns.append(replace(whole, content=text, tool_calls=calls))
        said.clear()

    for block in blocks:
        kind, body = kind_and_body(block)
        if kind is not Block.RESULT:
            said.append(block)
        # Inspect keeps the result of a provider's own tool in the call's block.
        if kind is Block.RESULT or (kind is Block.CALL and "result" in body):
            close()
            turns.append(_result(body, whole))
    close(whole.tool_calls)
    return turns or [whole]


def _block_text(block: Json) -> str:
    kind, body = kind_and_body(block)
    if kind is Block.TEXT:
        return text_in(first_of(body, "text", "content", "refusal"))
    if kind is Block.MEDIA:
        return f"[{block.get('type', 'file')}]"
    return as_text(block) if kind is Block.OTHER else ""


def _call(given: Any, place: int, location: Location) -> ToolCall:
    function = given.get("function", given) if isinstance(given, dict) else None
    if isinstance(function, str):
        function = given | {"name": function}
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise InputError(f"a tool call in message {place} has no function name")
    arguments = first_of(function, "arguments", "args", "input") or {}
    call_id = as_text(first_of(given, "id", "toolUseId") or "")
    return ToolCall(call_id, function["name"], decoded(arguments, location))


def _result(body: Json, whole: Message) -> Message:
    answers = first_of(body, "tool_use_id", "toolUseId", "tool_call_id", "id")
    content = first_of(body, "content", "response", "result")
    # A provider's own tool reports failure by the type of its result.
    failed = isinstance(content, dict) and str(content.get("type")).endswith("_tool_result_error")
    failed = failed or bool(body.get("is_error") or body.get("error")) or body.get("status") == "error"
    return Message(
        "tool",
        text_in(content) or text_in(body.get("error")),
        tool_call_id=as_text(answers) if answers else whole.tool_call_id,
        is_error=failed or whole.is_error,
    )
