"""Codex's calls in one form, whichever of its logs tells of them."""

import re
import shlex
from dataclasses import replace
from typing import Any

from demur.core.items import Json, ToolCall

SHELL = "exec_command"
PATCH = "apply_patch"
SPAWN = "spawn_agent"

_LAUNCHER = re.compile(r"(?:\S*/)?(?:ba|z|da)?sh -l?c")


def _as_written(command: Any) -> Any:
    """Take off the `bash -lc` in which Codex starts what the model wrote."""
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError:
        return command
    is_launched = (
        isinstance(words, list) and len(words) == 3 and _LAUNCHER.fullmatch(f"{words[0]} {words[1]}")
    )
    return words[2] if is_launched else command


def _as_patch(changes: Any) -> str:
    """Write the changes that an event lists as the model does, which is the form that probes read."""
    listed = (
        changes.items() if isinstance(changes, dict) else [(each["path"], each) for each in changes or ()]
    )
    lines = ["*** Begin Patch"]
    for path, change in listed:
        kind = str(change.get("type") or change.get("kind") or "update")
        lines.append(f"*** {kind.capitalize()} File: {path}")
        if moved := change.get("move_path"):
            lines.append(f"*** Move to: {moved}")
        if kind == "add":
            lines += [f"+{line}" for line in change.get("content", "").splitlines()]
        lines += change.get("unified_diff", "").splitlines()
    return "\n".join([*lines, "*** End Patch"])


def arguments_of(event: Json) -> Any:
    if "changes" in event:
        return {"input": _as_patch(event["changes"])}
    return {"command": _as_written(event["command"])} if "command" in event else event.get("arguments")


def tool_name(item: Json) -> str:
    """A hook names an MCP tool with its server."""
    return f"mcp__{item['server']}__{item['tool']}" if item.get("server") else str(item["tool"])


def with_command(call: ToolCall) -> ToolCall:
    """The model says `cmd` where hooks and streams say `command`, and one rule must hold for all three."""
    if call.name != SHELL or not isinstance(call.arguments, dict) or "cmd" not in call.arguments:
        return call
    return replace(call, arguments={"command": call.arguments["cmd"]} | call.arguments)
