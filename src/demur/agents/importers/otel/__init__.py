"""OpenTelemetry's GenAI spans: an item a trace."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from demur.agents.importers.otel.spans import Span, read_spans, recognises
from demur.agents.importers.otel.transcript import transcript
from demur.agents.importers.runs import Grade, Run
from demur.agents.records.fields import Record
from demur.agents.records.messages import first_of
from demur.core.errors import InputError

__all__ = ["recognises", "runs"]

_NO_CONTENT = Grade("trace", None, "Its spans record no reply from the model.")


def runs(records: Iterable[Record]) -> Iterator[Run]:
    traces = defaultdict(list)
    for span in read_spans(records):
        traces[span.trace].append(span)
    found = [run for trace, spans in traces.items() if (run := _run(trace, spans))]
    if not any(run.messages for run in found):
        raise InputError("no span holds GenAI messages; turn on content capture in the instrumentation")
    return iter(found)


def _run(trace: str, spans: list[Span]) -> Run | None:
    spans.sort(key=lambda span: span.start)
    calls = [span for span in spans if span.operation != "embeddings"]
    messages = transcript(calls)
    model = _first(calls[::-1], "gen_ai.response.model") or _first(calls[::-1], "gen_ai.request.model")
    if not (messages or model):
        return None  # A trace of something else.
    replied = any(turn.role == "assistant" for turn in messages)
    item_class = _first(spans, "gen_ai.agent.name") or _first(spans, "service.name")
    grades = list(_grades(spans)) if replied else [_NO_CONTENT]
    return Run(trace, item_class, spans[0].location, messages, model, grades)


def _first(spans: Sequence[Span], attribute: str) -> str | None:
    return next((span.attributes[attribute] for span in spans if span.attributes.get(attribute)), None)


def _grades(spans: Sequence[Span]) -> Iterator[Grade]:
    for span in spans:
        for fields in (span.attributes, *(fields for _, fields in span.events)):
            if name := fields.get("gen_ai.evaluation.name"):
                value = first_of(fields, "gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value")
                reason = first_of(fields, "gen_ai.evaluation.explanation", "error.type")
                yield Grade(name, None if "error.type" in fields else value, reason)
