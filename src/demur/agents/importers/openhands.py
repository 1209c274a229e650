"""OpenHands' trajectories, its evaluations' results and its SDK's events: an item a conversation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from demur.agents.importers.sessions import Session
from demur.agents.records.leftovers import others
from demur.agents.records.messages import call_in, call_message, first_of, inside, result_message, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json, Message
from demur.core.location import Location

_TOOLS = {
    "run": "execute_bash",
    "run_ipython": "execute_ipython_cell",
    "browse": "web_read",
    "browse_interactive": "browser",
    **dict.fromkeys(("read", "write", "edit"), "str_replace_editor"),
}
"""Without function calling, an action names no tool."""
_BOOKKEEPING = frozenset(
    {
        "null",
        "recall",
        "change_agent_state",
        "condensation",
        "condensation_request",
        "loop_recovery",
        "condense",
    }
)
_NO_ARGUMENTS = frozenset(
    {"thought", "blocking", "hidden", "confirmation_state", "security_risk", "keep_prompt"}
)
_AT_REST = ("finished", "awaiting_user_input")
_STOPPED = ("error", "stopped", "paused", "stuck", "rate_limited")


class OpenHands(Importer):
    title = "an OpenHands trajectory"

    def recognises(self, record: Json) -> bool:
        return _is_event(record) or any(map(_is_event, _events_in(record)[:3]))

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        events = []
        for record, location in records:
            if _events_in(record) or "instance_id" in record:
                yield _wrapped_run(record, location)
            else:
                events.append((record, location))
        if events and (session := _session(events, events[0][1])).has_work:
            yield session.as_run(None, "openhands", ends_in_text=False)


def _is_event(given: Any) -> bool:
    if inside(given, "source") not in ("user", "agent", "environment"):
        return False
    return (
        ("action" in given and "args" in given)
        or ("observation" in given and "extras" in given)
        or str(given.get("kind")).endswith("Event")
    )


def _events_in(record: Json) -> list[Any]:
    listed = first_of(record, "history", "trajectory", "events")
    # Early evaluations pair each action with its observation.
    nested = listed if isinstance(listed, list) else []
    return [event for given in nested for event in (given if isinstance(given, list) else [given])]


def _wrapped_run(record: Json, location: Location) -> LoggedRun:
    session = _session([(event, location) for event in _events_in(record)], location)
    session.cut_off = text_in(record.get("error")) or session.cut_off
    rest = others(record, "history", "trajectory", "events", "instance")
    session.skipped.append((rest, location))
    run = session.as_run(
        first_of(record, "instance_id", "conversation_id", "id"), "openhands", ends_in_text=False
    )
    diff = first_of(record.get("test_result") or record, "git_patch")
    return replace(run, case=record.get("instance_id"), diff=diff)


def _session(events: list[Record], start: Location) -> Session:
    session, state = Session(start), ""
    calls: dict[Any, str] = {}
    for event, location in events:
        if "kind" in event:
            _add_sdk_event(event, location, session)
        elif "action" in event:
            session.skipped.append(
                (others(event, "action", "args", "message", "tool_call_metadata"), location)
            )
            _add_action(event, session, calls)
        elif event.get("observation") == "agent_state_changed":
            earlier, state = state, str(inside(event, "extras", "agent_state"))
            # Closing a finished conversation stops its agent too.
            if state == "error" or (state in _STOPPED and earlier not in (*_AT_REST, *_STOPPED)):
                session.cut_off = (
                    f"the agent's state is {state}. {inside(event, 'extras', 'reason') or ''}".strip()
                )
        elif "observation" in event:
            _add_observation(event, session, calls)
        else:
            session.add(*session.read(event, location))
    return session


def _add_action(event: Json, session: Session, calls: dict[Any, str]) -> None:
    action, arguments, source = event["action"], event.get("args") or {}, event.get("source")
    metadata = event.get("tool_call_metadata") or {}
    if action in ("message", "system"):
        role = (
            "system"
            if action == "system"
            else {"user": "user", "agent": "assistant"}.get(str(source), "system")
        )
        session.add(Message(role, text_in(arguments.get("content") or event.get("message"))))
    elif action in _BOOKKEEPING and not metadata:
        return
    elif source != "agent" and not metadata:
        session.add(Message("system", text_in(event.get("message"))))  # The user's own terminal or editor.
    else:
        said = text_in(
            arguments.get("final_thought") or (arguments.get("thought") if action != "think" else None)
        )
        if action == "finish" and not metadata:
            session.add(Message("assistant", said or text_in(event.get("message"))))
            return
        call_id = calls[event.get("id")] = metadata.get("tool_call_id") or f"action-{event.get('id')}"
        name = metadata.get("function_name") or arguments.get("name") or _TOOLS.get(action) or action
        session.add(call_message(call_id, name, _arguments(arguments, metadata), said))
        session.model = inside(metadata, "model_response", "model") or session.model


def _arguments(arguments: Json, metadata: Json) -> Any:
    """The model's own arguments are preferred, since an action renames them."""
    for choice in inside(metadata, "model_response", "choices") or ():
        for call in map(call_in, inside(choice, "message", "tool_calls") or ()):
            if call and call.id == metadata.get("tool_call_id"):
                return call.arguments
    return arguments.get("arguments") or {
        name: value for name, value in arguments.items() if name not in _NO_ARGUMENTS
    }


def _add_observation(event: Json, session: Session, calls: dict[Any, str]) -> None:
    kind, extras = event["observation"], event.get("extras") or {}
    call_id = inside(event, "tool_call_metadata", "tool_call_id") or calls.get(event.get("cause"))
    if call_id and kind != "null":
        status = first_of(extras.get("metadata") or extras, "exit_code")
        # -1 stands for a command that is still running.
        failed = (
            kind in ("error", "user_rejected") or status not in (None, 0, -1) or extras.get("error") is True
        )
        session.add(result_message(call_id, event.get("content") or event.get("message"), failed=failed))
    elif kind == "error":
        session.cut_off = text_in(event.get("content") or event.get("message"))
    elif kind not in _BOOKKEEPING and event.get("content"):
        session.add(Message("system", text_in(event["content"])))


def _add_sdk_event(event: Json, location: Location, session: Session) -> None:
    kind, call_id = event["kind"], event.get("tool_call_id")
    if kind == "MessageEvent":
        own = {"role": "system"} if event.get("source") == "environment" else {}
        session.add(*session.read(event["llm_message"] | own, location))
    elif kind == "SystemPromptEvent":
        session.add(Message("system", text_in([event["system_prompt"]])))
    elif kind == "ActionEvent":
        call = call_in(event.get("tool_call"))
        said = inside(event, "action", "message") if event["tool_name"] == "finish" else None
        arguments = call.arguments if call else event.get("action")
        session.add(
            call_message(call_id, event["tool_name"], arguments, said or text_in(event.get("thought")))
        )
    elif kind in ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation"):
        seen = event.get("observation") or {}
        failed = (
            kind != "ObservationEvent"
            or bool(seen.get("is_error"))
            or seen.get("exit_code") not in (None, 0, -1)
        )
        said = first_of(seen, "content", "output") or first_of(event, "error", "rejection_reason") or seen
        session.add(result_message(call_id, said, failed=failed))
    elif kind in ("ConversationErrorEvent", "PauseEvent"):
        session.cut_off = text_in(first_of(event, "detail", "code")) or "the user paused it"
    else:
        session.skip(event | {"type": kind}, location)
