import json
from pathlib import Path

import pytest

from demur.core.errors import InputError

ASKED = {"role": "user", "parts": [{"type": "text", "content": "Weather?"}]}
CALLED = {
    "role": "assistant",
    "parts": [{"type": "tool_call", "id": "c1", "name": "sky", "arguments": {"at": 1}}],
}
TOLD = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "rain"}]}
ANSWERED = {"role": "assistant", "parts": [{"type": "text", "content": "Wet."}]}
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "sky", "gen_ai.tool.call.id": "c1"}
RAN = TOOL | {"gen_ai.tool.call.arguments": '{"at": 1}', "gen_ai.tool.call.result": "rain"}
CALLS = [("sky", {"at": 1}, "rain", False)]


def wrapped(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [wrapped(inner) for inner in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(fields):
    return [{"key": name, "value": wrapped(value)} for name, value in fields.items()]


def span(start, fields, *events, **more):
    return {
        "traceId": "t1",
        "spanId": f"s{start}",
        "startTimeUnixNano": str(start),
        "attributes": pairs(fields),
        "events": [{"name": name, "attributes": pairs(body)} for name, body in events],
    } | more


def otlp(*spans):
    return {
        "resourceSpans": [
            {"resource": {"attributes": pairs({"service.name": "shop"})}, "scopeSpans": [{"spans": spans}]}
        ]
    }


def chat(prompt, reply, written=json.dumps):
    return {
        "gen_ai.request.model": "gpt-x",
        "gen_ai.input.messages": written(prompt),
        "gen_ai.output.messages": written([reply]),
    }


FIRST, SECOND = chat([ASKED], CALLED), chat([ASKED, CALLED, TOLD], ANSWERED)
OPENAI_CALL = {"id": "c1", "type": "function", "function": {"name": "sky", "arguments": '{"at": 1}'}}
EVENTS = [
    ("gen_ai.user.message", {"content": "Weather?"}),
    ("gen_ai.assistant.message", {"tool_calls": [OPENAI_CALL]}),
    ("gen_ai.tool.message", {"id": "c1", "content": "rain"}),
    ("gen_ai.choice", {"index": 0, "message": {"content": "Wet."}}),
]
LOGS = [{"traceId": "t1", "spanId": "s1", "eventName": name, "body": wrapped(body)} for name, body in EVENTS]
MODEL = {"gen_ai.request.model": "gpt-x"}
GOOGLE_TURNS = [
    {"role": "user", "parts": [{"text": "Weather?"}]},
    {"role": "model", "parts": [{"function_call": {"name": "sky", "args": {"at": 1}}}]},
    {"role": "user", "parts": [{"function_response": {"name": "sky", "response": "rain"}}]},
]
GOOGLE_REPLY = {"role": "model", "parts": [{"text": "Wet."}]}
TRACES = {
    "parts, out of order": [otlp(span(3, SECOND), span(2, RAN), span(1, FIRST))],
    "a batch a line": [otlp(span(1, FIRST)), otlp(span(3, SECOND))],
    "structured values": [otlp(span(1, chat([ASKED, CALLED, TOLD], ANSWERED, list)))],
    "only what is new": [otlp(span(1, FIRST), span(2, RAN), span(3, chat([], ANSWERED)))],
    "recorded twice": [otlp(span(1, FIRST), span(2, FIRST), span(3, SECOND), span(4, SECOND))],
    "inside an agent's span": [
        otlp(
            span(0, chat([ASKED], ANSWERED)),
            span(1, FIRST, parentSpanId="s0"),
            span(2, SECOND, parentSpanId="s0"),
        )
    ],
    "an agent's span and its tools": [
        otlp(span(0, chat([ASKED], ANSWERED), endTimeUnixNano="9"), span(1, RAN))
    ],
    "span events": [otlp(span(1, MODEL, *EVENTS))],
    "the details event": [otlp(span(1, MODEL, ("gen_ai.client.inference.operation.details", SECOND)))],
    "log records": [{"resourceLogs": [{"scopeLogs": [{"logRecords": LOGS}]}]}, otlp(span(1, MODEL))],
    "Google's attributes": [
        otlp(
            span(
                1,
                MODEL
                | {
                    "gcp.vertex.agent.llm_request": json.dumps({"contents": GOOGLE_TURNS}),
                    "gcp.vertex.agent.llm_response": json.dumps({"content": GOOGLE_REPLY}),
                },
            )
        )
    ],
    "the console exporter": [
        {
            "context": {"trace_id": "0xt1", "span_id": "0x1"},
            "start_time": "2026-01-01T00:00:00Z",
            "attributes": SECOND,
        }
    ],
    "Jaeger": [
        {
            "data": [
                {
                    "spans": [
                        {
                            "traceID": "t1",
                            "spanID": "1",
                            "tags": [{"key": key, "value": SECOND[key]} for key in SECOND],
                        }
                    ]
                }
            ]
        }
    ],
}


@pytest.mark.parametrize("name", TRACES)
def test_a_trace_is_one_conversation(imported, name):
    (item,) = imported(*TRACES[name])
    assert (item.roles, item.calls) == ("user assistant tool assistant", CALLS)
    assert (item.id, item.task, item.output, item.model) == ("t1", "Weather?", "Wet.", "gpt-x")


def test_a_failed_tool_span_marks_its_result(imported):
    (item,) = imported(otlp(span(1, FIRST), span(2, TOOL, status={"code": 2}), span(3, SECOND)))
    assert item.calls == [("sky", {"at": 1}, "rain", True)]


def test_a_message_that_was_really_said_twice_stays(imported):
    (item,) = imported(
        otlp(span(1, chat([ASKED], ANSWERED)), span(2, chat([ASKED, ANSWERED, ASKED], ANSWERED)))
    )
    assert item.roles == "user assistant user assistant"


def test_evaluations_vote(imported):
    events = [
        (
            "gen_ai.evaluation.result",
            {"gen_ai.evaluation.name": name, f"gen_ai.evaluation.score.{field}": value},
        )
        for name, field, value in (("right", "label", "fail"), ("relevance", "value", 4))
    ]
    (item,) = imported(otlp(span(1, SECOND, *events)))
    assert (item.verdicts, item.item_class) == ({"right": "fail", "relevance": "abstain"}, "shop")


@pytest.mark.parametrize(
    ("score", "rules", "outcome"),
    [
        (1, "", "unchecked"),
        (0, "", "unchecked"),
        (1, 'toxicity = "<= 0.2"\nhallucination = "<0.5"', "reject"),
        (0, 'toxicity = "<= 0.2"\nhallucination = "= 0"', "pass"),
        (1, 'toxicity = "ignore"\nhallucination = "<0.5"', "reject"),
    ],
)
def test_a_score_means_only_what_the_user_says(check, score, rules, outcome):
    Path("demur.toml").write_text(f'[routing]\npolicy = "T1"\n[grades]\n{rules}')
    events = [
        ("gen_ai.evaluation.result", {"gen_ai.evaluation.name": name, "gen_ai.evaluation.score.value": score})
        for name in ("toxicity", "hallucination")
    ]
    ran = check(otlp(span(1, SECOND, *events)))
    assert ran.items["t1"]["outcome"] == outcome
    assert ("[grades]" in ran.out) == (not rules)


def test_arguments_that_only_the_tools_span_records_are_the_calls(imported):
    asked = {
        "openinference.span.kind": "LLM",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "sky",
    }
    ran = {"openinference.span.kind": "TOOL", "tool.name": "sky", "output.value": "rain"}
    (item,) = imported(
        otlp(span(1, asked), span(2, ran | {"input.value": '{"args": [], "kwargs": {"at": 1}}'}))
    )
    assert item.calls == CALLS


def test_a_reply_that_the_exporter_cut_off_is_unread(imported):
    (item,) = imported(otlp(span(1, FIRST | {"gen_ai.output.messages": json.dumps([CALLED])[:70]})))
    assert [part.code for part in item.unread] == ["cut-value"]


def test_a_tool_span_under_an_unknown_convention_is_unread(imported):
    (item,) = imported(otlp(span(1, SECOND), span(2, {"acme.tool_name": "rm"}), span(3, {"db.name": "shop"})))
    assert [part.code for part in item.unread] == ["unknown-span"]


def test_a_model_call_without_content_is_reported_and_other_traces_are_not(imported, demur):
    imported(
        otlp(span(1, SECOND), span(2, MODEL, traceId="bare"), span(3, {"http.route": "/"}, traceId="web"))
    )
    items = demur("check", "log", "--format", "json").items
    assert list(items) == ["t1", "bare"]
    assert items["bare"]["outcome"] == "unchecked"


def test_a_file_without_any_content_says_how_to_get_it(imported):
    with pytest.raises(InputError, match=r"log:1: .*content capture"):
        imported(otlp(span(1, MODEL)))


@pytest.mark.parametrize("number", ["many", float("inf")])
def test_a_number_that_is_none_is_refused(imported, number):
    broken = span(1, {}, attributes=[{"key": "gen_ai.usage.input_tokens", "value": {"intValue": number}}])
    with pytest.raises(InputError, match="looks like OpenTelemetry traces"):
        imported(otlp(broken))


def test_an_sdks_own_empty_span_of_a_recorded_call_is_no_second_run(imported):
    recorded = span(10, chat([ASKED], ANSWERED) | {"openinference.span.kind": "LLM"}, endTimeUnixNano="20")
    empty = [span(start, MODEL, traceId=f"t{start}", endTimeUnixNano=str(start + 1)) for start in (5, 11, 13)]
    assert [item.id for item in imported(otlp(recorded, *empty))] == ["t1", "t5", "t13"]
