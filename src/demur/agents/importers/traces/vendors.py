"""What a span says under the attributes of the Vercel AI SDK, Langfuse, Traceloop or Logfire."""

from demur.agents.importers.traces.spans import Span
from demur.agents.importers.traces.steps import ToolUse, prompt_in, reply_in, tool_use
from demur.agents.records.messages import first_of
from demur.agents.records.transcript import Transcript
from demur.core.items import Json, Message

_KIND = ("traceloop.span.kind", "langfuse.observation.type", "langsmith.span.kind")
_INPUT = ("traceloop.entity.input", "langfuse.observation.input", "input.value", "gen_ai.prompt")
_OUTPUT = ("traceloop.entity.output", "langfuse.observation.output", "output.value", "gen_ai.completion")


def tool(span: Span) -> ToolUse | None:
    fields = span.attributes
    if "ai.toolCall.name" in fields:
        arguments = first_of(fields, "ai.toolCall.args", "ai.toolCall.input")
        result = first_of(fields, "ai.toolCall.result", "ai.toolCall.output")
        return tool_use(
            fields.get("ai.toolCall.id"), fields["ai.toolCall.name"], arguments, result, span.error
        )
    if _kind(span) != "tool":
        return None
    name = first_of(fields, "traceloop.entity.name", "tool.name") or span.name
    return tool_use(None, name, first_of(fields, *_INPUT), first_of(fields, *_OUTPUT), span.error)


def sent(span: Span, reader: Transcript) -> list[Message]:
    given = first_of(span.attributes, "ai.prompt.messages", "ai.prompt", "request_data")
    if span.error and not given:
        given = span.attributes.get("pydantic_ai.all_messages")  # A call that failed records no prompt.
    return prompt_in(first_of(span.attributes, *_INPUT) if _kind(span) == "generation" else given, reader)


def answered(span: Span, reader: Transcript) -> list[Message]:
    fields = span.attributes
    if _kind(span) == "generation":
        return reply_in(first_of(fields, *_OUTPUT), reader)
    text = first_of(fields, "ai.response.text", "ai.result.text", "ai.response.object")
    if calls := first_of(fields, "ai.response.toolCalls", "ai.result.toolCalls"):
        return (
            reply_in({"text": text, "toolCalls": calls}, reader) if calls != "[]" else reply_in(text, reader)
        )
    return [Message("assistant", str(text))] if text else reply_in(fields.get("response_data"), reader)


def whole_run(span: Span) -> Json:
    """Give the input and output of a span around a run, under the names that OpenInference has for them."""
    if span.parent or _kind(span) not in ("agent", "chain", "span"):
        return {}
    given = {
        f"{side}.value": span.attributes.get(f"langfuse.observation.{side}") for side in ("input", "output")
    }
    return {name: value for name, value in given.items() if value}


def _kind(span: Span) -> str:
    return str(first_of(span.attributes, *_KIND)).lower()
