"""What a span says under OpenInference's conventions, which Arize Phoenix uses."""

import re
from typing import Any

from demur.agents.importers.traces.spans import Span
from demur.agents.importers.traces.steps import ToolUse, prompt_in, read_turns, reply_in, tool_use
from demur.agents.records.messages import first_of, inside
from demur.agents.records.transcript import Transcript
from demur.core.items import Json, Message

KIND = "openinference.span.kind"

_ROLES = {"tool-call": "assistant", "tool-response": "tool", "chatbot": "assistant"}
_PREFIXES = re.compile(r"(?<=\.)(?:message|message_content|tool_call|function)\.(?!\d)")


def kind(span: Span) -> str:
    return str(span.attributes.get(KIND, "")).upper()


def tool(span: Span) -> ToolUse | None:
    fields = span.attributes
    if kind(span) != "TOOL":
        return None
    name = first_of(fields, "tool.name", "tool_call.function.name") or span.name
    arguments = first_of(fields, "input.value", "tool_call.function.arguments")
    return tool_use(
        first_of(fields, "tool.id", "tool_call.id"), name, arguments, fields.get("output.value"), span.error
    )


def sent(span: Span, reader: Transcript) -> list[Message]:
    if turns := _messages(span, "llm.input_messages", "user"):
        return read_turns(turns, reader)
    return prompt_in(span.attributes.get("input.value"), reader) if kind(span) == "LLM" else []


def answered(span: Span, reader: Transcript) -> list[Message]:
    if turns := read_turns(_messages(span, "llm.output_messages", "assistant"), reader):
        return turns
    return reply_in(span.attributes.get("output.value"), reader) if kind(span) == "LLM" else []


def _messages(span: Span, prefix: str, usual_role: str) -> list[Json]:
    """Rebuild messages from attributes such as `llm.input_messages.2.message.tool_calls.0.tool_call.id`."""
    tree: Json = {}
    for name, value in span.attributes.items():
        if name.startswith(f"{prefix}."):
            *path, last = _PREFIXES.sub("", name).removeprefix(f"{prefix}.").split(".")
            branch = tree
            for step in path:
                branch = branch.setdefault(step, {})
            branch[last] = value
    return [_message(turn, usual_role) for turn in _in_order(tree)]


def _in_order(numbered: Any) -> list[Json]:
    return [numbered[number] for number in sorted(numbered or (), key=int)]


def _message(given: Json, usual_role: str) -> Json:
    role = str(given.get("role") or usual_role).lower().removeprefix("messagerole.").replace("_", "-")
    calls = _in_order(given.get("tool_calls"))
    if "function_call_name" in given:
        calls.append(
            {"name": given["function_call_name"], "arguments": given.get("function_call_arguments_json")}
        )
    # A call may stand among the contents as well.
    blocks = [_block(part) for part in _in_order(given.get("contents")) if not (calls and "name" in part)]
    return {
        "role": _ROLES.get(role, role),
        "content": given.get("content") or blocks or None,
        "tool_calls": calls,
        "tool_call_id": given.get("tool_call_id"),
    }


def _block(part: Json) -> Json:
    if inside(part, "image") or part.get("type") in ("image", "audio"):
        return {"type": part.get("type", "image"), "data": None}
    return {"type": "tool_use" if "name" in part else "text"} | part
