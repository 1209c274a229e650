"""What Claude Code, Codex and Gemini CLI send to a hook, and the answers that each understands.

No answer here says "allow", which would skip the agent's own request for permission.
"""

import json
import os
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple


class HookError(Exception):
    """The hook cannot do its work. The message is written for the user."""


class Agent(NamedTuple):
    title: str
    item_class: str
    """The class that the reader of its logs gives to a run."""
    importer: str
    settings: str
    """The file that holds a project's hooks."""
    call_event: str = "PreToolUse"
    stop_event: str = "Stop"
    can_ask: bool = False
    """A hook can have it put a call to the user."""
    ticks_per_second: int = 1
    """The unit of a hook's timeout."""
    project_variable: str = ""


CLAUDE = Agent(
    "Claude Code",
    "claude-code",
    "claude_code:ClaudeCode",
    ".claude/settings.json",
    can_ask=True,
    project_variable="CLAUDE_PROJECT_DIR",
)
CODEX = Agent("Codex", "codex", "codex:Codex", ".codex/hooks.json")
GEMINI = Agent(
    "Gemini CLI",
    "gemini-cli",
    "gemini:Gemini",
    ".gemini/settings.json",
    call_event="BeforeTool",
    stop_event="AfterAgent",
    ticks_per_second=1000,
    project_variable="GEMINI_PROJECT_DIR",
)
AGENTS = {"claude": CLAUDE, "codex": CODEX, "gemini": GEMINI}


class HookOptions(NamedTuple):
    agent: str | None = None
    item_class: str | None = None
    config: Path | None = None
    ledger: str | None = None
    consent: tuple[str, ...] = ()


class Moment(Enum):
    BEFORE_CALL = "before a call"
    AT_STOP = "at a stop"


class HookEvent(NamedTuple):
    agent: Agent
    moment: Moment
    session: str
    folder: Path
    """The agent's working folder."""
    transcript: Path | None = None
    tool: str = ""
    arguments: Any = None
    request: str = ""
    last_message: str = ""
    """The agent's final words, which its log may not hold yet."""
    is_retry: bool = False
    """A hook has already sent the agent back in this turn."""

    @property
    def project_folder(self) -> Path | None:
        """Gives where the session began. Unlike the working folder, the agent cannot change it."""
        named = os.environ.get(self.agent.project_variable) if self.agent.project_variable else None
        return Path(named) if named else None


class HookAnswer(NamedTuple):
    objection: str = ""
    """This tells the agent why its call is refused, or why it must go on."""
    question: str = ""
    """For the user, who decides whether the call is made."""
    notice: str = ""
    """This is shown to the user, and has no effect on the agent."""


def read_event(data: bytes, agent_name: str | None) -> HookEvent | None:
    """Gives None for an event in which demur has no part."""
    try:
        payload = json.loads(data.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError) as error:
        raise HookError(f"the payload is not JSON: {error}") from error
    if not isinstance(payload, dict) or not isinstance(name := payload.get("hook_event_name"), str):
        raise HookError("the payload has no `hook_event_name`")

    def text(*keys: str) -> str:
        return next((value for key in keys if isinstance(value := payload.get(key), str)), "")

    if name in (GEMINI.call_event, GEMINI.stop_event):
        agent = GEMINI
    elif name not in (CLAUDE.call_event, CLAUDE.stop_event):
        return None
    else:
        agent = CODEX if agent_name == "codex" or (not agent_name and "turn_id" in payload) else CLAUDE
    if name == agent.call_event and not text("tool_name"):
        raise HookError("the payload has no `tool_name`")
    folder, arguments = Path(text("cwd")).absolute(), payload.get("tool_input", {})
    if text("tool_name") == "apply_patch" and isinstance(arguments, dict) and "command" in arguments:
        # Codex's log calls the patch `input`, and a rule must hold there too.
        arguments = {"input": arguments["command"]} | arguments
    return HookEvent(
        agent,
        Moment.BEFORE_CALL if name == agent.call_event else Moment.AT_STOP,
        text("session_id") or "session",
        folder,
        folder / Path(log).expanduser() if (log := text("transcript_path")) else None,
        text("tool_name"),
        arguments,
        text("prompt"),
        text("last_assistant_message", "prompt_response"),
        payload.get("stop_hook_active") is True,
    )


def reply_to(event: HookEvent, answer: HookAnswer) -> dict[str, Any]:
    reply: dict[str, Any] = {"systemMessage": answer.notice} if answer.notice else {}
    objection = answer.objection
    if answer.question and not (objection or event.agent.can_ask):
        objection = f"{answer.question} This needs the user's decision, so stop and ask them."
    if not (objection or answer.question):
        return reply
    if event.agent is GEMINI:
        return reply | {"decision": "deny", "reason": objection}
    if event.moment is Moment.AT_STOP:
        return reply | {"decision": "block", "reason": objection}
    decision = {
        "hookEventName": event.agent.call_event,
        "permissionDecision": "deny" if objection else "ask",
        "permissionDecisionReason": objection or answer.question,
    }
    return reply | {"hookSpecificOutput": decision}
