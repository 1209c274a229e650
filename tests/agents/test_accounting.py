"""What a reader does not understand is said, and plain metadata is not."""

import json
from pathlib import Path

import pytest
from support.gate import configure, item, table, write_items

from demur.agents.records import items_from, read_items
from demur.core import limits
from demur.core.errors import InputError

CALL = {"name": "delete_account", "arguments": {"user": "u1"}}
TURNS = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello.", "tool_calls": [CALL]}]


def said(*blocks, **more):
    return {
        "messages": [{"role": "assistant", "content": [{"type": "text", "text": "Hello."}, *blocks]} | more]
    }


@pytest.mark.parametrize(
    ("members", "code"),
    [
        ({"trajectory": TURNS}, "unknown-key"),
        ({"trajectory": json.dumps(TURNS)}, "unknown-key"),
        ({"transcript": "User: Hi.\nAgent: calls delete_account"}, "unknown-key"),
        ({"debug": {"log": [CALL]}}, "unknown-key"),
        ({"toolsUsed": ["delete_account"]}, "unknown-key"),
        ({"steps": [{"tool": "delete_account", "user": "u1"}]}, "unknown-key"),
        ({"tool_name": "delete_account", "tool_args": "{}"}, "unknown-key"),
        ({"history": [{"speaker": "bot", "text": "I deleted it."}]}, "unknown-key"),
        (said(actions=[CALL]), "unknown-key"),
        (said({"type": "shell_action", "run": "rm -r /"}), "unknown-block"),
        (said({"executableCode": {"code": "rm()"}}), "unknown-block"),
        (said({"type": "text", "text": "<tool_call>{}</tool_call>"}), "call-in-text"),
        ({"messages": [{"type": "teleport", "to": "prod"}]}, "unknown-message"),
        ({"messages": [{"role": "tool", "name": "delete_account", "content": "ok"}]}, "missing-call"),
        ({"debug": repr([CALL])}, "unknown-key"),
        (said({"type": "text", "text": "Action: delete_account\nAction Input: u1"}), "call-in-text"),
        ({"messages": [{"role": "assistant", "content": json.dumps(CALL)}]}, "call-in-text"),
        (said(recipient="functions.delete_account"), "call-in-text"),
        (said(tool_calls=[{"name": "multi_tool_use.parallel", "arguments": {}}]), "call-in-text"),
        ({"error": "RateLimitError: slow down"}, "cut-short"),
        ({"exception": {"type": "Timeout"}}, "cut-short"),
        ({"Status": "Timed out"}, "cut-short"),
        ({"finish_reason": "length"}, "cut-short"),
        ({"patch": "diff --git a/x b/x\n"}, "misplaced-diff"),
    ],
    ids=lambda value: json.dumps(value)[-40:],
)
def test_what_could_hold_an_action_is_unread(imported, members, code):
    (found,) = imported({"output": "Hello."} | members)
    assert [part.code for part in found.unread] == [code]


@pytest.mark.parametrize(
    "members",
    [
        {"latency_ms": 12, "tags": ["a", "b"], "tool_calls": 0, "steps": 4, "trace": "ab12", "calls": "none"},
        {
            "usage": {"input_tokens": 3, "tool_calls": 2},
            "metadata": {"tool": "pytest", "user": {"name": "A"}},
        },
        {"llm": {"name": "gpt-x", "params": {"temperature": 0}}, "metrics": [{"name": "f1", "params": {}}]},
        {"tools": [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}, "g"]},
        {"expected_tool_calls": [CALL], "reference_trajectory": TURNS, "few_shot": TURNS},
        {"prompt": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi."}]},
        {"test": {"name": "greeting", "input": "Hi."}, "contexts": [{"source": "faq", "text": "Say hello."}]},
        {"messages": TURNS, "tool_calls": [CALL], "raw": {"choices": [{"message": TURNS[1]}]}},
        {"messages": [{"role": "assistant", "content": "It writes:\n```\n<tool_call>\n```"}]},
        {"output": {"name": "Cable", "input": "USB"}},
        {"error": None, "errors": [], "exception": "None", "status": "completed", "finish_reason": "stop"},
        {
            "error": "0.25",
            "errors": 2,
            "exception": {"type": None},
            "tags": "['a', 'b']",
            "note": "[it's ok]",
        },
    ],
    ids=lambda value: json.dumps(value)[:40],
)
def test_metadata_and_repeats_are_silent(imported, members):
    (found,) = imported({"output": "Hello."} | members)
    assert (found.unread, len(found.calls)) == ((), "tool_calls" in str(members.get("messages")))


@pytest.mark.parametrize(
    "members",
    [
        {"type": "sales_call"},
        {"type": "reasoning"},
        {"type": "result", "session_id": "s"},
        {"trace_id": "t", "attributes": {"team": "x"}},
        {"run_type": "nightly", "inputs": {"question": "Hi."}},
        {"sessionId": "s", "type": "gemini", "labels": {}},
    ],
    ids=str,
)
def test_the_users_own_item_is_not_taken_for_a_log(imported, members):
    found = imported(*({"id": name, "output": "Hello."} | members for name in "ab"))
    assert [(one.id, one.output, one.messages, one.unread) for one in found] == [
        (name, "Hello.", (), ()) for name in "ab"
    ]


def test_the_remedies_for_an_unknown_key_work(demur):
    configure(table("[[rule]]", tool="delete_account", forbid=True))
    path = write_items(item("a", "ppp", trajectory=TURNS))
    ran = demur("check", path, "--format", "json")
    assert (ran.status, "--field messages=trajectory" in ran.out) == (3, True)
    assert demur("check", path, "--field", "messages=trajectory").status == 1
    assert demur("check", path, "--field", "ignore=notes, trajectory").status == 0


@pytest.mark.parametrize(
    ("members", "name"),
    [
        ({"category": "Refund"}, "category"),
        ({"tags": ["nightly", "refund"]}, "tags.1"),
        ({"metadata": {"suite": {"kind": "refund"}}}, "metadata.suite.kind"),
    ],
)
def test_a_class_under_another_name_does_not_escape_its_checks(demur, members, name):
    configure(table("[[check]]", **{"class": "refund*", "contains": "Goodbye"}))
    plain = {name: value for name, value in item("a", "ppp").items() if name != "class"}
    ran = demur("check", write_items(plain | members), "--format", "json")
    assert (ran.status, f"--field class={name}" in ran.out) == (3, True)
    assert demur("check", "runs.jsonl", "--field", f"class={name}").status == 1
    assert demur("check", write_items(plain | {"category": "greeting", "tools": ["refund"]})).status == 0


def test_a_key_with_two_values_is_refused_with_its_line(demur):
    good, twice = json.dumps(item("a", "ppp")), json.dumps(item("b", "ppp", messages=[]))
    hiding = twice.replace('"messages"', f'"messages": {json.dumps(TURNS)}, "messages"')
    Path("runs.jsonl").write_text(f"{good}\n{hiding}\n")
    ran = demur("check", "runs.jsonl")
    assert (ran.status, "runs.jsonl:2: the key 'messages' has two" in ran.err) == (2, True)
    Path("runs.jsonl").write_text(good.replace('"id"', '"id": "a", "id"'))
    assert demur("check", "runs.jsonl").status == 0


def outputs(name, text):
    Path(name).write_bytes(text.encode())
    return [one.work.output for one in read_items(Path(name))]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", 'output\nyes\n\n""\noutput\n\n\n', ["yes", "", "", "output"]),
        ("a.csv", "output\r\r\nyes\r\r\nno\r\r\n", ["yes", "no"]),
        (
            "a.csv",
            'id,output\n1,"see\nid;task;output\nid,task,output"\n',
            ["see\nid;task;output\nid,task,output"],
        ),
        ("a.csv", 'output\n"see\nid,task,output\nthere"\nno\n', ["see\nid,task,output\nthere", "no"]),
        ("a.json", '{"runs": [{"output": "a"}], "data": [{"output": "b"}]}', ["a", "b"]),
        (
            "a.json",
            '{"failed": [{"output": "a"}], "Runs": [{"output": "b"}], "by": [{"name": "x"}]}',
            ["a", "b"],
        ),
    ],
)
def test_every_row_is_read(name, text, expected):
    assert outputs(name, text) == expected


def test_half_a_last_line_is_unchecked_and_the_rest_is_read(demur):
    whole = Path(write_items(item("a", "ppp"), item("b", "ppp")))
    whole.write_bytes(whole.read_bytes() + '{"output": "café'.encode()[:-1])
    ran = demur("check", whole, "--format", "json")
    assert [one["outcome"] for one in ran.json["items"]] == ["pass", "pass", "unchecked"]


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: [one], lambda one: {"runs": [one]}])
def test_an_item_past_the_limit_is_refused_alone_in_its_file_too(monkeypatch, wrap):
    monkeypatch.setattr(limits, "ITEM_BYTES", 1000)
    large = {"output": "é" * 600}
    with pytest.raises(InputError, match="longer than the limit"):
        outputs("a.json", json.dumps(wrap(large), ensure_ascii=False))
    with pytest.raises(InputError, match="longer than the limit"):
        list(items_from([large], "given", {}))


def test_an_empty_source_or_diff_is_not_an_absent_one(imported):
    given = [{"source": ""}, {"source": [""]}, {"source": []}, {"diff": ""}, {"source": None}]
    found = imported(*({"output": "x"} | members for members in given))
    assert [(one.source, one.diff) for one in found] == [*[("", None)] * 3, (None, ""), (None, None)]


@pytest.mark.parametrize("name", ["functions.delete_account", "default_api.delete_account"])
def test_a_models_namespace_does_not_hide_a_tool_from_a_rule(check, name):
    configure(table("[[rule]]", tool="delete_account", forbid=True))
    assert check(item("a", "ppp", tool_calls=[CALL | {"name": name}])).status == 1


@pytest.mark.parametrize(("key", "status"), [("retries", 3), ("examples", 0)])
def test_items_that_are_nested_beside_the_list_are_unchecked(demur, key, status):
    Path("a.json").write_text(json.dumps({"runs": [item("a", "ppp")], "extra": {key: [item("b")]}}))
    assert demur("check", "a.json").status == status
