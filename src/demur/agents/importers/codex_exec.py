"""The events that `codex exec --json` prints: an item a thread."""

from collections.abc import Iterable, Iterator
from typing import Any

from demur.agents.importers.codex_calls import PATCH, SHELL, SPAWN, arguments_of, tool_name
from demur.agents.importers.sessions import SUBAGENTS_ELSEWHERE, Session
from demur.agents.records.messages import call_message, first_of, inside, result_message, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json, Message
from demur.core.location import Location

_UNFINISHED = "the stream ends before the turn is complete"
_SILENT = ("reasoning", "todo_list", "error")
_TOOLS = {"command_execution": SHELL, "file_change": PATCH, "web_search": "web_search"}
"""The stream names no tool, so each kind of item takes the name that a session log gives it."""


class CodexExec(Importer):
    title = "the output of `codex exec --json`"

    def recognises(self, record: Json) -> bool:
        kind = record["type"]
        return (kind == "thread.started" and "thread_id" in record) or (
            kind in ("item.started", "item.completed") and "item" in record
        )

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        threads: list[list[Record]] = []
        for record in records:
            if not threads or record[0].get("type") == "thread.started":
                threads.append([])
            threads[-1].append(record)
        return map(_run, threads)


def _run(events: list[Record]) -> LoggedRun:
    session, turn = Session(events[0][1]), 0
    items: dict[tuple[int, Any], Record] = {}
    cut_off: str | None = _UNFINISHED
    for event, location in events:
        kind = str(event.get("type"))
        if kind.startswith("item."):
            items[turn, event["item"].get("id", len(items))] = event["item"], location
        elif kind == "turn.started":
            turn, cut_off = turn + 1, _UNFINISHED
        elif kind == "turn.completed":
            cut_off = None
        elif kind in ("turn.failed", "error"):
            cut_off = inside(event, "error", "message") or event.get("message") or kind
        else:
            session.skip(event, location)
    for item, location in items.values():
        session.add(*_turns(item, location, session))
    session.cut_off = cut_off
    return session.as_run(events[0][0].get("thread_id"), "codex", ends_in_text=False)


def _turns(item: Json, location: Location, session: Session) -> list[Message]:
    kind = first_of(item, "type", "item_type")
    if kind in ("agent_message", "assistant_message", "plan"):
        return [Message("assistant", text_in(item.get("text")))]
    if kind in _TOOLS:
        call = call_message(item.get("id"), _TOOLS[kind], arguments_of(item) or {"query": item.get("query")})
    elif isinstance(item.get("tool"), str):
        call = call_message(item.get("id"), tool_name(item), item.get("arguments"))
        session.note = SUBAGENTS_ELSEWHERE if item["tool"] == SPAWN else session.note
    else:
        return [] if kind in _SILENT else session.read(item, location)
    if item.get("status") == "in_progress":
        return [call]
    said = inside(item, "error", "message") or inside(item, "result", "content")
    failed = item.get("status") in ("failed", "declined") or bool(item.get("exit_code"))
    return [
        call,
        result_message(item.get("id"), said or first_of(item, "aggregated_output", "status"), failed=failed),
    ]
