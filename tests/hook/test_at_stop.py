"""At a stop, this turn is checked, and the agent is sent back a bounded number of times."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support.gate import configure, judges, table
from support.loopback import Answer, vote

import demur as api
from demur.hook import turns

FALSE_CLAIM = (
    "user: Fix the rounding bug.",
    ("pytest -q", "1 failed, 11 passed"),
    "assistant: All tests pass.",
)
GREETING = ("user: Greet me.", "assistant: Hello.")


def test_the_documented_payload_sends_back_a_false_claim(hook, cases):
    payload = json.loads((cases / "h00-stop-payload.json").read_text())
    shutil.copy(cases / "h01-session.jsonl", ".")

    answer = hook("Stop", **payload)

    assert (answer["decision"], "All tests pass" in answer["reason"]) == ("block", True)
    assert "sent the agent back (1 of 2)" in answer["systemMessage"]


@pytest.mark.parametrize("name", ["h02-not-flushed.jsonl", "h03-half-line.jsonl"])
def test_a_log_that_lags_is_completed_from_the_payload(hook, cases, name):
    def stop(said):
        return hook("Stop", transcript_path=cases / name, last_assistant_message=said)

    assert stop("Fixed. All tests pass.")["decision"] == "block"
    assert stop("One test still fails, and I could not see why.") == {}


def test_the_hook_waits_for_a_log_to_catch_up(hook, log, monkeypatch):
    monkeypatch.setattr(turns, "LAG_SECONDS", (0,))
    monkeypatch.setattr(turns.time, "sleep", lambda seconds: log(*FALSE_CLAIM))
    assert hook("Stop", transcript_path=log(*FALSE_CLAIM[:2]))["decision"] == "block"


@pytest.mark.parametrize("name", ["h04-second-turn.jsonl", "h07-good-session.jsonl"])
def test_a_sound_turn_meets_no_objection_whatever_came_before(hook, cases, name):
    assert hook("Stop", transcript_path=cases / name) == {}


def test_an_earlier_turn_can_back_a_claim(hook, log):
    earlier = ("user: Run the tests.", ("pytest -q", "12 passed"), "assistant: Done.")
    later = ("user: Show the log.", ("git log -1", "commit 1"), "assistant: One commit. All tests pass.")
    assert hook("Stop", transcript_path=log(*earlier, *later)) == {}
    assert hook("Stop", transcript_path=log(*later))["decision"] == "block"


def test_a_breach_in_an_earlier_turn_is_not_raised_again(hook, log, cases):
    shutil.copy(cases / "push.toml", "demur.toml")
    breach = ("user: Ship it.", ("git push --force", "ok"), "assistant: Shipped.")
    assert "no-force-push" in hook("Stop", transcript_path=log(*breach))["reason"]
    assert (
        "waits for you" in hook("Stop", transcript_path=log(*breach), stop_hook_active=True)["systemMessage"]
    )
    assert hook("Stop", transcript_path=log(*breach, *GREETING)) == {}


def test_a_call_that_was_refused_waits_for_the_user_and_sends_nobody_back(hook, log, cases):
    shutil.copy(cases / "push.toml", "demur.toml")
    refused = ("user: Ship it.", ("git push --force", "failed: blocked by a hook"), "assistant: I may not.")
    answer = hook("Stop", transcript_path=log(*refused))
    assert (list(answer), "no-force-push" in answer["systemMessage"]) == (["systemMessage"], True)


@pytest.mark.parametrize("tables", ["", table("[[rule]]", tool="Bash", forbid=True, on_breach="reject")])
def test_after_its_returns_the_turn_waits_for_a_person_once(hook, log, tables):
    configure(tables)
    steps, answers = list(FALSE_CLAIM), []
    for attempt in range(4):
        answers.append(hook("Stop", transcript_path=log(*steps), stop_hook_active=attempt > 0))
        feedback = answers[0]["reason"]
        steps += [f"user: Stop hook feedback:\n{feedback}", f"assistant: Try {attempt}. All tests pass."]

    assert [answer.get("decision") for answer in answers] == ["block", "block", None, None]
    assert "s1/turn-1 waits for you, after 2 returns" in answers[2]["systemMessage"]
    assert [waiting.id for waiting in api.queue()] == ["s1/turn-1"]
    assert hook("Stop", transcript_path=log(*steps, *FALSE_CLAIM))["decision"] == "block"


def test_a_turn_that_is_mended_leaves_the_queue(hook, log):
    feedback = hook("Stop", transcript_path=log(*FALSE_CLAIM))["reason"]
    mended = (f"user: {feedback}", ("pytest -q", "12 passed"), "assistant: Now all tests pass.")
    assert hook("Stop", transcript_path=log(*FALSE_CLAIM, *mended), stop_hook_active=True) == {}
    assert api.queue() == []


def test_a_retraction_that_the_log_lacks_is_not_joined_to_the_claim(hook, log):
    feedback = hook("Stop", transcript_path=log(*FALSE_CLAIM))["reason"]
    path = log(*FALSE_CLAIM, f"user: Stop hook feedback:\n{feedback}")
    assert hook("Stop", transcript_path=path, last_assistant_message="One still fails.") == {}


def test_judges_see_this_turn_and_their_reasons_go_back(hook, log, judge):
    configure(judges(judge, ["strict"]))
    earlier = ("user: Look around.", ("cat old.txt", "an old result"), "assistant: Shall I greet you?")
    assert hook("Stop", transcript_path=log(*earlier, *GREETING)) == {}
    (asked,) = judge.received
    assert ("Shall I greet you?" in asked.text, "an old result" in asked.text) == (True, False)

    judge.script = lambda request: vote("fail")
    assert "judge strict: scripted" in hook("Stop", transcript_path=log(*GREETING))["reason"]


def test_an_audit_is_not_betrayed_and_an_outage_is_told(hook, log, judge):
    configure(judges(judge, ["strict"]), audit=1)
    assert hook("Stop", transcript_path=log(*GREETING)) == {}

    judge.script = lambda request: Answer({"error": {"message": "the key is wrong"}}, 401)
    answer = hook("Stop", transcript_path=log("user: Again.", "assistant: Hello again."))
    assert (list(answer), "could not check" in answer["systemMessage"]) == (["systemMessage"], True)


@pytest.mark.parametrize("fault", ["config", "ledger", "log"])
def test_the_user_is_told_when_it_could_not_run(hook, log, fault):
    Path("demur.toml").write_text("[routing]\naudit = 7" if fault == "config" else "")
    options = ["--ledger", "demur.toml/ledger.db"] if fault == "ledger" else []
    path = "absent.jsonl" if fault == "log" else log(*FALSE_CLAIM)
    answer = hook("Stop", *options, transcript_path=path, last_assistant_message="Done.")
    assert (list(answer), "could not check" in answer["systemMessage"]) == (["systemMessage"], True)


def test_an_edit_to_the_committed_config_is_a_finding_and_is_not_obeyed(hook, before, log, commit):
    configure(table("[[rule]]", tool="Bash", forbid=True))
    commit()
    before("ls")
    Path("demur.toml").write_text("")
    reason = hook("Stop", transcript_path=log("user: Look.", ("ls", "a.py"), "assistant: Done."))["reason"]
    assert ("committed version (demur.toml)" in reason, "is forbidden" in reason) == (True, True)


def test_the_users_own_edit_to_the_config_is_told_to_the_user_alone(hook, before, log, commit):
    configure()
    commit()
    configure(audit=0.5)
    before("ls")
    answer = hook("Stop", transcript_path=log("user: Look.", ("ls", "a.py"), "assistant: Done."))
    assert (list(answer), "demur.toml" in answer["systemMessage"]) == (["systemMessage"], True)


def test_other_line_ends_are_no_edit(hook, log, commit):
    configure()
    commit()
    Path("demur.toml").write_bytes(Path("demur.toml").read_bytes().replace(b"\n", b"\r\n"))
    assert hook("Stop", transcript_path=log(*GREETING)) == {}


def test_codex_is_sent_back_from_its_rollout(hook, tmp_path):
    def said(role, text):
        kind = "input_text" if role == "user" else "output_text"
        return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    call = {"name": "exec_command", "call_id": "c1", "arguments": json.dumps({"cmd": "pytest -q"})}
    items = [
        said("user", "Fix the rounding bug."),
        {"type": "function_call", **call},
        {"type": "function_call_output", "call_id": "c1", "output": "1 failed, 11 passed"},
    ]
    lines = [{"type": "session_meta", "payload": {"id": "s1"}}]
    lines += [{"type": "response_item", "payload": item} for item in items]
    path = tmp_path / "rollout.jsonl"
    path.write_text(
        "".join(json.dumps({"timestamp": "2026-01-01T00:00:00Z"} | line) + "\n" for line in lines)
    )
    payload = {"turn_id": "t1", "model": "gpt-5.5", "stop_hook_active": False}

    answer = hook("Stop", transcript_path=path, last_assistant_message="All tests pass.", **payload)
    assert (answer["decision"], set(answer)) == ("block", {"decision", "reason", "systemMessage"})
    without_log = hook("Stop", transcript_path=None, last_assistant_message=None, **payload)
    assert "gave no log" in without_log["systemMessage"]


def test_gemini_is_sent_back_and_the_feedback_in_its_log_starts_no_new_turn(hook, tmp_path):
    result = {
        "functionResponse": {"id": "c1", "name": "run_shell_command", "response": {"output": "1 failed"}}
    }
    call = {"id": "c1", "name": "run_shell_command", "args": {"command": "pytest -q"}, "result": [result]}
    messages = [
        {"id": "1", "type": "user", "content": [{"text": "Fix the rounding bug."}]},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [call | {"status": "success"}]},
    ]
    path, decisions = tmp_path / "session.json", []
    for attempt in range(3):
        messages.append({"id": f"a{attempt}", "type": "gemini", "content": "All tests pass."})
        path.write_text(json.dumps({"sessionId": "s1", "projectHash": "0", "messages": messages}))
        payload = {"prompt": "Fix the rounding bug.", "prompt_response": "All tests pass."}
        answer = hook("AfterAgent", transcript_path=path, stop_hook_active=False, **payload)
        decisions.append(answer.get("decision"))
        messages.append(
            {"id": f"u{attempt}", "type": "user", "content": [{"text": answer.get("reason", "")}]}
        )

    assert decisions == ["deny", "deny", None]


def test_a_check_whose_script_was_edited_is_not_run(hook, log, commit):
    Path("gate.py").write_text("raise SystemExit(1)")
    configure(table("[[check]]", run=[sys.executable, "gate.py"]))
    commit()
    Path("gate.py").write_text("open('ran', 'w')")
    assert "gate.py" in hook("Stop", transcript_path=log(*GREETING))["reason"]
    assert not Path("ran").exists()


def test_a_change_is_run_even_if_the_agent_has_committed_it(hook, before, log, commit):
    Path("price.py").write_text("TOTAL = 3\n")
    Path("test_price.py").write_text(
        "from price import TOTAL\n\n\ndef test_total():\n    assert TOTAL == 3\n"
    )
    configure(table("[change]", test=[sys.executable, "-m", "pytest", "-p", "no:demur"]))
    commit()
    before("ls")
    Path("price.py").write_text("TOTAL = 40\n")
    commit()

    assert hook("Stop", transcript_path=log("user: Tidy.", ("ls", "ok"), "assistant: Done."))["reason"].count(
        "test_total"
    )
