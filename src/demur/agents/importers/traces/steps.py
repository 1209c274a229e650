"""A step of a trace, and the prompts and replies that tracing tools record for one."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from demur.agents.records.blocks import is_blocks
from demur.agents.records.dialects import is_conversation, is_message
from demur.agents.records.messages import ROLES, decoded, first_of, inside, text_in
from demur.agents.records.transcript import Transcript
from demur.core.items import Message, ToolCall

_WITHHELD = ("<elided>", "__REDACTED__")
_REQUESTS = ("input", "question", "query", "task", "prompt", "message", "user_input", "user_prompt")
_ANSWERS = ("output", "answer", "final_output", "result", "response", "text", "completion")
_LITERAL_CHARS = 100_000


@dataclass(frozen=True, slots=True)
class ToolUse:
    call: ToolCall
    result: str
    failed: bool


@dataclass(slots=True)
class TraceStep:
    """A model call, a tool call, or a step that only wraps others."""

    id: str
    parent: str
    start: float
    end: float
    sent: list[Message] = field(default_factory=list)
    answered: list[Message] = field(default_factory=list)
    tool: ToolUse | None = None
    error: str | None = None
    stop: str | None = None
    """Why the model's reply ended early."""


def ancestors(steps: Iterable[TraceStep], parents: dict[str, str]) -> set[str]:
    found: set[str] = set()
    for name in [step.id for step in steps]:
        while (name := parents.get(name, "")) and name not in found:
            found.add(name)
    return found


def moment(given: Any) -> float:
    """Only the order matters, and one file keeps to one unit."""
    if isinstance(given, str):
        return int(given) if given.isdecimal() else datetime.fromisoformat(given).timestamp()
    return given or 0


def unpacked(value: Any) -> Any:
    """Tracing tools write JSON inside strings, sometimes twice over."""
    while isinstance(value, str) and value[:1] in ('"', "[", "{") and (inner := decoded(value)) is not value:
        value = inner
    return value


def tool_use(call_id: Any, name: Any, arguments: Any, result: Any, error: Any) -> ToolUse:
    """The result may be a framework's message, which knows the id of its call."""
    message = unpacked(result)
    message = inside(message, "kwargs") or inside(message, "data") or message
    if inside(message, "tool_call_id") and "content" in message:
        call_id, result = call_id or message["tool_call_id"], message["content"]
        error = error or message.get("status") == "error"
    said = text_in(blocks_or_text(result)) or (error if isinstance(error, str) else "")
    return ToolUse(
        ToolCall(str(call_id or ""), str(name), _arguments(unpacked(arguments))), said, bool(error)
    )


def _arguments(given: Any) -> Any:
    if isinstance(given, dict) and isinstance(given.get("kwargs"), dict) and "args" in given:
        return given["kwargs"] | ({"args": given["args"]} if given["args"] else {})  # A traced function's.
    if isinstance(given, str) and given.startswith("{'") and len(given) < _LITERAL_CHARS:
        try:  # LangChain's callbacks record a dictionary as Python prints it.
            return decoded(text_in(ast.literal_eval(given)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return given
    return given or {}


def blocks_or_text(content: Any) -> Any:
    blocks = decoded(content) if isinstance(content, str) and content[:1] == "[" else None
    return blocks if blocks and is_blocks(blocks) else content


def read_turns(given: list[Any], transcript: Transcript) -> list[Message]:
    turns = (
        turn | {"content": blocks_or_text(turn["content"])}
        if isinstance(turn, dict) and "content" in turn
        else turn
        for turn in given
    )
    return [
        turn
        for message in turns
        for turn in transcript.read(message, again=True)
        if turn.content not in _WITHHELD and (turn.content or turn.tool_calls or turn.role == "tool")
    ]


def prompt_in(given: Any, transcript: Transcript) -> list[Message]:
    """Read the input of a model call: messages, a request that holds them, or plain text."""
    transcript.expect_json(value := unpacked(given))
    system = (
        first_of(value, "system", "instructions", "system_instruction") if isinstance(value, dict) else None
    )
    if isinstance(value, dict) and not is_message(value):
        holder = value["kwargs"] if isinstance(value.get("kwargs"), dict) else value
        value = first_of(holder, "messages", "input", "contents", "prompts", "prompt") or value
    if isinstance(value, list) and value and all(map(_is_pair, value)):
        value = [{"role": role, "content": content} for role, content in value]
    elif isinstance(value, list) and len(value) == 1 and isinstance(value[0], list | str):
        (value,) = value  # LangChain sends a batch of one.
    turns = [turn for turn in _as_messages(value, "user") if not _is_tool_on_offer(turn)]
    return read_turns([*([{"role": "system", "content": system}] if system else []), *turns], transcript)


def _is_tool_on_offer(turn: Any) -> bool:
    """Langfuse lists these among the messages."""
    return (inside(turn, "role"), inside(turn, "content", "type")) == ("tool", "function")


def _is_pair(given: Any) -> bool:
    """LangChain takes a message as ("user", "text") too."""
    return isinstance(given, list) and len(given) == 2 and isinstance(given[0], str) and given[0] in ROLES


def reply_in(given: Any, transcript: Transcript) -> list[Message]:
    """Read the output of a model call: a provider's response, LangChain's generations, messages or text."""
    transcript.expect_json(value := unpacked(given))
    if isinstance(value, list) and value and is_message(inside(value[0], "message")):
        value = {"choices": value}
    if isinstance(value, dict) and not is_message(value):
        choice = first_of(value, "generations", "choices", "candidates")
        while isinstance(choice, list) and choice:
            choice = choice[0]
        if isinstance(choice, dict):
            value = first_of(choice, "message", "content", "text")
        elif calls := unpacked(first_of(value, "tool_calls", "toolCalls")):
            value = {"role": "assistant", "content": first_of(value, "content", "text"), "tool_calls": calls}
        else:
            inner = unpacked(first_of(value, "messages", "message", "output", "content"))
            value = (
                inner if is_message(inner) or is_conversation(inner) or (len(value) == 1 and inner) else value
            )
    if (
        isinstance(value, list)
        and value
        and all(inside(call, "toolName") and "type" not in call for call in value)
    ):
        value = {"role": "assistant", "tool_calls": value}
    return read_turns(_as_messages(value, "assistant"), transcript)


def _as_messages(value: Any, role: str) -> list[Any]:
    if value in (None, "", [], {}):
        return []
    if is_conversation(value):
        return list(value)
    return [value if is_message(value) else {"role": role, "content": value}]


def plain_request(given: Any) -> str | None:
    """Give a trace's own input, if it is the user's words and not a function's arguments or a history."""
    return _plain(unpacked(given), _REQUESTS)


def plain_answer(given: Any) -> str | None:
    return _plain(unpacked(given), _ANSWERS)


def _plain(value: Any, names: tuple[str, ...]) -> str | None:
    text = first_of(value, *names) if isinstance(value, dict) else value
    return text if isinstance(text, str) and text.strip() and text not in _WITHHELD else None
