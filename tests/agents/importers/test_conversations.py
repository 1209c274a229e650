"""Anthropic's messages, and Claude Code's logs of them."""

import pytest


def text(words):
    return {"type": "text", "text": words}


def use(name):
    return {"type": "tool_use", "id": f"id-{name}", "name": name, "input": {"n": 1}}


def result(name, content, **more):
    return {"type": "tool_result", "tool_use_id": f"id-{name}", "content": content} | more


TURNS = [
    {"role": "user", "content": "Do both."},
    {"role": "assistant", "content": [{"type": "thinking", "thinking": "PRIVATE"}, use("a"), use("b")]},
    {
        "role": "user",
        "content": [result("b", [text("no")], is_error=True), result("a", "ok"), text("Go on.")],
    },
]
REPLY = {
    "id": "msg_1",
    "type": "message",
    "role": "assistant",
    "model": "claude-x",
    "content": [text("Done.")],
}
CALLS = [("a", {"n": 1}, "ok", False), ("b", {"n": 1}, "no", True)]


@pytest.mark.parametrize(
    "saved",
    [
        {"messages": [*TURNS, REPLY]},
        {"request": {"messages": TURNS}, "response": REPLY},
        {"messages": TURNS, "response": REPLY},
        {"custom_id": "x", "params": {"messages": TURNS}, "result": {"type": "succeeded", "message": REPLY}},
        [*TURNS, REPLY],
    ],
)
def test_blocks_become_calls_and_results(imported, saved):
    (item,) = imported(saved)
    assert item.roles == "user assistant tool tool user assistant"
    assert (item.calls, item.output) == (CALLS, "Done.")
    assert "PRIVATE" not in repr(item.work)


def test_a_request_keeps_its_system_prompt_and_the_users_own_fields(imported):
    (item,) = imported(
        {"id": "mine", "class": "c", "system": [text("Be brief.")], "messages": TURNS, "response": REPLY}
    )
    assert (item.id, item.item_class, item.model, item.task) == ("mine", "c", "claude-x", "Do both.")
    assert (item.messages[0].role, item.messages[0].content) == ("system", "Be brief.")


def test_responses_alone_are_an_item_each(imported):
    assert [(item.id, item.output) for item in imported(REPLY, REPLY | {"id": "msg_2"})] == [
        ("msg_1", "Done."),
        ("msg_2", "Done."),
    ]


def test_a_providers_own_tool_is_paired_within_one_reply(imported):
    failure = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    blocks = [
        use("s") | {"type": "server_tool_use"},
        result("s", failure, type="web_search_tool_result"),
        text("Hm."),
    ]
    (item,) = imported(REPLY | {"content": blocks})
    assert item.roles == "assistant tool assistant"
    assert item.messages[1].is_error


def test_a_tools_data_is_not_taken_for_blocks_and_an_image_is_not_taken_for_text(imported):
    turns = [
        {"role": "user", "content": [text("See:"), {"type": "image", "source": {"data": "AAAA"}}]},
        {"role": "tool", "content": [{"type": "file", "size": 90}]},
    ]
    (item,) = imported({"messages": turns})
    assert [turn.content for turn in item.messages] == ["See:\n[image]", '[{"type": "file", "size": 90}]']


def line(uuid, role, content, reply=None, **more):
    message = {"role": role, "content": content} | ({"id": reply, "model": "claude-x"} if reply else {})
    return {"type": role, "sessionId": "s", "uuid": uuid, "message": message} | more


def test_a_session_joins_split_blocks_and_skips_what_is_no_message(imported):
    asked = line("2", "user", "Do both.")
    (item,) = imported(
        {"type": "summary", "summary": "Earlier", "leafUuid": "0"},
        line("1", "user", "A caveat from the harness.", isMeta=True),
        asked,
        asked,
        line("3", "assistant", [{"type": "thinking", "thinking": "PRIVATE"}], "m1"),
        line("4", "assistant", [use("a")], "m1"),
        line("5", "assistant", [use("b")], "m1"),
        line("6", "user", [result("a", "ok")]),
        line("7", "user", [result("b", "no", is_error=True)]),
        line("8", "assistant", [text("Done.")], "m2"),
    )
    assert item.roles == "system user assistant tool tool assistant"
    assert (item.id, item.task, item.output, item.model, item.calls) == (
        "s",
        "Do both.",
        "Done.",
        "claude-x",
        CALLS,
    )


@pytest.mark.parametrize(
    ("marks", "name"),
    [
        ({"isSidechain": True}, "s/2"),
        ({"isSidechain": True, "agentId": "x"}, "s/x"),
        ({"parent_tool_use_id": "t"}, "s/t"),
    ],
)
def test_a_subagent_is_an_item_of_its_own(imported, marks, name):
    items = imported(
        line("1", "user", "Delegate."),
        line("2", "user", "Search.", **marks),
        line("3", "assistant", "All done.", "m1"),
        line("4", "assistant", "Found.", "m2", parentUuid="2", **marks),
    )
    assert [(item.id, item.task, item.output) for item in items] == [
        ("s", "Delegate.", "All done."),
        (name, "Search.", "Found."),
    ]


def test_the_result_of_a_headless_run(imported):
    (item,) = imported({"type": "result", "subtype": "success", "result": "Done.", "session_id": "s"})
    assert (item.id, item.output) == ("s", "Done.")


def test_a_streamed_block_without_arguments_is_the_call_that_is_listed(imported):
    listed = [{"id": "id-a", "name": "a", "args": {"n": 1}}]
    (item,) = imported(
        TURNS[0], {"role": "assistant", "content": [use("a") | {"input": {}}], "tool_calls": listed}
    )
    assert [call[:2] for call in item.calls] == [("a", {"n": 1})]
