"""What all forms of a message share: roles, text and tool calls."""

import json
from typing import Any

from demur.agents.records.blocks import ContentKind, is_blocks, kind_and_body
from demur.agents.records.json_text import parse_json
from demur.core.errors import InputError
from demur.core.items import Json, Message, ToolCall
from demur.core.location import Location

ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent"), "assistant"),
    **dict.fromkeys(("tool", "function", "toolresult"), "tool"),
}
_ARGUMENTS = (
    *("arguments", "args", "input", "input_parameters", "inputParameters", "parameters", "params"),
    *("tool_input", "toolInput", "tool_args", "kwargs"),
)
_NOWHERE = Location("")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def first_of(fields: Json, *names: str) -> Any:
    """Tools differ in what they call a field."""
    for name in names:
        if fields.get(name) is not None:
            return fields[name]
    return None


def inside(value: Any, *path: str) -> Any:
    """Follow these keys into nested objects, and give None where the way ends."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def decoded(value: Any) -> Any:
    """Text that holds JSON is parsed. Other text stays: an agent's malformed JSON is part of its run."""
    try:
        return parse_json(value, _NOWHERE) if isinstance(value, str) else value
    except InputError:
        return value


def role_of(given: Any) -> str | None:
    return ROLES.get(str(given.get("role")).strip().lower()) if isinstance(given, dict) else None


def text_in(content: Any) -> str:
    if not is_blocks(content):
        return "" if content is None else as_text(content)
    return "\n".join(filter(None, map(_block_text, content)))


def call_in(given: Any) -> ToolCall | None:
    """Read a tool call in any provider's form. It gives None if the tool has no name."""
    if not isinstance(given, dict):
        return None
    function = first_of(given, "function", "custom")
    body = function if isinstance(function, dict) else given
    name = function if isinstance(function, str) else first_of(body, "name", "tool_name", "toolName", "tool")
    if not isinstance(name, str):
        return None
    call_id = first_of(given, "id", "toolUseId", "toolCallId", "tool_call_id")
    return ToolCall(as_text(call_id or ""), name, decoded(first_of(body, *_ARGUMENTS) or {}))


def call_message(call_id: Any, name: str, arguments: Any, text: str = "") -> Message:
    return Message("assistant", text, (ToolCall(str(call_id or ""), name, decoded(arguments or {})),))


def result_message(call_id: Any, content: Any, *, failed: bool = False) -> Message:
    return Message("tool", text_in(content), tool_call_id=str(call_id) if call_id else None, is_error=failed)


def _block_text(block: Json) -> str:
    kind, body = kind_and_body(block)
    if kind is ContentKind.TEXT:
        return text_in(first_of(body, "text", "content", "refusal"))
    if kind is ContentKind.MEDIA:
        return f"[{block.get('type', 'file')}]"
    return as_text(block) if kind in (ContentKind.OTHER, ContentKind.MARK) else ""
