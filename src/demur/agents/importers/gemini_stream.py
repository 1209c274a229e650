"""What Gemini CLI prints under `--output-format stream-json` or `json`: an item a run."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from demur.agents.importers.sessions import SUBAGENTS_ELSEWHERE, Session
from demur.agents.records.messages import call_message, inside, result_message, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json, Message
from demur.core.location import Location


class GeminiStream(Importer):
    title = "the output of Gemini CLI"

    def recognises(self, record: Json) -> bool:
        return _is_start(record) or _is_summary(record)

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        found: list[list[Record]] = []
        for record in records:
            if not found or self.recognises(record[0]):
                found.append([])
            found[-1].append(record)
        return map(_run, found)


def _is_start(record: Json) -> bool:
    return record.get("type") == "init" and "session_id" in record


def _is_summary(record: Json) -> bool:
    return (
        "type" not in record and "response" in record and isinstance(inside(record, "stats", "tools"), dict)
    )


def _run(events: list[Record]) -> LoggedRun:
    first, start = events[0]
    session = Session(start)
    session.model = first.get("model")
    cut_off: str | None = "the stream ends without a result"
    for event, location in events:
        if event.get("type") == "result" or _is_summary(event):
            failed = event.get("error") or event.get("status") == "error"
            cut_off = (inside(event, "error", "message") or "an error") if failed else None
        _read(event, location, session)
    session.cut_off = cut_off
    return session.as_run(first.get("session_id"), "gemini-cli", ends_in_text=False)


def _read(event: Json, location: Location, session: Session) -> None:
    kind = event.get("type")
    if _is_summary(event):
        session.add(Message("assistant", text_in(event["response"])))
        session.note = "A result alone shows no tool calls. To have them checked, use stream-json."
    elif kind == "message":
        last = session.messages[-1] if session.messages else None
        if event.get("delta") and last and last.role == event.get("role") and not last.tool_calls:
            session.messages[-1] = replace(last, content=last.content + text_in(event.get("content")))
        else:
            session.add(*session.read(event, location))
    elif kind == "tool_use":
        session.add(call_message(event.get("tool_id"), event["tool_name"], event.get("parameters")))
        if event["tool_name"] == "invoke_agent":
            session.note = SUBAGENTS_ELSEWHERE
    elif kind == "tool_result":
        said = inside(event, "error", "message") or event.get("output") or event.get("status")
        session.add(result_message(event.get("tool_id"), said, failed=event.get("status") == "error"))
    elif kind == "error":
        # It also parts a reply that a hook sent back from the next one.
        session.add(Message("system", text_in(event.get("message"))))
    else:
        session.skip(event, location)
