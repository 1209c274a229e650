"""A transcript as the item's page lays it out."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from demur.agents.records.messages import as_text
from demur.core.evidence import Finding
from demur.core.items import Message, ToolCall

BULKY_CHARS = {"system": 300, "tool": 300, "user": 1500, "assistant": 1500}
BULKY_LINES = 8
INDENTED_CHARS = 100_000


@dataclass(frozen=True, slots=True)
class TranscriptStep:
    number: int
    role: str
    tool: str
    """The tool whose result this is."""
    text: str
    calls: Sequence[tuple[str, Sequence[tuple[str, str]]]]
    """Each tool's name, with its arguments by name."""
    is_error: bool
    findings: Sequence[Finding]
    folded: bool


def steps_of(messages: Sequence[Message], findings: Sequence[Finding]) -> list[TranscriptStep]:
    about = defaultdict(list)
    for finding in findings:
        about[finding.step].append(finding)
    tools: dict[str | None, str] = {}
    steps = []
    for place, message in enumerate(messages):
        # Agents reuse ids, so a result belongs to the nearest call before it.
        tools.update((call.id, call.name) for call in message.tool_calls)
        folded = _is_bulky(message) and place not in about
        steps.append(
            TranscriptStep(
                place + 1,
                message.role,
                tools.get(message.tool_call_id, ""),
                _indented(message.content) if folded and message.role == "tool" else message.content,
                [(call.name, _arguments(call)) for call in message.tool_calls],
                message.is_error,
                about.get(place, ()),
                folded,
            )
        )
    return steps


def _is_bulky(message: Message) -> bool:
    many_lines = message.role in ("system", "tool") and message.content.count("\n") > BULKY_LINES
    return many_lines or len(message.content) > BULKY_CHARS.get(message.role, 0)


def _arguments(call: ToolCall) -> list[tuple[str, str]]:
    named = call.arguments if isinstance(call.arguments, dict) else {"": call.arguments}
    return [(name, as_text(value)) for name, value in named.items()]


def _indented(text: str) -> str:
    """JSON is laid out, unless that would change more than its spaces."""
    if len(text) > INDENTED_CHARS or not text.startswith(("{", "[")):
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    unchanged = "".join(json.dumps(value, ensure_ascii=False).split()) == "".join(text.split())
    return json.dumps(value, indent=2, ensure_ascii=False) if unchanged else text
