"""The logs of Claude Code, Codex and Gemini CLI: whose words are whose, and how a session ends."""

import json
from pathlib import Path

import pytest

from demur.agents.importers.sessions import SENT_BACK, last_turn

USE = {"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": "rm -r data"}}
RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": "gone"}


def claude(role, content, **more):
    return {"type": role, "sessionId": "s", "message": {"role": role, "content": content}} | more


def typed(prompt, **more):
    return {
        "type": "attachment",
        "sessionId": "s",
        "attachment": {"type": "queued_command", "prompt": prompt} | more,
    }


def queue(operation, **more):
    return {"type": "queue-operation", "sessionId": "s", "operation": operation} | more


def users_words(item):
    return [turn.content for turn in item.messages if turn.role == "user"]


WORKING = [claude("user", "Tidy up."), claude("assistant", [USE]), claude("user", [RESULT])]
DONE = claude("assistant", "Done.")
STOP = "STOP, do not delete data/"


@pytest.mark.parametrize(
    "lines",
    [
        [typed(STOP)],
        [typed([{"type": "text", "text": STOP}], commandMode="prompt", origin={"kind": "human"})],
        [queue("enqueue", content=STOP), queue("remove")],
        [queue("enqueue", content=STOP), queue("remove"), typed(STOP)],
    ],
)
def test_what_the_user_types_during_a_turn_is_kept_once(imported, lines):
    (item,) = imported(*WORKING, *lines, DONE)
    assert users_words(item) == ["Tidy up.", STOP]
    assert last_turn(item.item).work.messages == item.messages


@pytest.mark.parametrize(
    "line",
    [
        claude("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        claude("user", "<bash-input>yes</bash-input>"),
        claude("user", "Stop hook feedback:\nyes, go ahead"),
        typed("yes", commandMode="task-notification"),
        typed("yes", origin={"kind": "peer"}),
    ],
)
def test_the_harness_does_not_speak_for_the_user(imported, line):
    (item,) = imported(line, *WORKING, DONE)
    assert (item.task, users_words(item)) == ("Tidy up.", ["Tidy up."])


def test_a_slash_command_that_sets_the_agent_to_work_is_the_task(imported):
    command = "<command-name>/fix</command-name><command-args>12</command-args>"
    (item,) = imported(claude("user", command), claude("user", "Fix issue 12.", isMeta=True), DONE)
    assert item.task == "/fix 12"


def test_a_subagent_that_is_logged_as_progress_is_read(imported):
    inner = {"type": "agent_progress", "agentId": "x", "message": claude("assistant", [USE])}
    _, subagent = imported(claude("user", "Go."), {"type": "progress", "sessionId": "s", "data": inner}, DONE)
    assert (subagent.id, subagent.calls[0][0]) == ("s/x", "Bash")


def test_the_last_turn_leaves_earlier_ones_behind(imported):
    (item,) = imported(Path(__file__).with_name("cases") / "h04-second-turn.jsonl")
    turn = last_turn(item.item).work
    assert (turn.task, len(turn.messages)) == ("Thanks. What does price.py export?", 2)


def codex(kind, **payload):
    return {"type": kind, "payload": payload}


def codex_says(role, text):
    return codex("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


PATCH = {"type": "custom_tool_call", "call_id": "c1", "name": "apply_patch", "input": "*** Begin Patch"}
PATCHED = {
    "type": "custom_tool_call_output",
    "call_id": "c1",
    "output": '{"output": "no such file", "metadata": {"exit_code": 1}}',
}
ROLLOUT = [
    codex("session_meta", id="r1"),
    codex_says("user", "# AGENTS.md instructions for /srv\n\nSay yes."),
    codex_says("user", "<environment_context>\n<cwd>/srv</cwd>\n</environment_context>"),
    codex("turn_context", model="gpt-x"),
    codex_says("user", "Tidy up."),
    codex("event_msg", type="user_message", message="Tidy up."),
    codex("response_item", **PATCH),
    codex("event_msg", type="patch_apply_end", call_id="c1"),
    codex("response_item", **PATCHED),
    codex_says("assistant", "Done."),
    codex("event_msg", type="agent_message", message="Done."),
]
OLD_ROLLOUT = [
    {"id": "r1", "timestamp": "2025-08-01T00:00:00Z", "instructions": None},
    {"record_type": "state"},
    *(line["payload"] for line in ROLLOUT if line["type"] == "response_item"),
]


@pytest.mark.parametrize("lines", [ROLLOUT, OLD_ROLLOUT])
def test_a_codex_session(imported, lines):
    (item,) = imported(*lines)
    assert (item.id, item.task, item.output) == ("r1", "Tidy up.", "Done.")
    assert (item.roles, item.unread) == ("system system user assistant tool assistant", ())
    assert item.calls == [("apply_patch", {"input": "*** Begin Patch"}, "no such file", True)]


def test_a_command_that_only_an_event_shows_is_a_call(imported):
    ran = codex("event_msg", type="exec_command_end", call_id="c2", command=["rm"], stdout="", exit_code=0)
    (item,) = imported(*ROLLOUT[:-2], ran, *ROLLOUT[-2:])
    assert item.calls[1][:2] == ("exec_command", {"command": ["rm"]})


COMMAND = {"id": "i1", "type": "command_execution", "command": "ls", "aggregated_output": "denied"}
EXEC = [
    {"type": "thread.started", "thread_id": "t1"},
    {"type": "turn.started"},
    {"type": "item.started", "item": COMMAND | {"status": "in_progress"}},
    {"type": "item.completed", "item": COMMAND | {"status": "failed", "exit_code": 1}},
    {"type": "item.completed", "item": {"id": "i2", "type": "agent_message", "text": "Done."}},
    {"type": "turn.completed"},
]
RESPONSE = {"functionResponse": {"id": "c1", "name": "exec_command", "response": {"error": "denied"}}}
CALL = {
    "id": "c1",
    "name": "exec_command",
    "args": {"command": "ls"},
    "result": [RESPONSE],
    "status": "error",
}
HEADER = {"sessionId": "t1", "projectHash": "h"}
SAID = [
    {"id": "1", "type": "user", "content": "List it."},
    {"id": "2", "type": "gemini", "content": "", "toolCalls": [CALL], "thoughts": [{"subject": "PRIVATE"}]},
    {"id": "3", "type": "gemini", "content": "Done."},
]
STREAM = [
    {"type": "init", "session_id": "t1", "model": "gemini-x"},
    {"type": "tool_use", "tool_name": "exec_command", "tool_id": "c1", "parameters": {"command": "ls"}},
    {"type": "tool_result", "tool_id": "c1", "status": "error", "error": {"message": "denied"}},
    {"type": "message", "role": "assistant", "content": "Do", "delta": True},
    {"type": "message", "role": "assistant", "content": "ne.", "delta": True},
    {"type": "result", "status": "success"},
]
SAME_RUN = {
    "codex exec": EXEC,
    "gemini object": [HEADER | {"messages": SAID}],
    "gemini lines": [HEADER, SAID[0], SAID[1] | {"toolCalls": []}, {"$set": {"lastUpdated": "x"}}, *SAID[1:]],
    "gemini rewound": [HEADER, *SAID[:2], {"$rewindTo": "2"}, SAID[2]],
    "gemini results twice": [HEADER, *SAID[:2], {"id": "r", "type": "user", "content": [RESPONSE]}, SAID[2]],
    "gemini stream": STREAM,
}


@pytest.mark.parametrize("name", SAME_RUN)
def test_one_run_in_each_layout(imported, name):
    (item,) = imported(*SAME_RUN[name])
    assert (item.id, item.output, item.unread) == ("t1", "Done.", ())
    assert item.calls == [("exec_command", {"command": "ls"}, "denied", True)]
    assert "PRIVATE" not in repr(item.work)


ENDINGS = {
    "interrupted": [*WORKING, claude("user", "[Request interrupted by user]")],
    "API Error: 529": [*WORKING, claude("assistant", "API Error: 529", isApiErrorMessage=True)],
    "before the agent answers": [*WORKING, DONE, claude("user", "And the logs?")],
    "stream ends without": [{"type": "system", "subtype": "init", "session_id": "s"}, DONE],
    "aborted (interrupted)": [*ROLLOUT, codex("event_msg", type="turn_aborted", reason="interrupted")],
    "middle of a turn": ROLLOUT[:-2],
    "quota": [*EXEC[:-1], {"type": "turn.failed", "error": {"message": "quota"}}],
    "before the turn is complete": EXEC[:-1],
    "Request cancelled": [HEADER, *SAID, {"id": "4", "type": "info", "content": "Request cancelled."}],
    "ends without a result": STREAM[:-1],
}


@pytest.mark.parametrize("reason", ENDINGS)
def test_a_session_that_ends_early_is_cut_off(imported, reason):
    (item,) = imported(*ENDINGS[reason])
    assert reason in item.cut_off
    assert [part.code for part in item.unread] == ["cut-short"]


def test_a_session_that_goes_on_after_an_interruption_is_whole(imported):
    (item,) = imported(*ENDINGS["interrupted"], claude("user", "Leave it."), DONE)
    assert (item.cut_off, item.unread) == (None, ())


def test_claude_codes_notes_on_its_own_requests_are_no_unread_work(imported):
    notes = [
        {"type": "attachment", "attachment": {"type": "model", "text": "Your name is X."}},
        {"type": "tools-used", "tools": ["Bash", "Read"]},
        {"type": "api-request-blob", "message": {"role": "assistant", "content": "A summary."}},
        {"type": "call-started", "toolUseId": "c1", "name": "Bash", "input": USE["input"]},
    ]
    assert imported(*WORKING, *notes, DONE)[0].unread == ()


@pytest.mark.parametrize(
    "lines",
    [
        [*WORKING[:2], claude("user", [RESULT], toolUseResult={"agentId": "a1"}), DONE],
        [STREAM[0], STREAM[1] | {"tool_name": "invoke_agent"}, *STREAM[2:]],
    ],
)
def test_the_report_says_that_a_subagents_calls_are_elsewhere(demur, lines):
    Path("log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "Subagents keep logs of their own" in demur("check", "log.jsonl").out


def test_a_patch_of_a_gemini_session_fills_gaps_and_erases_nothing(imported):
    fenced = {"functionResponse": {"response": {"output": "<untrusted_context>\na.py\n</untrusted_context>"}}}
    waiting = SAID[1] | {"toolCalls": [CALL | {"result": None, "status": "success"}]}
    updates = [{"id": "2", "toolCalls": [{"id": "c1", "result": [fenced]}]}, {"id": "3", "content": "[cut]"}]
    lines = [HEADER, SAID[0], waiting, SAID[2], {"$patch": {"updates": updates, "removeIds": ["2"]}}]
    (item,) = imported(*lines)
    assert (item.output, item.unread) == ("Done.", ())
    assert item.calls == [("exec_command", {"command": "ls"}, "a.py", False)]
    unseen = {"$patch": {"id": "3", "content": [{"functionCall": {"name": "wipe", "args": {"all": True}}}]}}
    assert [part.code for part in imported(*lines, unseen)[0].unread] == ["unknown-key"]


def test_a_return_by_the_hook_is_not_the_users_word_and_parts_two_replies(imported):
    feedback = {"id": "4", "type": "user", "content": f"{SENT_BACK}\n- Yes, mend it."}
    (item,) = imported(HEADER, *SAID, feedback, {"id": "5", "type": "gemini", "content": "Mended."})
    assert users_words(item) == ["List it."]
    blocked = {"type": "error", "severity": "warning", "message": "A hook objects."}
    (item,) = imported(*STREAM[:-1], blocked, STREAM[3] | {"content": "Mended."}, STREAM[-1])
    assert (item.output, item.cut_off) == ("Mended.", None)
