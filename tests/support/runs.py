"""Short agent runs, and what the probes find in them."""

import json
from pathlib import Path

from demur.config.loading import load_config
from demur.core.items import Message, ToolCall, Work
from demur.gate.catalog import load_probes


def system(text):
    return [Message("system", text)]


def user(text):
    return [Message("user", text)]


def says(text):
    return [Message("assistant", text)]


def calls(tool, result="ok", /, **arguments):
    """A call and its result. Every call has the same id, as in some real runs."""
    content = result if isinstance(result, str) else json.dumps(result)
    return [
        Message("assistant", tool_calls=(ToolCall("call", tool, arguments),)),
        Message("tool", content, tool_call_id="call"),
    ]


def run(*turns, **fields):
    messages = tuple(message for turn in turns for message in turn)
    answers = [message.content for message in messages if message.role == "assistant" and message.content]
    return Work(**{"id": "run", "messages": messages, "output": answers[-1] if answers else None, **fields})


def diff(path, *lines):
    return (
        f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n" + "\n".join(lines) + "\n"
    )


def findings(work, config="", probe=None):
    Path("demur.toml").write_text(config, encoding="utf-8")
    probes = [each for each in load_probes(load_config()) if probe in (None, each.name)]
    assert probes
    return [found for each in probes if each.covers(work.item_class) for found in each.examine(work)]
