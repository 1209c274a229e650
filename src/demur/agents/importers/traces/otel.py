"""OpenTelemetry's spans, under any convention that demur knows: an item a trace."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from demur.agents.importers.traces import genai, openinference, vendors
from demur.agents.importers.traces.merging import traced_run
from demur.agents.importers.traces.spans import Span, holds_spans, read_spans
from demur.agents.importers.traces.steps import TraceStep, unpacked
from demur.agents.records.endings import early_stop
from demur.agents.records.leftovers import unread, unread_in
from demur.agents.records.messages import first_of, inside
from demur.agents.records.transcript import Transcript
from demur.core.errors import InputError
from demur.core.importer import Grade, Importer, LoggedRun, Record
from demur.core.items import Json
from demur.core.unread import Unread

_CONVENTIONS = (genai, openinference, vendors)
_MODELS = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "ai.model.id")
_REASONS = (
    *("gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason"),
    *("llm.finish_reason", "ai.response.finishReason"),
)
_OUTPUTS = ("gen_ai.output.messages", "output.value", "langfuse.observation.output", "response_data")
_NO_CONVERSATION = ("embeddings", "EMBEDDING", "RETRIEVER", "RERANKER", "EVALUATOR", "GUARDRAIL")
_TOOL_NAME = re.compile(r"(?:^|[._])tool(?:[._]?call)?[._]?name$", re.IGNORECASE)


class OpenTelemetry(Importer):
    title = "OpenTelemetry traces"

    def recognises(self, record: Json) -> bool:
        return holds_spans(record)

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun | Unread]:
        traces, given = defaultdict(list), list(records)
        for span in read_spans(given):
            traces[span.trace].append(span)
        found = [run for trace, spans in traces.items() if (run := _run(trace, spans))]
        found = _without_echoes(found, traces)
        if not any(run.messages or len(run.unread) > 1 for run in found):
            raise InputError(
                "no span holds a model's messages; turn on content capture in the instrumentation"
            )
        yield from found
        others = (record for record in given if not holds_spans(record[0]) and not read_spans([record]))
        yield from unread_in(others, remedy="put it in a file of its own")


def _without_echoes(runs: list[LoggedRun], traces: dict[str, list[Span]]) -> list[LoggedRun]:
    """A provider's SDK may give a call that another trace records a trace of its own, without content."""
    lone = [traces[str(run.id)] for run in runs if not run.messages and len(run.unread) == 1]
    empty = sorted((spans[0] for spans in lone if len(spans) == 1), key=lambda span: span.start)
    starts, echoes = [span.start for span in empty], set()
    recorded = (span for run in runs if run.messages and empty for span in traces[str(run.id)])
    for call in (span for span in recorded if openinference.kind(span) == "LLM"):
        within = empty[bisect_left(starts, call.start) : bisect_right(starts, call.end)]
        for span in within:
            if span.trace not in echoes and span.end <= call.end and _models(span) & _models(call):
                echoes.add(span.trace)
                break
    return [run for run in runs if run.id not in echoes]


def _models(span: Span) -> set[str]:
    """A call that failed has only the name that was asked for."""
    asked = inside(unpacked(span.attributes.get("llm.invocation_parameters")), "model")
    return {str(name) for name in (asked, *map(span.attributes.get, _MODELS)) if name}


def _run(trace: str, spans: list[Span]) -> LoggedRun | None:
    spans.sort(key=lambda span: span.start)
    calls = [
        span
        for span in spans
        if span.operation not in _NO_CONVERSATION and openinference.kind(span) not in _NO_CONVERSATION
    ]
    reader = Transcript(spans[0].location)
    steps = [_step(span, reader) for span in calls]
    model = next(filter(None, (_first(calls[::-1], name) for name in _MODELS)), None)
    outermost = _outermost(calls) or next(filter(None, map(vendors.whole_run, calls)), {})
    is_agents = model or outermost or any(openinference.kind(span) in ("LLM", "AGENT") for span in calls)
    if not (is_agents or reader.unread or any(step.sent or step.answered or step.tool for step in steps)):
        return None  # A trace of something else.
    run = traced_run(
        steps, reader, spans[0].location, outermost.get("input.value"), outermost.get("output.value")
    )
    return replace(
        run,
        id=trace,
        item_class=_first(spans, "gen_ai.agent.name") or _first(spans, "service.name"),
        case=_first(spans, "test.case.name"),
        model=model,
        grades=list(_grades(spans)),
        cut_off=next((step.error for step in steps if not step.parent and not step.tool), None)
        or run.cut_off,
    )


def _step(span: Span, reader: Transcript) -> TraceStep:
    step = TraceStep(span.id, span.parent, span.start, span.end, error=span.error)
    step.tool = next(filter(None, (convention.tool(span) for convention in _CONVENTIONS)), None)
    if step.tool:
        return step
    step.sent = next(filter(None, (convention.sent(span, reader) for convention in _CONVENTIONS)), [])
    step.answered = next(filter(None, (convention.answered(span, reader) for convention in _CONVENTIONS)), [])
    step.stop = next(filter(None, map(early_stop, _replies(span))), None)
    if not (step.sent or step.answered or openinference.kind(span)):
        _account_for(span, reader)
    return step


def _replies(span: Span) -> Iterator[Any]:
    """Give whatever may say why the model stopped."""
    for name in _REASONS:
        reason = unpacked(span.attributes.get(name))
        yield {"finish_reason": reason[0] if reason and isinstance(reason, list) else reason}
    yield from (fields for name, fields in span.events if name == "gen_ai.choice")
    for name in _OUTPUTS:
        output = unpacked(span.attributes.get(name))
        history = inside(output, "messages") or output
        yield history[-1] if history and isinstance(history, list) else output


def _account_for(span: Span, reader: Transcript) -> None:
    """A span under a convention that demur does not know may still be a tool's."""
    for name, value in span.attributes.items():
        is_tool = _TOOL_NAME.search(name) and not any(map(str.isdigit, name))
        if is_tool or (name.lower().endswith(("kind", "type")) and str(value).strip('"').lower() == "tool"):
            problem = f"the span {span.name[:60]!r} looks like a tool call in an unknown convention"
            remedy = "export it under the GenAI or OpenInference conventions"
            reader.unread.append(unread("unknown-span", problem, remedy, span.location, span.attributes))
            return
    reader.skipped.append((span.attributes, span.location))


def _outermost(spans: Sequence[Span]) -> Json:
    """In OpenInference, the outermost chain or agent holds what the user asked and was told."""
    chains = {span.id: span for span in spans if openinference.kind(span) in ("CHAIN", "AGENT")}
    tops = [
        span for span in chains.values() if span.parent not in chains and "input.value" in span.attributes
    ]
    first = tops[0] if tops else None
    # A chain that starts after a model call, or beside another, is only a part of the run.
    if not first or any(span.start < first.start and openinference.kind(span) == "LLM" for span in spans):
        return {}
    is_whole = all(span.end <= first.end for span in spans if openinference.kind(span))
    return first.attributes if is_whole else {"input.value": first.attributes["input.value"]}


def _first(spans: Sequence[Span], attribute: str) -> str | None:
    return next((span.attributes[attribute] for span in spans if span.attributes.get(attribute)), None)


def _grades(spans: Sequence[Span]) -> Iterator[Grade]:
    for span in spans:
        for fields in (span.attributes, *(fields for _, fields in span.events)):
            if name := fields.get("gen_ai.evaluation.name"):
                value = first_of(fields, "gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value")
                reason = first_of(fields, "gen_ai.evaluation.explanation", "error.type")
                yield Grade(name, None if "error.type" in fields else value, reason)
