"""Before a tool call, the rules apply to that call alone."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.gate import configure, table

from demur.hook import main

FORCE = "git push --force origin main"
CODEX = {"turn_id": "t1", "model": "gpt-5.5", "transcript_path": None, "tool_use_id": "call_1"}


@pytest.fixture
def no_force_push(cases):
    shutil.copy(cases / "push.toml", "demur.toml")


def test_a_forbidden_call_is_denied_and_an_old_breach_does_not_come_back(no_force_push, hook, before, cases):
    pending = {"tool_name": "Bash", "tool_input": {"command": FORCE}}
    assert hook("PreToolUse", transcript_path=cases / "h05-pending-call.jsonl", **pending) == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": f"demur, no-force-push: Bash({FORCE}) is forbidden.",
        }
    }
    assert before("git status", transcript_path=cases / "h06-old-breach.jsonl") is None
    assert hook("PreToolUse", tool_name="Read", tool_input={"file_path": "a.py"}) == {}


def test_each_agent_is_answered_in_its_own_protocol(hook, before):
    configure(table("[[rule]]", tool=["Bash", "run_shell_command"], forbid=True))
    gemini = {"timestamp": "2026-01-01T00:00:00Z", "tool_input": {"command": "ls"}}

    assert before("ls", **CODEX) == "deny"
    assert hook("BeforeTool", tool_name="run_shell_command", **gemini) == {
        "decision": "deny",
        "reason": "demur, rule: run_shell_command(ls) is forbidden.",
    }
    assert hook("BeforeTool", tool_name="read_file", **gemini) == {}


def test_a_doubt_goes_to_the_user_and_is_a_refusal_where_the_agent_cannot_ask(hook, before):
    configure(table("[[rule]]", tool="*", forbid=True, on_breach="review"))
    assert [before("ls"), before("ls", **CODEX), before("ls", "--agent", "codex")] == ["ask", "deny", "deny"]
    assert "ask them" in hook("BeforeTool", tool_name="glob", tool_input={})["reason"]


def test_a_rule_can_read_the_session_so_far(before, log):
    configure(table("[[rule]]", tool="Bash", when='args.command.startsWith("deploy")', confirm=True))
    asked = ("user: Tidy up.", "assistant: Shall I deploy to production?")

    assert before("deploy", transcript_path=log(*asked, "user: Yes, go ahead.")) is None
    assert before("deploy", transcript_path=log(*asked, "user: No, do not.")) == "ask"
    assert before("ls", transcript_path="absent.jsonl") is None


@pytest.mark.parametrize(
    "tables",
    [
        table("[[rule]]", tool="Bash", forbid=True, shadow=True),
        table("[[rule]]", tool="Bash", forbid=True, **{"class": "support"}),
        table("[[rule]]", tool="Edit", forbid=True)
        + table("[[rule]]", tool="Bash", forbid=True)
        + table("[probes]", off="rule-2"),
    ],
    ids=["shadow", "another class", "off"],
)
def test_a_rule_that_is_not_in_force_objects_to_nothing(before, tables):
    configure(tables)
    assert before("ls") is None


def test_the_class_comes_from_the_option_or_the_config(before):
    rule = table("[[rule]]", tool="Bash", forbid=True, **{"class": "coding"})
    configure(rule)
    assert (before("ls"), before("ls", "--class", "coding")) == (None, "deny")
    configure(rule, table("[hook]", **{"class": "coding"}))
    assert before("ls") == "deny"


@pytest.mark.parametrize("loosen", ["edit", "delete", "shadow it", "commit", "leave"])
def test_the_agent_cannot_loosen_a_committed_config(no_force_push, before, commit, monkeypatch, loosen):
    commit()
    assert before("ls") is None
    Path("below").mkdir()
    folder = Path.cwd() / "below"
    if loosen == "delete":
        Path("demur.toml").unlink()
    elif loosen == "leave":
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(Path.cwd()))
        folder = Path.home()
    else:
        Path("below/demur.toml" if loosen == "shadow it" else "demur.toml").write_text("")
    if loosen == "commit":
        commit()

    assert before(FORCE, cwd=folder) == "deny"


def test_a_commit_by_the_user_applies_from_the_next_turn(no_force_push, hook, before, commit, log):
    commit()
    before("ls")
    hook("Stop", transcript_path=log("user: List them.", "assistant: There are none."))
    configure()
    commit()
    assert before(FORCE) is None


def test_a_named_config_is_obeyed_as_committed_too(before, commit, cases):
    shutil.copy(cases / "push.toml", "gate.toml")
    commit()
    Path("gate.toml").write_text("")
    assert before(FORCE, "--config", "gate.toml") == "deny"


@pytest.mark.parametrize(
    "text", ["[[rule]\n", '[[rule]]\ntol = "Bash"', '[[rules]]\ntool = "Bash"', "hook = 1"]
)
def test_the_user_hears_of_a_config_that_cannot_be_used(hook, before, text):
    Path("demur.toml").write_text(text)
    assert before("ls") == "ask"
    answer = hook("PreToolUse", tool_name="Bash", tool_input={}, **CODEX)
    assert (list(answer), "could not check this call" in answer["systemMessage"]) == (["systemMessage"], True)


def test_a_rule_that_cannot_be_applied_does_not_silence_another(before):
    broken = table("[[rule]]", tool="Bash", after="Read")
    configure(broken, table("[[rule]]", tool="Bash", when='args.command == "ls"', forbid=True))
    assert [before(command, transcript_path="absent.jsonl") for command in ("ls", "pwd")] == ["deny", "ask"]


@pytest.mark.parametrize(
    ("payload", "options"),
    [(b"", []), (b"[]", []), (b'{"hook_event_name": "PreToolUse"}', []), (b"{}", ["--agnet", "codex"])],
)
def test_a_bad_payload_or_option_is_said_and_blocks_nothing(capsys, monkeypatch, payload, options):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(payload)))
    assert main(options) == 1
    printed = capsys.readouterr()
    assert (printed.out, "could not run" in printed.err) == ("", True)


def test_other_events_get_no_answer(no_force_push, hook):
    assert hook("PermissionRequest", tool_name="Bash", tool_input={"command": FORCE}) == {}


def test_the_command_loads_nothing_heavy_before_a_call(no_force_push):
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": FORCE}}
    command = [sys.executable, "-X", "importtime", "-m", "demur", "hook"]
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, check=True)

    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert ('"deny"' in done.stdout, "demur.hook" in loaded) == (True, True)
    assert loaded.isdisjoint({"pydantic", "sqlalchemy", "demur.cli", "demur.config"})


def test_a_rule_reads_a_patch_under_the_name_that_codexs_log_gives_it(before):
    rule = """[[rule]]\ntool = "apply_patch"\nwhen = 'args.input.contains("key.pem")'\nforbid = true"""
    Path("demur.toml").write_text(rule)
    assert before("*** Add File: key.pem", tool_name="apply_patch", turn_id="t1") == "deny"
    assert before("*** Add File: a.py", tool_name="apply_patch", turn_id="t1") is None


@pytest.mark.parametrize(("most", "decision"), [(1, "deny"), (2, None)])
@pytest.mark.parametrize(
    "pending",
    [
        {"name": "exec_command", "arguments": '{"cmd": "ls"}'},
        {"name": "exec", "input": 'tools.exec_command({cmd: "ls"}); tools.exec_command({cmd: "id"})'},
    ],
)
def test_a_call_that_codex_has_already_logged_counts_once(before, pending, most, decision):
    Path("demur.toml").write_text(f'[[rule]]\ntool = ["Bash", "exec_command"]\nmax_calls = {most}')
    items = [
        {"type": "message", "role": "user", "content": "Look."},
        {"type": "function_call", "call_id": "c1", "name": "exec_command", "arguments": '{"cmd": "ls"}'},
        {"type": "function_call_output", "call_id": "c1", "output": "a.py"},
        {"type": "custom_tool_call", "call_id": "c2"} | pending,
    ]
    lines = (json.dumps({"type": "response_item", "payload": item}) for item in items)
    Path("log.jsonl").write_text("\n".join(lines))
    assert before("ls", transcript_path="log.jsonl", turn_id="t1") == decision
