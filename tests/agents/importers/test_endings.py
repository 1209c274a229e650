"""Runs that crashed or met a limit, in logs that have no field to say so."""

import json

import pytest

ASKED = {"role": "user", "content": "Refund it."}
REPLY = {"role": "assistant", "content": "Done."}
MIDWAY = "the log ends in the middle of a turn"
TOO_LONG = "the last reply stopped with length"


def called(name="refund", call_id="c1"):
    return {"role": "assistant", "tool_calls": [{"id": call_id, "name": name, "args": {"n": call_id}}]}


def told(text="refunded"):
    return {"role": "tool", "tool_call_id": "c1", "content": text}


def langchain(*turns):
    kinds = {"user": "human", "assistant": "ai", "tool": "tool"}
    return [{"type": kinds[turn["role"]], "data": {"content": ""} | turn} for turn in turns]


@pytest.mark.parametrize("wrap", [list, lambda turns: [{"messages": turns}]])
@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ([called(), told(), REPLY], None),
        ([called(), told()], MIDWAY),
        ([called("submit_order"), told()], MIDWAY),
        ([called()], MIDWAY),
        ([REPLY, ASKED], "the log ends before the agent answers the user"),
        ([REPLY | {"response_metadata": {"finish_reason": "length"}}], TOO_LONG),
        ([called("final_answer"), told()], None),
        ([called("transfer_to_human"), told()], None),
        ([called("Receipt"), told("Returning structured response: n=1")], None),
    ],
)
def test_a_frameworks_messages_end_in_a_reply_or_an_answer(imported, wrap, turns, reason):
    (item,) = imported(*wrap(langchain(ASKED, *turns)))
    assert item.cut_off == reason
    assert [part.code for part in item.unread] == (["cut-short"] if reason else [])


def test_a_plain_chat_may_end_in_a_goodbye_and_an_item_may_give_its_answer_apart(imported):
    assert imported(ASKED, REPLY, ASKED)[0].cut_off is None
    assert imported(ASKED, called(), told())[0].cut_off == MIDWAY
    assert imported({"messages": langchain(ASKED, called(), told()), "output": "Done."})[0].cut_off is None


def span(start, end, parent, attributes, error=None):
    return {
        "context": {"trace_id": "t", "span_id": f"s{start}"},
        "parent_id": parent,
        "start_time": start,
        "end_time": end,
        "attributes": attributes,
        "status": {"status_code": "ERROR" if error else "OK", "description": error},
    }


def chat(start, sent, reply=None, error=None, **more):
    said = {"gen_ai.input.messages": sent, "gen_ai.output.messages": [reply] if reply else []}
    return span(start, start + 1, "s2", {key: json.dumps(value) for key, value in said.items()} | more, error)


ROOT, AGENT = span(1, 99, None, {}), span(2, 98, "s1", {})
FIRST, HISTORY = chat(10, [ASKED], called()), [ASKED, called(), told()]
RAN = span(12, 13, "s2", {"gen_ai.tool.name": "refund", "gen_ai.tool.call.id": "c1"})
RETURNED = {"openinference.span.kind": "AGENT", "input.value": "Refund it.", "output.value": "refunded"}


@pytest.mark.parametrize(
    ("spans", "reason"),
    [
        ([AGENT, FIRST, chat(20, HISTORY, error="busy")], "busy"),
        ([AGENT, FIRST, chat(20, HISTORY, error="busy"), chat(30, HISTORY, REPLY)], None),
        ([span(2, 98, "s1", {}, "too many turns"), FIRST, RAN], "too many turns"),
        ([AGENT, FIRST, RAN], MIDWAY),
        ([span(2, 98, "s1", RETURNED), FIRST, RAN], None),
        ([AGENT, FIRST, chat(20, HISTORY, called(call_id="c2"))], MIDWAY),
        ([AGENT, FIRST], None),
        ([AGENT, chat(10, [ASKED], REPLY), span(20, 21, "s1", {}, "the cache is full")], None),
        ([AGENT, chat(10, [ASKED], REPLY | {"finish_reason": "length"})], TOO_LONG),
        ([AGENT, chat(10, [ASKED], REPLY, **{"gen_ai.response.finish_reasons": ["length"]})], TOO_LONG),
        ([AGENT, chat(10, [ASKED], REPLY, **{"llm.finish_reason": "length"}), chat(20, [], REPLY)], None),
    ],
)
def test_a_trace_whose_outermost_span_reports_no_error(imported, spans, reason):
    (item,) = imported(ROOT, *spans)
    assert item.cut_off == reason


CHOICES = {"choices": [{"message": REPLY, "finish_reason": "length"}]}
GENERATIONS = {"generations": [[{"text": "Done.", "generation_info": {"finish_reason": "length"}}]]}
GRADED = {"prompt": "Refund it.", "vars": {}, "success": True}


@pytest.mark.parametrize(
    "record",
    [
        {"id": "r", "run_type": "llm", "inputs": {"messages": [ASKED]}, "outputs": CHOICES},
        {"id": "r", "run_type": "llm", "inputs": {"messages": [ASKED]}, "outputs": GENERATIONS},
        {"id": "o", "traceId": "t", "type": "GENERATION", "input": [ASKED], "output": CHOICES},
        GRADED | {"response": {"output": "Done.", "finishReason": "length"}},
    ],
)
def test_a_reply_that_ran_out_of_tokens(imported, record):
    (item,) = imported(record)
    assert (item.output, item.cut_off) == ("Done.", TOO_LONG)


def test_a_trace_that_failed_at_its_first_call_is_still_a_run(imported):
    failed = span(3, 4, "s1", {"openinference.span.kind": "LLM"}, "busy")
    failed["context"]["trace_id"] = "other"
    assert [item.cut_off for item in imported(chat(10, [ASKED], REPLY), failed)] == [None, "busy"]
    (item,) = imported(span(1, 2, None, {"pydantic_ai.all_messages": json.dumps([ASKED])}, "busy"))
    assert (item.task, item.cut_off) == ("Refund it.", "busy")


def test_a_run_that_langfuse_saw_return_is_finished(imported):
    around = {"langfuse.observation.type": "agent", "langfuse.observation.output": "refunded"}
    assert imported(span(2, 98, None, around), FIRST, RAN)[0].cut_off is None


def test_a_saved_session_whose_last_request_got_no_reply(imported):
    reply = REPLY | {"type": "message", "status": "completed"}
    for turns in ([ASKED], [ASKED, reply, ASKED]):
        assert imported(*turns)[0].cut_off == "the log ends before the agent answers the user"
