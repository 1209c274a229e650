"""pydantic-ai's messages, which have parts and no roles."""

from typing import Any

from demur.agents.records.leftovers import others
from demur.core.items import Json

_SILENT = frozenset({"thinking", "compaction", "cache-point", "instruction"})


def translated(given: Json) -> list[Json] | None:
    if given.get("kind") not in ("request", "response") or not isinstance(given.get("parts"), list):
        return None
    parts = [part if isinstance(part, dict) else {"content": part} for part in given["parts"]]
    rest = others(given, "kind", "parts", "instructions")
    if given["kind"] == "response":
        blocks = [_block(part) for part in parts if str(part.get("part_kind")) not in _SILENT]
        return [rest | {"role": "assistant", "content": blocks}]
    turns = [rest | _request(part) for part in parts if str(part.get("part_kind")) not in _SILENT]
    return (
        [{"role": "system", "content": given["instructions"]}, *turns] if given.get("instructions") else turns
    )


def _request(part: Json) -> Json:
    kind, content = part.get("part_kind"), part.get("content")
    if kind == "user-prompt":
        return {
            "role": "user",
            "content": list(map(_content, content)) if isinstance(content, list) else content,
        }
    # A retry that names no tool is the framework's complaint about the answer, and not the user's.
    if kind == "system-prompt" or (kind == "retry-prompt" and not part.get("tool_name")):
        return {"role": "system", "content": content}
    return {"role": "user", "content": [_block(part)]}


def _content(given: Any) -> Json:
    return {"type": "text", "text": given} if isinstance(given, str) else {"type": "file", "data": None}


def _block(part: Json) -> Json:
    kind, call_id = str(part.get("part_kind")), part.get("tool_call_id")
    if kind == "text":
        return others(part, "part_kind", "content") | {"type": "text", "text": part.get("content")}
    if kind == "file":
        return _content(None)
    if kind.endswith("tool-call"):
        arguments = part.get("args")
        if isinstance(arguments, dict) and arguments.keys() in ({"args_json"}, {"args_dict"}):
            (arguments,) = arguments.values()  # Early versions wrap them.
        return {"type": "tool_use", "id": call_id, "name": part.get("tool_name"), "input": arguments}
    if kind.endswith("tool-return") or kind == "retry-prompt":
        failed = kind == "retry-prompt" or part.get("outcome") not in (None, "success")
        return {"type": "tool_result", "id": call_id, "content": part.get("content"), "is_error": failed}
    return part | {"type": kind}
