"""Spans and their events, from OTLP, Tempo, Jaeger or an SDK's own JSON."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from demur.agents.records.fields import Record
from demur.agents.records.messages import decoded, first_of
from demur.core.items import Json
from demur.core.location import Location

_GROUPS = (
    *("trace", "traces", "batches", "resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "spans"),
    *("resource_spans", "scope_spans", "resourceLogs", "scopeLogs", "logRecords"),
)
_TRACE_ID = ("traceId", "trace_id", "traceID")
_SPAN_ID = ("spanId", "span_id", "spanID")
_KEPT = ("gen_ai.", "gcp.vertex.agent.", "tool_", "service.name", "error.type")
_ERROR_CODES = ("2", "error", "status_code_error", "statuscode.error")


@dataclass(slots=True)
class Span:
    trace: str
    id: str
    location: Location
    start: float = 0
    end: float = 0
    parent: str = ""
    attributes: Json = field(default_factory=dict)
    events: list[tuple[str, Json]] = field(default_factory=list)
    error: str | None = None

    @property
    def operation(self) -> str:
        return str(self.attributes.get("gen_ai.operation.name", ""))

    def add_event(self, name: str, fields: Json) -> None:
        if name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            self.attributes |= fields  # These carry what could as well be attributes.
        elif name.startswith("gen_ai."):
            self.events.append((name, fields))


def recognises(record: Json) -> bool:
    return any("attributes" in leaf or "tags" in leaf for leaf, _ in _leaves(record, {}))


def read_spans(records: Iterable[Record]) -> list[Span]:
    """A log record joins its span as an event, wherever in the file each stands."""
    spans: dict[tuple[str, str], Span] = {}
    for record, location in records:
        for leaf, resource in _leaves(record, {}):
            trace, name = _identity(leaf)
            span = spans.setdefault((trace, name or str(len(spans))), Span(trace, name, location))
            if "body" in leaf or "eventName" in leaf:
                _add_log_record(span, leaf)
            else:
                _fill(span, leaf, resource)
    return list(spans.values())


def _leaves(node: Any, resource: Any) -> Iterator[tuple[Json, Any]]:
    """Each span or log record, with the resource above it."""
    if isinstance(node, list):
        for inner in node:
            yield from _leaves(inner, resource)
    elif isinstance(node, dict):
        resource = node.get("resource") or resource
        groups = [node[name] for name in _GROUPS if isinstance(node.get(name), dict | list)]
        yield from _leaves(groups, resource)
        if not groups and _identity(node)[0]:
            yield node, resource


def _identity(leaf: Json) -> tuple[str, str]:
    ids = leaf["context"] if isinstance(leaf.get("context"), dict) else leaf
    return _hex(first_of(ids, *_TRACE_ID), 32), _hex(first_of(ids, *_SPAN_ID), 16)


def _hex(value: Any, digits: int) -> str:
    return f"{value:0{digits}x}" if isinstance(value, int) else str(value or "").removeprefix("0x")


def _fill(span: Span, leaf: Json, resource: Json) -> None:
    attributes = _fields(resource.get("attributes")) | _fields(first_of(leaf, "attributes", "tags"))
    span.attributes |= {name: value for name, value in attributes.items() if name.startswith(_KEPT)}
    span.start = _time(first_of(leaf, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime"))
    span.end = _time(first_of(leaf, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime"))
    parent = first_of(leaf, "parentSpanId", "parent_span_id", "parent_id", "parent", "references")
    parent = parent[0] if parent and isinstance(parent, list) else parent
    span.parent = _hex(first_of(parent, *_SPAN_ID) if isinstance(parent, dict) else parent, 16)
    status = leaf["status"] if isinstance(leaf.get("status"), dict) else {"code": leaf.get("status")}
    code = first_of(status, "code", "status_code") or first_of(
        attributes, "otel.status_code", "gen_ai.tool.status"
    )
    if str(code).lower() in _ERROR_CODES or attributes.get("error.type"):
        span.error = first_of(status, "message", "description") or attributes.get("error.type") or "error"
    for event in first_of(leaf, "events", "logs") or ():
        fields = _fields(first_of(event, "attributes", "fields"))
        span.add_event(event.get("name") or fields.get("event") or "", fields)


def _add_log_record(span: Span, leaf: Json) -> None:
    fields, body = _fields(leaf.get("attributes")), decoded(_value(leaf.get("body")), span.location)
    name = first_of(leaf, "eventName", "event_name") or fields.get("event.name") or ""
    span.add_event(name, fields | body if isinstance(body, dict) else fields)
    span.start = span.start or _time(first_of(leaf, "timeUnixNano", "observedTimeUnixNano", "timestamp"))


def _fields(given: Any) -> Json:
    if isinstance(given, list):
        return {pair["key"]: _value(pair.get("value")) for pair in given}
    return dict(given or {})


def _value(given: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    match given:
        case {"arrayValue": array}:
            return [_value(inner) for inner in array.get("values", ())]
        case {"kvlistValue": pairs}:
            return _fields(pairs.get("values"))
        case {"intValue": number}:
            return int(number)
        case {"stringValue": plain} | {"boolValue": plain} | {"doubleValue": plain} | {"bytesValue": plain}:
            return plain
    return None if given == {} else given


def _time(given: Any) -> float:
    """Only the order matters, and one file keeps to one unit."""
    if isinstance(given, str):
        return int(given) if given.isdecimal() else datetime.fromisoformat(given).timestamp()
    return given or 0
