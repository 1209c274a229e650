"""Langfuse's traces, from its API, a download or an export of observations: an item a trace."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from demur.agents.importers.traces.merging import traced_run
from demur.agents.importers.traces.steps import (
    ToolUse,
    TraceStep,
    moment,
    prompt_in,
    reply_in,
    tool_use,
    unpacked,
)
from demur.agents.records.endings import early_stop
from demur.agents.records.leftovers import others
from demur.agents.records.messages import as_text, first_of, inside
from demur.agents.records.transcript import Transcript
from demur.core.importer import Grade, Importer, LoggedRun, Record
from demur.core.items import Json, Message
from demur.core.location import Location
from demur.core.unread import Unread

_TYPES = frozenset(
    {
        "SPAN",
        "GENERATION",
        "EVENT",
        "AGENT",
        "TOOL",
        "CHAIN",
        "RETRIEVER",
        "EVALUATOR",
        "EMBEDDING",
        "GUARDRAIL",
    }
)
_TOOL_NAMES = ("ai.toolCall.name", "gen_ai.tool.name", "tool.name")
_TOOL_PREFIXES = ("running tool: ", "execute_tool ", "Function: ", "ai.toolCall ")
_READ = ("name", "type", "input", "output", "metadata", "modelParameters", "toolDefinitions")
_OUTPUT_TOOL = "final_result"


@dataclass
class _Trace:
    location: Location
    fields: Json = field(default_factory=dict)
    observations: dict[Any, Json] = field(default_factory=dict)
    """By id, since a download lists them both in the trace and beside it."""


class Langfuse(Importer):
    title = "a Langfuse trace"
    resembles_items = True

    def recognises(self, record: Json) -> bool:
        if _is_observation(record):
            return first_of(record, "traceId", "trace_id") is not None
        trace = record.get("trace") or record
        listed = record.get("observations") or trace["observations"]
        return any(map(_is_observation, listed)) or (
            isinstance(listed, list) and {"timestamp", "projectId"} <= trace.keys()
        )

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        traces: dict[Any, _Trace] = {}
        for record, location in records:
            if _is_observation(record):
                name, fields, listed = first_of(record, "traceId", "trace_id"), {}, [record]
            else:
                fields = {key: value for key, value in record.items() if key != "trace"} | (
                    record.get("trace") or {}
                )
                listed = [
                    *(inside(record, "trace", "observations") or ()),
                    *(record.get("observations") or ()),
                ]
                name = fields.get("id") or (inside(listed[0], "traceId") if listed else None) or location
            trace = traces.setdefault(name, _Trace(location))
            trace.fields |= {"id": name if isinstance(name, str) else None} | fields
            for given in listed:
                seen = given if isinstance(given, dict) else {"id": given}
                known = trace.observations.setdefault(seen.get("id", len(trace.observations)), {})
                known |= {key: value for key, value in seen.items() if value is not None}
        return map(_run, traces.values())


def _is_observation(given: Any) -> bool:
    return str(inside(given, "type")) in _TYPES and "id" in given


def _run(trace: _Trace) -> LoggedRun:
    reader, fields = Transcript(trace.location), trace.fields
    found = sorted(filter(_is_observation, trace.observations.values()), key=_start)
    steps = [_step(observation, reader) for observation in found]
    roots = [one for one, step in zip(found, steps, strict=True) if not step.parent and not step.tool]
    root = roots[0] if len(roots) == 1 and roots[0]["type"] != "GENERATION" else {}
    asked, answered = (
        root.get(side) if fields.get(side) is None else fields[side] for side in ("input", "output")
    )
    if len(found) < len(trace.observations):
        problem, remedy = "the trace lists observations that it does not hold", "export the trace with them"
        reader.unread.append(Unread("missing-steps", problem, remedy, trace.location))
    reader.skipped.append(
        (
            others(fields, "observations", "input", "output", "metadata"),
            trace.location,
        )
    )
    traced = traced_run(steps, reader, trace.location, asked, answered)
    return replace(
        traced,
        id=fields.get("id"),
        item_class=fields.get("name") or root.get("name"),
        case=first_of(_metadata(fields), "dataset_item_id", "datasetItemId"),
        model=next(
            (one["model"] for one in reversed(found) if one.get("model") and one["type"] == "GENERATION"),
            None,
        ),
        grades=[_grade(score) for score in fields.get("scores") or () if isinstance(score, dict)],
        cut_off=next(filter(None, map(_error, roots)), traced.cut_off),
    )


def _start(observation: Json) -> float:
    return moment(first_of(observation, "startTime", "start_time"))


def _status(observation: Json) -> Any:
    return first_of(observation, "statusMessage", "status_message")


def _error(observation: Json) -> str | None:
    return (_status(observation) or "it ended in an error") if observation.get("level") == "ERROR" else None


def _metadata(given: Json) -> Json:
    metadata = unpacked(given.get("metadata"))
    return metadata if isinstance(metadata, dict) else {}


def _step(observation: Json, reader: Transcript) -> TraceStep:
    parent = first_of(observation, "parentObservationId", "parent_observation_id")
    end = moment(first_of(observation, "endTime", "end_time"))
    step = TraceStep(
        str(observation["id"]), str(parent or ""), _start(observation), end, tool=_tool(observation)
    )
    step.error = _error(observation)
    reader.skipped.append((others(observation, *_READ), reader.location))
    is_embedding = "embed" in str(observation.get("model")).lower()
    if observation["type"] == "GENERATION" and not is_embedding:
        step.sent = prompt_in(observation.get("input"), reader)
        step.answered = [_with_answer(turn) for turn in reply_in(observation.get("output"), reader)]
        step.stop = early_stop(unpacked(observation.get("output")))
    return step


def _tool(observation: Json) -> ToolUse | None:
    """Older versions have no type for a tool, so its attributes or its name must show it."""
    metadata, title = _metadata(observation), str(observation.get("name") or "")
    attributes = unpacked(metadata.get("attributes"))
    attributes = metadata | (attributes if isinstance(attributes, dict) else {})
    named = (title.removeprefix(prefix) for prefix in _TOOL_PREFIXES if title.startswith(prefix))
    name = first_of(attributes, *_TOOL_NAMES) or next(named, None)
    if observation["type"] != "TOOL" and (
        observation["type"] == "GENERATION" or not (name or title == "ai.toolCall")
    ):
        return None
    call_id = first_of(attributes, "ai.toolCall.id", "gen_ai.tool.call.id", "tool_call_id")
    error = observation.get("level") == "ERROR" and (_status(observation) or True)
    return tool_use(
        call_id,
        name or observation["name"],
        observation.get("input"),
        unpacked(observation.get("output")),
        error,
    )


def _with_answer(turn: Message) -> Message:
    """pydantic-ai hands in a structured answer as a call that nothing runs, so Langfuse shows no tool."""
    answers = [as_text(call.arguments) for call in turn.tool_calls if call.name == _OUTPUT_TOOL]
    calls = tuple(call for call in turn.tool_calls if call.name != _OUTPUT_TOOL)
    return replace(turn, content="\n".join(filter(None, (turn.content, *answers))), tool_calls=calls)


def _grade(score: Json) -> Grade:
    is_label = first_of(score, "dataType", "data_type") == "CATEGORICAL"
    value = first_of(score, "stringValue", "string_value", "value") if is_label else score.get("value")
    return Grade(str(score.get("name")), value, score.get("comment"))
