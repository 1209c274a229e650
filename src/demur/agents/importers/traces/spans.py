"""Spans and their events, from OTLP, Tempo, Jaeger or an SDK's own JSON."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from demur.agents.importers.traces.steps import moment
from demur.agents.records.messages import decoded, first_of
from demur.core.importer import Record
from demur.core.items import Json
from demur.core.location import Location

_GROUPS = (
    *("trace", "traces", "batches", "resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "spans"),
    *("resource_spans", "scope_spans", "resourceLogs", "scopeLogs", "logRecords"),
)
_TRACE_ID = ("traceId", "trace_id", "traceID", "context.trace_id")
_SPAN_ID = ("spanId", "span_id", "spanID", "context.span_id")
_FLATTENED = ("llm", "tool", "tool_call", "input", "output", "openinference", "message", "session")
_ERROR_CODES = ("2", "error", "status_code_error", "statuscode.error")


@dataclass(slots=True)
class Span:
    trace: str
    id: str
    location: Location
    start: float = 0
    end: float = 0
    parent: str = ""
    name: str = ""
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


def holds_spans(record: Json) -> bool:
    return any(
        name == "attributes" or name.startswith("attributes.") or (name == "tags" and _are_pairs(leaf[name]))
        for leaf, _ in _leaves(record, {})
        for name in leaf
    )


def _are_pairs(tags: Any) -> bool:
    return isinstance(tags, dict) or (isinstance(tags, list) and all(isinstance(tag, dict) for tag in tags))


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
    attributes = _fields(resource.get("attributes")) | _attributes(leaf)
    span.attributes |= attributes
    span.name = str(first_of(leaf, "name", "operationName") or "")
    span.start = moment(
        first_of(leaf, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
    )
    span.end = moment(first_of(leaf, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime"))
    parent = first_of(leaf, "parentSpanId", "parent_span_id", "parent_id", "parent", "references")
    parent = parent[0] if parent and isinstance(parent, list) else parent
    span.parent = _hex(first_of(parent, *_SPAN_ID) if isinstance(parent, dict) else parent, 16)
    status = (
        leaf["status"]
        if isinstance(leaf.get("status"), dict)
        else {"code": first_of(leaf, "status", "status_code")}
    )
    code = first_of(status, "code", "status_code") or first_of(
        attributes, "otel.status_code", "gen_ai.tool.status"
    )
    if str(code).lower() in _ERROR_CODES or attributes.get("error.type"):
        span.error = (
            first_of(status, "message", "description")
            or leaf.get("status_message")
            or attributes.get("error.type")
            or "error"
        )
    if isinstance(listed := decoded(attributes.get("events")), list):  # Logfire's, written as one attribute.
        for event in filter(lambda given: isinstance(given, dict), listed):
            span.add_event(str(event.get("event.name")), event)
    for event in first_of(leaf, "events", "logs") or ():
        fields = _fields(first_of(event, "attributes", "fields"))
        span.add_event(event.get("name") or fields.get("event") or "", fields)


def _attributes(leaf: Json) -> Json:
    """Phoenix exports nest the attributes, or make each a column. They are given their dotted names again."""
    columns = {
        name.removeprefix("attributes."): value
        for name, value in leaf.items()
        if name.startswith("attributes.")
    }
    attributes = {"openinference.span.kind": leaf["span_kind"]} if "span_kind" in leaf else {}
    for name, value in (_fields(decoded(first_of(leaf, "attributes", "tags"))) | columns).items():
        attributes |= _flat(name, value) if name.partition(".")[0] in _FLATTENED else {name: value}
    return attributes


def _flat(name: str, value: Any) -> Json:
    if not isinstance(value, dict | list) or name.endswith(
        (".value", ".arguments", ".content", "parameters")
    ):
        return {} if value is None else {name: value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for step, inner in members for key, leaf in _flat(f"{name}.{step}", inner).items()}


def _add_log_record(span: Span, leaf: Json) -> None:
    fields, body = _fields(leaf.get("attributes")), decoded(_value(leaf.get("body")))
    name = first_of(leaf, "eventName", "event_name") or fields.get("event.name") or ""
    span.add_event(name, fields | body if isinstance(body, dict) else fields)
    span.start = span.start or moment(first_of(leaf, "timeUnixNano", "observedTimeUnixNano", "timestamp"))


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
