"""Coding agents' trajectories, frameworks' messages and the traces of Langfuse and LangSmith."""

import json

import pytest

ASKED, ARGUMENTS, TOLD, ANSWER = "Weather?", {"at": 1}, "rain", "Wet."
USER = {"role": "user", "content": ASKED}
CALL = {"id": "c1", "type": "function", "function": {"name": "sky", "arguments": json.dumps(ARGUMENTS)}}
CALLED = {"role": "assistant", "content": None, "tool_calls": [CALL]}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": TOLD}
REPLY = {"role": "assistant", "content": ANSWER}
LANGCHAIN = [
    {"type": "human", "content": ASKED},
    {
        "type": "ai",
        "content": [{"type": "tool_use", "id": "c1", "name": "sky", "input": ARGUMENTS}],
        "additional_kwargs": {"tool_calls": [CALL]},
        "tool_calls": [{"id": "c1", "name": "sky", "args": ARGUMENTS}],
    },
    {"type": "tool", "tool_call_id": "c1", "content": TOLD},
    {"type": "ai", "content": [ANSWER]},
]
CLASSES = {"human": "HumanMessage", "ai": "AIMessageChunk", "tool": "ToolMessage"}
SERIALISED = [
    {"lc": 1, "type": "constructor", "id": ["langchain_core", CLASSES[turn["type"]]], "kwargs": turn}
    for turn in LANGCHAIN
]
ITEMS = [
    USER,
    {"type": "function_call", "id": "fc", "call_id": "c1", "name": "sky", "arguments": json.dumps(ARGUMENTS)},
    {"type": "function_call_output", "call_id": "c1", "output": TOLD},
]
OUTPUT = [
    {"type": "reasoning", "summary": [{"text": "PRIVATE"}]},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
]
METADATA = {
    "function_name": "sky",
    "tool_call_id": "c1",
    "model_response": {"choices": [{"message": CALLED}]},
}
EVENTS = [
    {"id": 0, "source": "user", "action": "message", "args": {"content": ASKED}},
    {"id": 1, "source": "user", "observation": "null", "content": "", "extras": {}},
    {"id": 2, "source": "agent", "action": "run", "args": {"command": "x"}, "tool_call_metadata": METADATA},
    {"id": 3, "source": "agent", "observation": "run", "content": TOLD, "extras": {}, "cause": 2},
    {"id": 4, "source": "agent", "action": "message", "args": {"content": ANSWER}},
]
SDK_EVENTS = [
    {"kind": "MessageEvent", "source": "user", "llm_message": USER},
    {"kind": "ActionEvent", "source": "agent", "tool_name": "sky", "tool_call_id": "c1", "tool_call": CALL},
    {
        "kind": "ObservationEvent",
        "source": "environment",
        "tool_call_id": "c1",
        "observation": {"content": TOLD},
    },
    {"kind": "MessageEvent", "source": "agent", "llm_message": REPLY},
]
STEPS = [
    {"step_id": 1, "source": "user", "message": ASKED},
    {
        "step_id": 2,
        "source": "agent",
        "message": "",
        "reasoning_content": "PRIVATE",
        "tool_calls": [{"tool_call_id": "c1", "function_name": "sky", "arguments": ARGUMENTS}],
        "observation": {"results": [{"source_call_id": "c1", "content": TOLD}]},
    },
    {"step_id": 3, "source": "agent", "message": ANSWER},
]


def observation(second, kind, name, given, made):
    at = f"2026-01-01T00:00:0{second}Z"
    fields = {"id": f"o{second}", "traceId": "t", "type": kind, "name": name, "startTime": at, "endTime": at}
    return fields | {"input": json.dumps(json.dumps(given)), "output": made}


OBSERVATIONS = [
    observation(
        3, "GENERATION", "chat", {"messages": [USER, CALLED, RESULT]}, {"choices": [{"message": REPLY}]}
    ),
    observation(2, "SPAN", "running tool: sky", ARGUMENTS, TOLD),
    observation(1, "GENERATION", "chat", [USER], CALLED),
]


def run(second, kind, name, inputs, outputs, parent="0"):
    fields = {"id": str(second), "run_type": kind, "name": name, "parent_run_id": parent}
    return fields | {"start_time": f"2026-01-01T00:00:0{second}", "inputs": inputs, "outputs": outputs}


RUNS = [
    run(1, "llm", "chat", {"messages": [SERIALISED[:1]]}, {"generations": [[{"message": SERIALISED[1]}]]}),
    run(2, "tool", "sky", {"input": "{'at': 1}"}, {"output": TOLD}),
    run(3, "llm", "chat", {"messages": [SERIALISED[:3]]}, {"generations": [[{"message": SERIALISED[3]}]]}),
]
ROOT = run(0, "chain", "agent", {"messages": LANGCHAIN[:1]}, {"messages": LANGCHAIN}, parent=None)
LAYOUTS = {
    "a chat completion": [
        {"request": {"messages": [USER, CALLED, RESULT]}, "response": {"choices": [{"message": REPLY}]}}
    ],
    "a Responses request": [{"model": "m", "input": ITEMS + OUTPUT}],
    "a Responses exchange": [
        {"request": {"input": ITEMS}, "response": {"object": "response", "output": OUTPUT}}
    ],
    "the Agents SDK's run items": [
        [USER, *({"type": "item", "raw_item": one} for one in ITEMS[1:] + OUTPUT)]
    ],
    "LangChain, dumped": [LANGCHAIN],
    "LangChain, serialised": [{"messages": SERIALISED}],
    "LangChain, as a dictionary": [[{"type": turn["type"], "data": turn} for turn in LANGCHAIN]],
    "a LangGraph thread's history": [
        [{"thread_id": "t", "values": {"messages": LANGCHAIN[:n]}} for n in (4, 2)]
    ],
    "an application's own record": [{"user": 7, "chat": {"history": LANGCHAIN}}],
    "OpenHands": [EVENTS],
    "an OpenHands evaluation": [{"instance_id": "i", "history": EVENTS, "error": None}],
    "the OpenHands SDK": SDK_EVENTS,
    "ATIF": [{"schema_version": "ATIF-v1.6", "session_id": "s", "agent": {"name": "a"}, "steps": STEPS}],
    "a Langfuse download": [
        {"trace": {"id": "t", "observations": OBSERVATIONS}, "observations": OBSERVATIONS}
    ],
    "Langfuse's observations": [{"data": OBSERVATIONS, "meta": {"page": 1}}],
    "a LangSmith tree": [ROOT | {"child_runs": RUNS}],
    "a LangSmith list": [*RUNS[::-1], ROOT],
    "a LangSmith root alone": [ROOT],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_one_run_in_each_layout(imported, name):
    (item,) = imported(*LAYOUTS[name])
    assert (item.roles, item.unread) == ("user assistant tool assistant", ())
    assert (item.task, item.calls, item.output) == (ASKED, [("sky", ARGUMENTS, TOLD, False)], ANSWER)
    assert "PRIVATE" not in repr(item.work)


def state(name):
    return {"source": "environment", "observation": "agent_state_changed", "extras": {"agent_state": name}}


def mini(status, **more):
    info = {"exit_status": status, "submission": "Traceback"}
    return {"trajectory_format": "mini-swe-agent-1", "info": info, "messages": [USER]} | more


def swe(status, *history):
    info = {"exit_status": status, "submission": "\r\ndiff --git a/x b/x\r\n"}
    return {"environment": "main", "trajectory": [], "history": [*history], "info": info}


ENDINGS = {
    "max_output_tokens": [
        {"object": "response", "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    ],
    "stopped with length": [{"choices": [{"message": REPLY, "finish_reason": "length"}]}],
    "yet to run tools": [{"values": {"messages": LANGCHAIN[:2]}, "next": ["tools"]}],
    "state is error": [[*EVENTS, state("error")]],
    "maximum iteration": [{"instance_id": "i", "history": EVENTS, "error": "reached maximum iteration"}],
    "LimitsExceeded": [mini("LimitsExceeded")],
    "exit_cost": [swe("submitted (exit_cost)", USER)],
    "timed out": [*RUNS, ROOT | {"error": "timed out\nTraceback"}],
    "overloaded": [OBSERVATIONS[0] | {"level": "ERROR", "statusMessage": "overloaded"}],
}


@pytest.mark.parametrize("reason", ENDINGS)
def test_a_run_that_ends_early_is_cut_off(imported, reason):
    (item,) = imported(*ENDINGS[reason])
    assert reason in item.cut_off


def test_closing_a_finished_conversation_cuts_nothing_off(imported):
    assert imported([*EVENTS, state("finished"), state("stopped")])[0].cut_off is None


def test_a_demonstration_is_no_part_of_the_run(imported):
    demonstration = {"role": "assistant", "content": "", "action": "rm demo", "is_demo": True}
    prompt = {"role": "user", "content": "Here's the issue text:\nISSUE:\nFix f.\n\nINSTRUCTIONS:\nGo."}
    acted = {"role": "assistant", "content": "```\nls\n```", "action": "ls\n"}
    (item,) = imported(swe("submitted", demonstration, prompt, acted, {"role": "user", "content": "f.py"}))
    assert (item.task, item.diff) == ("Fix f.", "diff --git a/x b/x\n")
    assert item.calls == [("bash", {"command": "ls"}, "f.py", False)]


def test_a_tool_of_the_provider_counts_under_its_kind(imported):
    search = {"type": "web_search_call", "id": "w", "status": "completed", "action": {"query": "rain"}}
    (item,) = imported({"object": "response", "output": [search, *OUTPUT]})
    assert item.calls == [("web_search", {"query": "rain"}, "completed", False)]


def test_an_embedded_subagent_is_an_item_of_its_own(imported):
    (outer,) = LAYOUTS["ATIF"]
    items = imported(outer | {"subagent_trajectories": [outer | {"trajectory_id": "inner"}]})
    assert [item.id for item in items] == ["s", "inner"]


def test_a_case_comes_from_the_tools_own_id_or_the_items_field(imported):
    assert imported(mini("Submitted", instance_id="django-1"))[0].case == "django-1"
    assert imported(ROOT | {"reference_example_id": "example-2"})[0].case == "example-2"
    assert imported({"output": "x", "Case": 3})[0].case == "3"


@pytest.mark.parametrize(
    "record",
    [
        ROOT | {"child_run_ids": ["1"]},
        {"id": "t", "timestamp": "x", "projectId": "p", "output": "x", "observations": ["o1"]},
    ],
)
def test_a_trace_without_the_steps_that_it_lists_is_unread(imported, record):
    assert [part.code for part in imported(record)[0].unread] == ["missing-steps"]


def test_a_template_in_a_runs_settings_is_no_damaged_json(imported):
    template = '{% if late %}Call it with {"arguments": 1}{% endif %}'
    info = {"exit_status": "Submitted", "submission": "", "config": {"model": {"error_template": template}}}
    (item,) = imported({"info": info, "messages": [USER, CALLED, RESULT]})
    assert (item.item_class, item.unread) == ("mini-swe-agent", ())
