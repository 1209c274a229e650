"""The calls inside Codex's `exec` tool, through whose scripts its newer models reach every other tool.

Codex logs such a call when it ends. One that was refused, or is still running, shows only in the script.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from demur.agents.importers.codex_calls import SHELL
from demur.agents.records.messages import decoded, inside, result_message
from demur.core.items import Message, ToolCall

_SCRIPT_TOOL = "exec"
_FAILED = "Script failed"
_STRING = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | `(?:[^`\\]|\\.)*+` """
_TOKEN = re.compile(
    rf"""{_STRING} | //[^\n]* | /\*.*?(?:\*/|\Z)       # passed over, since they may only quote a call
      | \btools (?: \.(?P<name>\w+) | \[["'](?P<key>[\w-]+)["']\] ) \s* \(
      | [()]""",
    re.VERBOSE | re.DOTALL,
)
_COMMAND = re.compile(rf"""\bcmd["']? \s* : \s* ({_STRING}) \s* [,}}]""", re.VERBOSE | re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_MOST_ARGUMENT_CHARS = 10_000


@dataclass
class _Script:
    written: list[ToolCall]
    """The calls in its text that no logged call has answered for yet."""
    tools: set[str]
    turns: list[Message] = field(default_factory=list)


def with_inner_calls(messages: Sequence[Message], logged: Set[str]) -> list[Message]:
    """Put each script's calls right after it. `logged` has the ids of the calls that only events showed."""
    scripts: dict[str, _Script] = {}
    owners: dict[str | None, _Script] = {}
    outer: list[Message] = []
    for turn in messages:
        owner = owners.get(turn.tool_call_id)
        for call in turn.tool_calls:
            if call.name == _SCRIPT_TOOL and isinstance(text := inside(call.arguments, "input"), str):
                written = list(_calls_in(text, call.id))
                scripts[call.id] = _Script(written, {_plain(each.name) for each in written})
            elif call.id in logged and (owner := _claim(call, list(scripts.values()))):
                owners[call.id] = owner
        (owner.turns if owner else outer).append(turn)
    failures = {turn.tool_call_id: turn.content for turn in outer if turn.content.startswith(_FAILED)}
    merged: list[Message] = []
    for turn in outer:
        merged.append(turn)
        for call in turn.tool_calls:
            if script := scripts.get(call.id):
                merged += [*script.turns, *_unlogged(script, failures.get(call.id))]
    return merged


def _claim(call: ToolCall, scripts: list[_Script]) -> _Script | None:
    """Find the script that made a call. A slow command is logged long after its script has returned."""
    name, command = _plain(call.name), inside(call.arguments, "command")
    latest = next((script for script in reversed(scripts) if name in script.tools), None)
    if latest is None:
        return None
    # A command that the script computes has no text to be known by.
    for wanted, candidates in ((command, reversed(scripts)), (None, [latest])):
        for script in candidates:
            for written in script.written:
                if _plain(written.name) == name and inside(written.arguments, "command") == wanted:
                    script.written.remove(written)
                    return script
    return latest


def _unlogged(script: _Script, failure: str | None) -> Iterator[Message]:
    for call in script.written:
        yield Message("assistant", tool_calls=(call,))
        if failure:
            yield result_message(call.id, failure, failed=True)


def _plain(name: str) -> str:
    """A script names an MCP tool with its server, and as an identifier."""
    return name.rpartition("__")[2].replace("-", "_")


def _calls_in(script: str, script_id: str) -> Iterator[ToolCall]:
    opened: list[re.Match[str]] = []
    for token in _TOKEN.finditer(script):
        if token[0] == "(" or token.lastgroup:
            opened.append(token)
        elif token[0] == ")" and opened and (start := opened.pop()).lastgroup:
            yield _call(start, token.start(), script_id)
    # A regular expression in the script can upset the count of brackets.
    yield from (_call(start, len(script), script_id) for start in opened if start.lastgroup)


def _call(start: re.Match[str], end: int, script_id: str) -> ToolCall:
    name, call_id = start["name"] or start["key"], f"{script_id}-{start.start()}"
    found = _COMMAND.search(start.string, start.end(), end) if name == SHELL else None
    if found and not (found[1].startswith("`") and "${" in found[1]):
        return ToolCall(call_id, name, {"command": _ESCAPE.sub(_unescaped, found[1][1:-1])})
    given = decoded(text := start.string[start.end() : min(end, start.end() + _MOST_ARGUMENT_CHARS)])
    return ToolCall(call_id, name, given if isinstance(given, dict) else {"input": text})


def _unescaped(escape: re.Match[str]) -> str:
    if len(escape[1]) == 1:
        return _ESCAPED.get(escape[1], escape[1])
    return chr(int(escape[1][1:], 16)).encode(errors="replace").decode()
