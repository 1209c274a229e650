"""Bodies of the Messages API: a request, its response, both together, or a bare list of messages."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from demur.agents.importers.runs import Run
from demur.agents.records.fields import Record
from demur.agents.records.messages import messages_from, role_of
from demur.core.items import Json

_PARTS = frozenset({"request", "params", "system", "response", "result", "role"})


def recognises(record: Json) -> bool:
    """One message of a list. Responses alone are an item each."""
    return role_of(record) is not None and "content" in record and not _is_response(record)


def runs(records: Iterable[Record]) -> Iterator[Run]:
    turns = list(records)
    start = turns[0][1]
    model = next((record["model"] for record, _ in reversed(turns) if record.get("model")), None)
    yield Run(None, None, start, messages_from([record for record, _ in turns], start), model)


def with_whole_exchange(record: Json) -> Json:
    """The system prompt and the response join `messages`. Any other record comes back as it is."""
    if _PARTS.isdisjoint(record):
        return record
    request = _first(_is_request, record, record.get("request"), record.get("params"))
    batched = record["result"].get("message") if isinstance(record.get("result"), dict) else None
    response = _first(_is_response, record, record.get("response"), batched)
    if not (request or response):
        return record
    messages = [*request.get("messages", ()), *([response] if response else ())]
    if request.get("system"):
        messages.insert(0, {"role": "system", "content": request["system"]})
    asked = (turn.get("content") for turn in messages if role_of(turn) == "user")
    found = {
        "id": record.get("custom_id") or response.get("id"),
        "task": next((text for text in asked if isinstance(text, str)), None),
        "model": response.get("model") or request.get("model"),
    }
    return found | record | {"messages": messages}


def _first(fits: Callable[[Any], bool], *candidates: Any) -> Json:
    return next(filter(fits, candidates), {})


def _is_request(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("messages"), list)


def _is_response(value: Any) -> bool:
    return role_of(value) == "assistant" and value.get("type") == "message" and "content" in value
