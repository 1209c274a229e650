"""Items of OpenAI's Responses API, which its Agents SDK and Codex save too. Calls have no role."""

from typing import Any

from demur.agents.records.leftovers import others
from demur.agents.records.messages import decoded, first_of, inside
from demur.core.items import Json

_SILENT = frozenset(
    {
        *("reasoning", "mcp_list_tools", "additional_tools", "configuration_update", "ghost_snapshot"),
        *("compaction", "compaction_summary", "compaction_trigger", "context_compaction"),
        # The call that is approved follows as an item of its own.
        *("mcp_approval_request", "mcp_approval_response"),
    }
)
_NAMED_CALLS = frozenset({"function_call", "custom_tool_call", "mcp_call", "hosted_tool_call"})
_OUTCOME = ("output", "outputs", "results", "result", "error")
_BOOKKEEPING = frozenset({"type", "id", "call_id", "callId", "status", "caller", "providerData", *_OUTCOME})
_FAILED = ("failed", "incomplete")


def translated(given: Json) -> list[Json] | None:
    if isinstance(wrapped := first_of(given, "raw_item", "rawItem"), dict):
        return [wrapped] if "role" in wrapped else translated(wrapped)  # The Agents SDK's `RunItem`.
    kind = given.get("type")
    if not isinstance(kind, str) or "role" in given:
        return None
    if kind in _SILENT:
        return []
    call_id = first_of(given, "call_id", "callId", "id")
    if kind.endswith(("_call_output", "_call_result")) or kind in ("tool_search_output", "program_output"):
        return [_result(call_id, given)]
    if not (kind.endswith("_call") or kind == "program"):
        return None
    rest = others(
        given, *_BOOKKEEPING, "name", "arguments", "args", "input", "action", "actions", "operation"
    )
    turn = rest | {"role": "assistant", "content": None, "tool_calls": [{"id": call_id} | _call(kind, given)]}
    # A tool that the provider runs has its outcome in the item of its call.
    ran = kind not in ("function_call", "custom_tool_call") and first_of(given, "call_id", "callId") is None
    return [turn, _result(call_id, given)] if ran or first_of(given, *_OUTCOME) is not None else [turn]


def _call(kind: str, given: Json) -> Json:
    if kind in _NAMED_CALLS or "name" in given:
        arguments = {"input": given["input"]} if isinstance(given.get("input"), str) else given.get("input")
        return {"name": given.get("name"), "arguments": first_of(given, "arguments", "args") or arguments}
    rest = {name: value for name, value in given.items() if name not in _BOOKKEEPING and value is not None}
    arguments = first_of(given, "action", "operation", "arguments")
    return {"name": kind.removesuffix("_call"), "arguments": arguments or rest}


def _result(call_id: Any, given: Json) -> Json:
    output = first_of(given, *_OUTCOME, "tools")
    if given["type"] in ("image_generation_call", "computer_call_output", "computer_call_result"):
        output = "[image]"
    elif inside(output, "type") == "text":
        output = [output]
    # Codex wraps a command's output in JSON, and a shell gives a list of outcomes.
    wrapped = decoded(output) if isinstance(output, str) and output.startswith('{"output"') else None
    codes = [inside(one, "outcome", "exit_code") for one in output] if isinstance(output, list) else []
    failed = given.get("status") in _FAILED or given.get("error") or inside(wrapped, "metadata", "exit_code")
    return {
        "role": "tool",
        "tool_call_id": call_id,
        "content": given.get("status") if output is None else inside(wrapped, "output") or output,
        "is_error": bool(failed or any(codes)),
    }
