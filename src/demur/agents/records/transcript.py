"""A transcript, from messages in OpenAI's chat format, in content blocks or in a framework's own form."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from demur.agents.records import dialects
from demur.agents.records.blocks import ContentKind, is_blocks, kind_and_body
from demur.agents.records.leftovers import is_broken_json, others, unread
from demur.agents.records.messages import as_text, call_in, first_of, inside, role_of, text_in
from demur.core.errors import InputError
from demur.core.excerpts import one_line
from demur.core.importer import Record
from demur.core.items import Json, Message, ToolCall
from demur.core.location import Location
from demur.core.unread import Unread

CONVERT = "convert it to OpenAI's chat format, or look at it and call the item good"

_CHAT_KEYS = frozenset({"role", "content", "tool_calls", "tool_call_id", "name"})
_OF_A_CALL = ("id", "name", "input", "arguments", "args", "content", "result", "response", "output")
_CALL_MARKUP = re.compile(
    r"""^[ \t]*(?:
        <tool_call> | <function_calls>   # Hermes and Qwen; Claude's older prompts
      | <function=\w                     # Llama and OpenHands: <function=execute_bash>
      | \[TOOL_CALLS\]                   # Mistral
      | <\|python_tag\|> | <tool_use> | <invoke[ ]name=           # Llama; Claude's prompts
      | Action:[ ]*[\w.-]+ \s+ Action[ ]Input:                    # ReAct
      | \A\{ \s* "name": \s* "[\w.-]+", \s* "(?:arguments|parameters)":   # a server that did not parse it
    )""",
    re.VERBOSE | re.MULTILINE,
)
_SIGNS_OF_MARKUP = ("<", "[TOOL", "Action Input", '"name"')
_WRAPPER_OF_CALLS = "multi_tool_use.parallel"
"""OpenAI's models sometimes emit this name, with the true calls as its arguments."""


class Transcript:
    """It gathers messages, and accounts for whatever in them it does not understand."""

    def __init__(self, location: Location, *, strict: bool = False) -> None:
        """A strict transcript refuses a message without a role, as a mistake in the user's own item."""
        self.messages: list[Message] = []
        self.unread: list[Unread] = []
        self.skipped: list[Record] = []
        """Members that were taken for metadata. They are searched once all the calls are known."""
        self.translated = False
        """Some message was in a framework's own form."""
        self.location, self._strict, self._place = location, strict, 0
        self._instructions: set[str] = set()
        self._tools: set[str] = set()

    def extend(self, given: Iterable[Any]) -> None:
        for message in given:
            self.messages += self.read(message)

    def read(self, given: Any, location: Location | None = None, *, again: bool = False) -> list[Message]:
        """Give one message's turns without adding them. Each tool result becomes a turn of its own.

        With `again`, the message is from a trace, which repeats its messages in no order that can be counted.
        """
        self.location, self._place = location or self.location, 0 if again else self._place + 1
        if isinstance(given, Message):
            self._tools.update(call.name for call in given.tool_calls)
            return [given]
        if not isinstance(given, dict):
            return self._unknown_message(given)
        is_chat = given.keys() <= _CHAT_KEYS and not isinstance(given.get("content"), list)
        chat = None if is_chat else dialects.translated(given)
        if chat is None:
            return self._turns(given)
        self.translated = True
        return [
            turn for message in chat for turn in self._turns(message) if again or not self._is_repeat(turn)
        ]

    def expect_json(self, given: Any) -> None:
        """Account for a traced prompt or reply that was written as JSON, in case it no longer parses."""
        if is_broken_json(given):
            problem, remedy = (
                "a prompt or a reply is cut off",
                "raise the exporter's limit on the length of values",
            )
            self.unread.append(unread("cut-value", problem, remedy, self.location, given))

    def _is_repeat(self, turn: Message) -> bool:
        """Frameworks send their instructions again with every request."""
        if turn.role != "system":
            return False
        repeated = turn.content in self._instructions
        self._instructions.add(turn.content)
        return repeated

    def _gap(self, code: str, problem: str, value: Any) -> None:
        subject = f"message {self._place}" if self._place else "a message"
        self.unread.append(unread(code, f"{subject} {problem}", CONVERT, self.location, value))

    def _unknown_message(self, given: Any) -> list[Message]:
        kind = inside(given, "type")
        if self._strict and kind is None:
            raise InputError(f"message {self._place} needs a role of system, user, assistant or tool")
        name = one_line(str(kind or inside(given, "role")), 40)
        self._gap("unknown-message", f"is of a kind that demur does not know, {name!r}", given)
        return []

    def _turns(self, given: Json) -> list[Message]:
        # Some tracers give a result the name of its tool for a role.
        role = role_of(given) or ("tool" if str(given.get("role")) in self._tools else None)
        if role is None:
            return self._unknown_message(given)
        said = next((name for name in ("content", "parts", "refusal") if given.get(name)), "content")
        content, answers = _as_blocks(given.get(said), role), first_of(given, "tool_call_id", "toolCallId")
        in_blocks = is_blocks(content)
        whole = Message(
            role,
            "" if in_blocks or content is None else as_text(content),
            self._listed_calls(given),
            None if answers is None else as_text(answers),
            first_of(given, "is_error", "isError") is True,
        )
        turns = self._split_at_results(whole, content) if in_blocks else [whole]
        self._account_for(given, said, content, turns)
        return turns

    def _listed_calls(self, given: Json) -> tuple[ToolCall, ...]:
        calls = given.get("tool_calls") or ([given["function_call"]] if given.get("function_call") else [])
        if not isinstance(calls, list):
            raise InputError(f"the tool_calls of message {self._place} must be a list")
        return self._calls(calls)

    def _calls(self, given: list[Any]) -> tuple[ToolCall, ...]:
        calls = []
        for one in given:
            if call := call_in(one):
                if call.name == _WRAPPER_OF_CALLS:
                    self._gap("call-in-text", f"has tool calls wrapped in {call.name}", one)
                calls.append(call)
                self._tools.add(call.name)
            elif self._strict:
                raise InputError(f"a tool call in message {self._place} has no function name")
            else:
                self._gap("unnamed-call", "has a tool call without a name", one)
        return tuple(calls)

    def _split_at_results(self, whole: Message, blocks: list[Json]) -> list[Message]:
        turns: list[Message] = []
        said: list[Json] = []

        def close(other_calls: tuple[ToolCall, ...] = ()) -> None:
            calls = self._calls([body for kind, body in map(kind_and_body, said) if kind is ContentKind.CALL])
            # A streamed block may be left without the arguments that the list of calls has.
            listed = {(call.id, call.name): call for call in other_calls if call.id}
            calls = tuple(
                call if call.arguments else listed.get((call.id, call.name), call) for call in calls
            )
            calls += tuple(call for call in other_calls if call not in calls)
            if (text := text_in(said)) or calls:
                turns.append(replace(whole, content=text, tool_calls=calls))
            said.clear()

        for block in blocks:
            kind, body = kind_and_body(block)
            if kind is not ContentKind.RESULT:
                said.append(block)
            # Some tools keep a call's result in the block of the call.
            if kind is ContentKind.RESULT or (kind is ContentKind.CALL and "result" in body):
                close()
                turns.append(_result(body, whole))
        close(whole.tool_calls)
        return turns or [whole]

    def _account_for(self, given: Json, said: str, content: Any, turns: list[Message]) -> None:
        used = (said, "tool_calls" if given.get("tool_calls") else "function_call")
        if not given.keys() <= _CHAT_KEYS:
            self._skip(others(given, *used))
        if role_of(given) in ("tool", None):
            tool = first_of(given, "name", "toolName")
            if isinstance(tool, str) and tool and self._place and not self._tools:
                self._gap("missing-call", f"answers a call of {one_line(tool, 60)} that is not there", given)
            return
        for block in content if isinstance(content, list) else [content]:
            if isinstance(block, dict):
                self._account_for_block(block, is_blocks(content))
        is_to_a_tool = str(given.get("recipient")).startswith("functions.")  # OpenAI's Harmony format
        for turn in turns:
            if (
                turn.role == "assistant"
                and not turn.tool_calls
                and (is_to_a_tool or _writes_a_call(turn.content))
            ):
                self._gap("call-in-text", "has a tool call written as text", turn.content)
            elif turn.role == "user" and turn.content.startswith("<returncode>") and not self._tools:
                self._tools.add("bash")  # Once is enough.
                self._gap("call-in-text", "is the result of a command that is written as text", turn.content)

    def _account_for_block(self, block: Json, among_blocks: bool) -> None:
        kind, _ = kind_and_body(block)
        if kind is ContentKind.OTHER and (among_blocks or "type" in block):
            name = one_line(str(block.get("type") or next(iter(block), "")), 40)
            self._gap("unknown-block", f"has a block of a kind that demur does not know, {name!r}", block)
        elif kind in (ContentKind.OTHER, ContentKind.MARK):
            self._skip({"content": [block]})
        elif "type" in block and not block.keys() <= {"type", "text"}:
            read = _OF_A_CALL if kind in (ContentKind.CALL, ContentKind.RESULT) else ("text", "content")
            self._skip({} if kind is ContentKind.THOUGHT else {"content": [others(block, "type", *read)]})

    def _skip(self, members: Json) -> None:
        if members := others(members, "role", "type"):
            self.skipped.append((members, self.location))


def first_request(messages: Sequence[Message]) -> str | None:
    return next((turn.content for turn in messages if turn.role == "user" and turn.content), None)


def _as_blocks(content: Any, role: str) -> Any:
    """A lone call or result may stand without its list, and plain text may stand among blocks."""
    if isinstance(content, dict) and role != "tool":
        return [content] if kind_and_body(content)[0] in (ContentKind.CALL, ContentKind.RESULT) else content
    if isinstance(content, list) and role != "tool" and any(isinstance(part, dict) for part in content):
        blocks = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
        return blocks if is_blocks(blocks) else content
    return content


def _writes_a_call(text: str) -> bool:
    """Markup inside a fenced block is only being shown."""
    found = _CALL_MARKUP.search(text) if any(sign in text for sign in _SIGNS_OF_MARKUP) else None
    return found is not None and text.count("```", 0, found.start()) % 2 == 0


def _result(body: Json, whole: Message) -> Message:
    answers = first_of(body, "tool_use_id", "toolUseId", "tool_call_id", "id")
    content = first_of(body, "content", "response", "result", "output")
    # A provider's own tool reports failure by the type of its result.
    failed = str(inside(content, "type")).endswith("_tool_result_error")
    failed = failed or bool(body.get("is_error") or body.get("error")) or body.get("status") == "error"
    return Message(
        "tool",
        text_in(content) or text_in(body.get("error")),
        tool_call_id=as_text(answers) if answers else whole.tool_call_id,
        is_error=failed or whole.is_error,
    )
