"""The Vercel AI SDK's model messages, and its UI messages from version 4 on."""

from typing import Any

from demur.agents.records.messages import first_of, inside
from demur.core.items import Json

_OWN_PARTS = ("tool-", "dynamic-tool", "step-start", "source", "data-", "redacted-reasoning")
_SILENT = ("step-start", "source", "redacted-reasoning", "tool-approval-", "reasoning")
_FAILURES = ("error-text", "error-json", "execution-denied")


def translated(given: Json) -> list[Json] | None:
    if "role" not in given:
        return None
    parts = given.get("parts") or given.get("content")
    parts = parts if isinstance(parts, list) else [{"type": "text", "text": parts}] if parts else []
    invocations = given.get("toolInvocations") or []
    if not isinstance(invocations, list) or not all(isinstance(one, dict) for one in (*parts, *invocations)):
        return None
    if not (invocations or any(map(_is_own, parts))):
        return None
    # Version 4 lists the invocations beside the parts, which may repeat them.
    among_parts = [inside(part, "toolInvocation", "toolCallId") for part in parts]
    blocks = [_invocation(one) for one in invocations if one.get("toolCallId", "") not in among_parts]
    blocks += [_block(part) for part in parts if not str(part.get("type")).startswith(_SILENT)]
    return [given | {"content": blocks, "parts": None, "toolInvocations": None}]


def _is_own(part: Json) -> bool:
    kind = str(part.get("type"))
    return kind.startswith(_OWN_PARTS) or (kind == "file" and "mediaType" in part and "url" in part)


def _block(part: Json) -> Json:
    kind = str(part.get("type"))
    if kind == "tool-invocation" and isinstance(part.get("toolInvocation"), dict):
        return _invocation(part["toolInvocation"])
    if kind in ("tool-result", "tool-error") and "state" not in part:
        return {"type": "tool_result", "id": part.get("toolCallId")} | _outcome(part)
    if kind.startswith("tool-") or kind == "dynamic-tool":
        return _invocation({"toolName": kind.removeprefix("tool-") if "state" in part else None} | part)
    if kind.startswith("data-"):
        return {"type": "search_result", "data": part.get("data")}
    return part | {"data": None} if kind == "file" else part


def _invocation(part: Json) -> Json:
    call = {
        "type": "tool_use",
        "id": part.get("toolCallId"),
        "name": part.get("toolName"),
        "input": first_of(part, "input", "args", "rawInput"),
    }
    state = str(part.get("state"))
    if state == "result" or state.startswith("output-"):
        failed = state in ("output-error", "output-denied")
        return call | {"result": first_of(part, "result", "output", "errorText"), "is_error": failed}
    return call


def _outcome(part: Json) -> dict[str, Any]:
    output = first_of(part, "output", "result", "error")
    failed = bool(part.get("isError")) or part["type"] == "tool-error" or inside(output, "type") in _FAILURES
    is_wrapped = isinstance(output, dict) and "type" in output and "value" in output
    return {"content": output["value"] if is_wrapped else output, "is_error": failed}
