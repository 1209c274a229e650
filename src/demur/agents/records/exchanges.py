"""A record that is a body of a model's API, or that wraps one: a request, its response, or both."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from demur.agents.records.dialects import is_conversation, is_message, translated
from demur.agents.records.endings import early_stop
from demur.agents.records.fields import folded, has_content
from demur.agents.records.messages import first_of, inside, role_of
from demur.core.items import Json

_ANTHROPIC_PARTS = frozenset({"request", "params", "system", "response", "result", "role"})
_REQUEST_PATHS = ((), ("request",), ("params",), ("body",), ("request", "body"))
_RESPONSE_PATHS = ((), ("response",), ("result", "message"), ("response", "body"))
_UNFINISHED = ("failed", "incomplete", "cancelled", "in_progress", "queued")
_ANSWER_WORDS = ("answer", "output", "response", "completion", "result", "reply", "prediction", "final")


class ApiRecord(NamedTuple):
    """The fields of an item, as far as a record's bodies give them."""

    fields: Json
    cut_off: str | None = None
    is_log: bool = False
    """A tool wrote the record, so its task is the user's first message."""


def with_whole_exchange(record: Json, found: Json) -> ApiRecord:
    """`found` holds the fields that the record gives under their own names. They win over a body's."""
    has_parts = not _ANTHROPIC_PARTS.isdisjoint(record)
    if has_parts and (response := _first(is_reply_body, record, _RESPONSE_PATHS)):
        return _messages_api(record, found, response)
    answer = first_of(found, "output", "claim")
    if answer is None or _is_output_items(answer):
        if body := _other_api(record, found):
            return body
        if not has_content(found) and (wrapped := _only_conversation(record)):
            return ApiRecord(found | {"messages": wrapped}, is_log=True)
    return _messages_api(record, found, {}) if has_parts else ApiRecord(found)


def _first(fits: Callable[[Json], bool], record: Json, paths: tuple[tuple[str, ...], ...]) -> Json:
    bodies = (inside(record, *path) for path in paths)
    return next((body for body in bodies if isinstance(body, dict) and fits(body)), {})


def is_reply_body(body: Json) -> bool:
    """Say whether this is a response of Anthropic's Messages API."""
    return body.get("type") == "message" and role_of(body) == "assistant" and "content" in body


def _messages_api(record: Json, found: Json, response: Json) -> ApiRecord:
    request = _first(lambda body: isinstance(body.get("messages"), list), record, _REQUEST_PATHS)
    if not (request or response):
        return ApiRecord(found)
    messages = [*request.get("messages", ()), *([response] if response else ())]
    if request.get("system"):
        messages.insert(0, {"role": "system", "content": request["system"]})
    asked = (turn.get("content") for turn in messages if role_of(turn) == "user")
    given = {
        "id": record.get("custom_id") or response.get("id"),
        "task": next((text for text in asked if isinstance(text, str)), None),
        "model": response.get("model") or request.get("model"),
    }
    # The user may have named another list for the messages.
    is_own = "messages" in found and found["messages"] is not request.get("messages")
    return ApiRecord(given | found | ({} if is_own else {"messages": messages}), early_stop(response))


def _is_output_items(value: Any) -> bool:
    """A list of objects may as well be an agent's structured answer."""
    return is_conversation(value) and all(isinstance(item, dict) and "type" in item for item in value)


def _is_reply(body: Json) -> bool:
    choices = first_of(body, "choices", "candidates")
    if isinstance(choices, list) and choices and isinstance(choices[0], dict):
        return is_message(first_of(choices[0], "message", "content"))
    output = body.get("output")
    return (
        body.get("object") == "response" or _is_output_items(output) or is_message(inside(output, "message"))
    )


def _is_request(body: Json) -> bool:
    sent = first_of(body, "messages", "input", "contents")
    return is_conversation(sent) or (isinstance(sent, str) and "input" in body)


def _other_api(record: Json, found: Json) -> ApiRecord | None:
    """Read OpenAI's Chat Completions and Responses, Google's generateContent and Bedrock's Converse."""
    response = _first(_is_reply, record, _RESPONSE_PATHS)
    if not response and has_content(found):
        return None
    request = _first(_is_request, record, _REQUEST_PATHS)
    sent = found.get("messages") or first_of(request, "messages", "input", "contents") or []
    if not response and (isinstance(sent, str) or not sent or "messages" in request):
        return None
    system = first_of(request, "instructions", "system", "systemInstruction") or response.get("instructions")
    messages = [{"role": "system", "content": inside(system, "parts") or system}] if system else []
    messages += [{"role": "user", "content": sent}] if isinstance(sent, str) else sent
    reply, cut_off = _reply(response)
    given = {
        "id": record.get("custom_id") or response.get("id"),
        "model": first_of(response, "model", "modelVersion") or request.get("model"),
    }
    return ApiRecord(given | found | {"messages": messages + reply, "output": None}, cut_off, is_log=True)


def _reply(response: Json) -> tuple[list[Any], str | None]:
    if choices := first_of(response, "choices", "candidates"):
        return [first_of(choices[0], "message", "content")], early_stop(choices[0])
    output = response.get("output") or []
    if not isinstance(output, list):
        return [inside(output, "message")], early_stop(response)
    if response.get("status") not in _UNFINISHED:
        return output, None
    cause = inside(response, "error", "message") or inside(response, "incomplete_details", "reason")
    return output, f"the response is {response['status']}" + (f" ({cause})" if cause else "")


def _only_conversation(record: Json) -> list[Any] | None:
    """Applications wrap a framework's messages in a record of their own.

    Nothing is guessed where a second conversation, or an answer beside it, could be the work.
    """
    found = list(_conversations(record, depth=2))
    if len(found) != 1:
        return None
    last = found[0][-1]
    ending = (translated(last) or [last])[-1] if isinstance(last, dict) else None
    answers = [
        value
        for name, value in record.items()
        if isinstance(value, str) and any(word in folded(name) for word in _ANSWER_WORDS)
    ]
    said = str(inside(ending, "content"))
    is_whole = role_of(ending) in ("assistant", "tool") and all(repr(text)[1:-1] in said for text in answers)
    return found[0] if is_whole else None


def _conversations(record: Json, depth: int) -> Iterator[list[Any]]:
    for value in record.values():
        if is_conversation(value):
            yield value
        elif isinstance(value, dict) and depth > 1:
            yield from _conversations(value, depth - 1)
