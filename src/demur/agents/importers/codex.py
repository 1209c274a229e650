"""Codex's session logs, which it calls rollouts: an item a session."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from demur.agents.importers.codex_calls import PATCH, SHELL, SPAWN, arguments_of, tool_name, with_command
from demur.agents.importers.codex_scripts import with_inner_calls
from demur.agents.importers.sessions import SUBAGENTS_ELSEWHERE, Session
from demur.agents.records.dialects import is_message
from demur.agents.records.leftovers import others
from demur.agents.records.messages import call_message, first_of, inside, result_message, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json, Message
from demur.core.location import Location

_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_FIRST_LINE_OF_OLD = {"id", "timestamp", "instructions"}
_PROJECT_INSTRUCTIONS = "# AGENTS.md instructions"
_CONTEXT_TAG = re.compile(r"\s*<(?:skill|[a-z]+_\w+)[\s>]")
"""It matches the start of <environment_context>, <user_instructions> and their like."""
_REQUEST_FROM_AN_EDITOR = "## My request for Codex:"
_REFUSED = ("Command blocked by PreToolUse hook", "Tool call blocked by PreToolUse hook")
_FAILED = ("failed", "declined")
_TOOLS_OF_EVENTS = {"exec_command": SHELL, "patch_apply": PATCH, "mcp_tool_call": None}
_TOOLS_OF_ITEMS = {
    "CommandExecution": SHELL,
    "FileChange": PATCH,
    "McpToolCall": None,
    "DynamicToolCall": None,
}


class _Rollout(Session):
    def __init__(self, location: Location, name: str | None) -> None:
        super().__init__(location)
        self.name = name
        self.turn_is_complete = False
        self._typed: set[str] = set()
        self._call_ids: set[str] = set()
        self._unlisted: set[str] = set()
        self._said: list[tuple[int, Message]] = []

    def add_item(self, item: Json, location: Location) -> None:
        if item.get("type") == "agent_message":
            item = {"role": "system", "content": item.get("content")}  # Another agent wrote it.
        for turn in self.read(item, location):
            calls = tuple(call for call in turn.tool_calls if call.id not in self._call_ids)
            if any(call.name == SPAWN for call in calls):
                self.note = SUBAGENTS_ELSEWHERE
            if turn.role == "tool" and turn.content.startswith(_REFUSED):
                turn = replace(turn, is_error=True)
            if calls or not turn.tool_calls:
                self._call_ids.update(call.id for call in calls if call.id)
                self.add(replace(turn, tool_calls=tuple(map(with_command, turn.tool_calls))))
                self.turn_is_complete = False

    def add_event(self, event: Json, location: Location) -> None:
        """Events repeat the items, so they add only how a turn ended and what no item shows."""
        kind = str(event.get("type"))
        if kind in ("user_message", "agent_message"):
            turn = Message("user" if kind == "user_message" else "assistant", text_in(event.get("message")))
            self._said.append((len(self.messages), turn))
            self._typed.add(turn.content)
        elif kind == "turn_aborted":
            self.cut_off = f"the turn was aborted ({event.get('reason', 'no reason given')})"
        elif kind == "error" or (kind in ("task_complete", "turn_complete") and event.get("error")):
            self.cut_off = text_in(inside(event, "error", "message") or first_of(event, "message", "error"))
        elif kind in ("task_complete", "turn_complete"):
            self.turn_is_complete = True
        elif kind.rpartition("_")[0] in _TOOLS_OF_EVENTS:
            self._add_unlisted_call(event.get("call_id"), _TOOLS_OF_EVENTS[kind.rpartition("_")[0]], event)
        elif kind == "item_completed" and inside(event, "item", "type") in _TOOLS_OF_ITEMS:
            item = event["item"]
            self._add_unlisted_call(item.get("id"), _TOOLS_OF_ITEMS[item["type"]], item)
        elif not kind.startswith(("item_", "raw_", "collab_")):
            self.skip(event, location)

    def finish(self) -> None:
        if not any(turn.content for turn in self.messages if turn.role in ("user", "assistant")):
            for step, turn in reversed(self._said):
                self.messages.insert(step, turn)
        self.messages = [
            self._from_its_author(turn) for turn in with_inner_calls(self.messages, self._unlisted)
        ]
        request = next((turn.content for turn in self.messages if turn.role == "user"), "")
        self.task = request.rpartition(_REQUEST_FROM_AN_EDITOR)[2].strip() or None

    def _add_unlisted_call(self, call_id: str | None, name: str | None, event: Json) -> None:
        """A tool that the agent's own script calls has an event and no item."""
        if call_id in self._call_ids or event.get("source") == "user_shell":
            return
        self._call_ids.add(call_id or "")
        self._unlisted.add(call_id or "")
        invocation = event.get("invocation") or event
        # A command can outlast its turn, so its event does not show that the session went on.
        self.messages.append(call_message(call_id, name or tool_name(invocation), arguments_of(invocation)))
        output = first_of(event, "aggregated_output", "stdout", "result", "error", "status")
        if output is not None:
            failed = event.get("exit_code") or event.get("success") is False or event.get("status") in _FAILED
            said = inside(output, "content") or output
            self.messages.append(result_message(call_id, said, failed=bool(failed)))

    def _from_its_author(self, turn: Message) -> Message:
        is_context = turn.role == "user" and turn.content not in self._typed and _is_context(turn.content)
        return replace(turn, role="system") if is_context else turn


class Codex(Importer):
    title = "a Codex session"

    def recognises(self, record: Json) -> bool:
        is_current = record.get("type") in _LINE_TYPES and isinstance(record.get("payload"), dict)
        return is_current or _is_old_header(record) or record.get("record_type") == "state"

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        rollouts: list[_Rollout] = []
        for line, location in records:
            header = line["payload"] if line.get("type") == "session_meta" else _is_old_header(line) and line
            name = header.get("id") if header else None
            # A forked session opens with its parent's header too.
            if not rollouts or (name and name != rollouts[-1].name and rollouts[-1].messages):
                rollouts.append(_Rollout(location, name))
            if not header:
                _read(line, location, rollouts[-1])
        for rollout in rollouts:
            rollout.finish()
            if rollout.has_work:
                yield rollout.as_run(rollout.name, "codex", ends_in_text=not rollout.turn_is_complete)


def _read(line: Json, location: Location, rollout: _Rollout) -> None:
    kind = line.get("type")
    if kind in _LINE_TYPES:
        rollout.skipped.append((others(line, "type", "timestamp", "payload"), location))
    if kind == "response_item":
        rollout.add_item(line["payload"], location)
    elif kind == "event_msg":
        rollout.add_event(line["payload"], location)
    elif kind == "turn_context":
        rollout.model = line["payload"].get("model") or rollout.model
    elif is_message(line):
        rollout.add_item(line, location)  # Early versions wrap nothing.
    elif kind != "compacted" and "record_type" not in line:
        rollout.skip(line, location)


def _is_old_header(record: Json) -> bool:
    return _FIRST_LINE_OF_OLD <= record.keys() <= _FIRST_LINE_OF_OLD | {"git"}


def _is_context(text: str) -> bool:
    """One message may hold several pieces of context, so only its start and its end are tested."""
    is_markup = bool(_CONTEXT_TAG.match(text)) and text.rstrip().endswith(">")
    return is_markup or text.startswith(_PROJECT_INSTRUCTIONS)
