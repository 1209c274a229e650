"""The calls that Codex makes from a script, and the one form that its commands take."""

import json
from pathlib import Path

import pytest


def line(kind, **payload):
    return {"type": kind, "payload": payload}


def script(text, call_id="s1"):
    return line("response_item", type="custom_tool_call", name="exec", call_id=call_id, input=text)


def returned(text="Script completed", call_id="s1"):
    return line("response_item", type="custom_tool_call_output", call_id=call_id, output=text)


def logged(kind, **fields):
    return line("event_msg", type="item_completed", item={"type": kind, "id": "e1"} | fields)


def ran(command, status=0, **more):
    words = ["/bin/bash", "-lc", command]
    return logged("CommandExecution", command=words, aggregated_output="out", exit_code=status, **more)


ASKED = line("response_item", type="message", role="user", content="Tidy up.")
DONE = line("response_item", type="message", role="assistant", content="Done.")
LIST = 'await tools.exec_command({cmd: "ls"})'


def inner_calls(imported, *lines):
    (item,) = imported(ASKED, *lines, DONE)
    assert item.unread == ()
    return [call for call in item.calls if call[0] != "exec"]


@pytest.mark.parametrize("text", [LIST, "for (const cmd of all) await tools.exec_command({cmd})"])
def test_a_logged_command_is_one_call(imported, text):
    calls = inner_calls(imported, script(text), ran("ls", 2), returned())
    assert calls == [("exec_command", {"command": "ls"}, "out", True)]


def test_patches_and_mcp_tools_are_calls(imported):
    text = "await tools.apply_patch(patch); await tools.mcp__my_shop__find({n: 1})"
    patched = logged("FileChange", changes={"a.py": {"type": "add", "content": "x\n"}}, stdout="ok")
    answer = {"content": [{"type": "text", "text": "no"}]}
    found = logged("McpToolCall", id="e2", server="my-shop", tool="find", arguments={"n": 1}, result=answer)
    found["payload"]["item"]["status"] = "failed"
    assert inner_calls(imported, script(text), patched, found, returned()) == [
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"}, "ok", False),
        ("mcp__my-shop__find", {"n": 1}, "no", True),
    ]


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (
            r"""tools.exec_command({"cmd": "echo \")\"\nls"})""",
            [("exec_command", {"command": 'echo ")"\nls'})],
        ),
        ("tools['exec_command']({tty: f(1), cmd: `ls`})", [("exec_command", {"command": "ls"})]),
        ("tools.exec_command({cmd: `rm ${x}`})", [("exec_command", {"input": "{cmd: `rm ${x}`}"})]),
        ('tools.view_image({"path": "a.png"})', [("view_image", {"path": "a.png"})]),
        (f"text('{LIST}') // {LIST}", []),
    ],
)
def test_a_call_that_only_the_script_shows_has_no_result(imported, text, calls):
    assert inner_calls(imported, script(text), returned()) == [(*call, None, None) for call in calls]


def test_a_refused_command_is_a_call_that_failed(imported):
    calls = inner_calls(imported, script(LIST), returned("Script failed: refused"))
    assert calls == [("exec_command", {"command": "ls"}, "Script failed: refused", True)]


def test_a_slow_command_stands_where_it_began_and_reopens_no_turn(imported):
    second = script('tools.exec_command({cmd: "pwd"})', "s2")
    lines = [ASKED, script(LIST), returned(), second, ran("pwd", id="e2"), returned(call_id="s2")]
    (item,) = imported(*lines, DONE, ran("ls"))
    assert [call[1].get("command") for call in item.calls] == [None, "ls", None, "pwd"]
    assert item.cut_off is None
    (item,) = imported(*lines, line("event_msg", type="turn_aborted"), ran("ls"))
    assert "aborted" in item.cut_off


def test_a_direct_call_and_a_streamed_one_have_the_command_that_a_hook_gets(imported):
    arguments = json.dumps({"cmd": "rm 'a b'"})
    direct = line(
        "response_item", type="function_call", name="exec_command", call_id="e1", arguments=arguments
    )
    ((_, given, *_),) = inner_calls(imported, direct, ran("rm 'a b'"))
    assert given == {"command": "rm 'a b'", "cmd": "rm 'a b'"}
    streamed = {"id": "1", "type": "command_execution", "command": "/bin/zsh -lc \"rm 'a b'\""}
    asked = {"id": "2", "type": "mcp_tool_call", "server": "shop", "tool": "find"}
    (item,) = imported(*({"type": "item.completed", "item": each} for each in (streamed, asked)))
    assert [call[:2] for call in item.calls] == [
        ("exec_command", {"command": "rm 'a b'"}),
        ("mcp__shop__find", {}),
    ]


def test_a_direct_call_that_a_hook_refused_has_failed(imported):
    direct = line("response_item", type="function_call", name="exec_command", call_id="s1", arguments="{}")
    ((*_, failed),) = inner_calls(imported, direct, returned("Command blocked by PreToolUse hook: no"))
    assert failed


def test_a_streamed_patch_is_an_edit_that_outdates_a_test_run(demur):
    tested = {"type": "command_execution", "command": "pytest", "aggregated_output": "1 passed"}
    patched = {"type": "file_change", "changes": [{"path": "src/app.py", "kind": "update"}]}
    items = [tested, patched, {"type": "agent_message", "text": "All tests pass."}]
    events = [*({"type": "item.completed", "item": item} for item in items), {"type": "turn.completed"}]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, events)))
    (item,) = demur("check", "log.jsonl", "--format", "json").items.values()
    assert [finding["code"] for finding in item["findings"]] == ["edited-since"]


def test_a_subagents_sealed_task_is_no_unread_work(imported):
    sealed = line(
        "response_item",
        type="agent_message",
        content=[{"type": "encrypted_content", "encrypted_content": "x"}],
    )
    assert inner_calls(imported, sealed) == []
