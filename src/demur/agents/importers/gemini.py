"""Gemini CLI's saved sessions, as one object or as lines: an item a session."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from demur.agents.importers.sessions import SENT_BACK, SUBAGENTS_ELSEWHERE, Session
from demur.agents.records.leftovers import others
from demur.agents.records.messages import first_of, inside, result_message, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json
from demur.core.location import Location

_CONTEXT = (
    *("<session_context>", "<hook_context>", "This is the Gemini CLI. We are setting up the context"),
    SENT_BACK,
)
_FENCE = re.compile(r"\A<untrusted_context>\n(.*)\n</untrusted_context>\Z", re.DOTALL)
_COMMANDS = ("/", "?")
_ENDED = ("success", "error", "cancelled")


@dataclass
class _Saved:
    header: Json
    location: Location
    messages: dict[Any, Record] = field(default_factory=dict)
    patches: list[Record] = field(default_factory=list)

    def update(self, messages: Iterable[Json], location: Location) -> None:
        """A later line replaces the message with its id. What was rewound stays, since its tools did run."""
        for message in messages:
            key = message.get("id", len(self.messages))
            earlier = self.messages.get(key, ({}, location))[0].get("toolCalls") or ()
            calls = {
                call.get("id") or id(call): call for call in (*earlier, *(message.get("toolCalls") or ()))
            }
            self.messages[key] = message | {"toolCalls": list(calls.values())}, location

    def patch(self, patch: Json, location: Location) -> None:
        """Patches also shorten old messages to save tokens, so they only fill in what is missing."""
        for update in (patch, *(patch.get("updates") or ())):
            message = self.messages.get(update.get("id"), ({}, location))[0]
            calls = {call.get("id"): call for call in message.get("toolCalls", ())}
            given = update.get("toolCalls") or ()
            message["content"] = message.get("content") or update.get("content")
            for change in given:
                if call := calls.get(change.get("id")):
                    call["result"] = call.get("result") or change.get("result")
            unknown = [change for change in given if change.get("id") not in calls]
            self.patches.append(({"$patch": others(update, "updates") | {"toolCalls": unknown}}, location))


class Gemini(Importer):
    title = "a Gemini CLI session"
    resembles_items = True

    def recognises(self, record: Json) -> bool:
        is_header = "sessionId" in record and "projectHash" in record
        kinds = [turn.get("type") for turn in record.get("messages") or [record] if "content" in turn]
        return is_header or "gemini" in kinds

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        sessions: dict[Any, _Saved] = {}
        name = None
        for line, location in records:
            is_header = "type" not in line and ("sessionId" in line or "messages" in line)
            name = line.get("sessionId", location) if is_header else name
            saved = sessions.setdefault(name, _Saved(line if is_header else {}, location))
            if is_header or "$set" in line:
                saved.update(line.get("$set", line).get("messages") or (), location)
            elif "$patch" in line:
                saved.patch(line["$patch"], location)
            elif "$rewindTo" not in line:
                saved.update([line], location)
        for saved in sessions.values():
            session = _session(saved)
            if session.has_work:
                # A subagent hands in its answer through a tool.
                is_main = saved.header.get("kind") != "subagent"
                yield session.as_run(saved.header.get("sessionId"), "gemini-cli", ends_in_text=is_main)


def _session(saved: _Saved) -> Session:
    session = Session(saved.location)
    session.skipped += [(others(saved.header, "messages"), saved.location), *saved.patches]
    listed = {call.get("id") for message, _ in saved.messages.values() for call in message["toolCalls"]}
    for message, location in saved.messages.values():
        kind, parts = message.get("type"), _parts(message.get("content"), listed - {None})
        if kind == "gemini" or message["toolCalls"]:
            _add_reply(message, parts, location, session)
        elif kind == "user" and parts:
            _add_request(parts, location, session)
        elif kind == "error" or (kind == "info" and "cancelled" in text_in(parts).lower()):
            session.cut_off = text_in(parts)
        elif kind not in ("user", "info", "warning"):
            session.skip(message, location)
    return session


def _parts(content: Any, listed: set[Any]) -> list[Json]:
    """Newer versions repeat each call and its result among the parts."""
    given = content if isinstance(content, list) else [content] if content else []
    parts = [{"text": part} if isinstance(part, str) else part for part in given]
    return [
        part
        for part in parts
        if inside(first_of(part, "functionCall", "functionResponse"), "id") not in listed
    ]


def _add_request(parts: list[Json], location: Location, session: Session) -> None:
    for turn in session.read({"role": "user", "parts": parts}, location):
        # A bare command such as /quit is for the program, and not for the model.
        is_command = (
            turn.content.startswith(_COMMANDS) and "/" not in turn.content[1:] and " " not in turn.content
        )
        is_harness = turn.role == "user" and (is_command or turn.content.startswith(_CONTEXT))
        session.add(replace(turn, role="system") if is_harness else turn)


def _add_reply(message: Json, parts: list[Json], location: Location, session: Session) -> None:
    calls = message["toolCalls"]
    session.skipped.append((others(message, "type", "content", "toolCalls", "thoughts"), location))
    if parts or calls:
        session.add(*session.read({"role": "assistant", "parts": parts, "tool_calls": calls}, location))
    session.model = message.get("model") or session.model
    for call in calls:
        if call.get("agentId"):
            session.note = SUBAGENTS_ELSEWHERE
        if call.get("result") or call.get("status") in _ENDED:
            responses = [
                inside(part, "functionResponse", "response") or part
                for part in _parts(call.get("result"), set())
            ]
            said = "\n".join(text_in(first_of(one, "output", "error", "text") or [one]) for one in responses)
            said = _FENCE.sub(r"\1", said)
            failed = call.get("status") in _ENDED[1:] or any(one.get("error") for one in responses)
            session.add(result_message(call.get("id"), said or call.get("status"), failed=failed))
