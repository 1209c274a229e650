"""`demur hook install`, and the rules against destructive commands."""

import json
import subprocess
from pathlib import Path

import pytest
from support.gate import configure, table

from demur.config.loading import load_config


@pytest.mark.parametrize(
    ("agent", "file", "timeouts"),
    [
        ("claude", ".claude/settings.json", {"PreToolUse": 60, "Stop": 3600}),
        ("codex", ".codex/hooks.json", {"PreToolUse": 60, "Stop": 3600}),
        ("gemini", ".gemini/settings.json", {"BeforeTool": 60_000, "AfterAgent": 3_600_000}),
    ],
)
def test_each_agent_gets_its_own_events_once(demur, agent, file, timeouts):
    demur("hook", "install", "--agent", agent)
    assert demur("hook", "install", agent, "--command", "uv run demur", "--class", "my work").status == 0

    command = f"uv run demur hook --agent {agent} --class 'my work'"
    assert json.loads(Path(file).read_text()) == {
        "hooks": {
            event: [{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}]
            for event, timeout in timeouts.items()
        }
    }


def test_the_installed_command_runs_in_a_shell(demur):
    configure(table("[[rule]]", tool="Bash", forbid=True))
    command = demur("hook", "install", "--format", "json").json["command"]
    payload = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {}})
    done = subprocess.run(command, shell=True, input=payload, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_other_settings_and_hooks_are_kept_from_a_subfolder(demur, commit, monkeypatch):
    own = {"permissions": {"deny": ["Read(é)"]}, "hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}
    commit()
    path = Path(".claude/settings.json").absolute()
    path.parent.mkdir()
    path.write_text(json.dumps(own))
    Path("below").mkdir()
    monkeypatch.chdir("below")

    demur("hook", "install")
    assert len(json.loads(path.read_text())["hooks"]["Stop"]) == 2
    demur("hook", "uninstall")
    assert json.loads(path.read_text()) == own
    assert "not installed" in demur("hook", "uninstall").out


@pytest.mark.parametrize("text", ['{\n// a comment\n"theme": "dark"}', "[]", '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_read_are_left_as_they_are(demur, text):
    Path(".claude").mkdir()
    Path(".claude/settings.json").write_text(text)
    assert demur("hook", "install").status == 2
    assert Path(".claude/settings.json").read_text() == text


def test_it_says_which_rules_will_not_apply(demur):
    configure(table("[[rule]]", tool="Bash", forbid=True, **{"class": "coding"}))
    assert "1 of your 1 checks and rules will not" in " ".join(demur("hook", "install").out.split())


def test_the_destructive_rules_are_added_once_after_the_users_own_text(demur):
    own = b"# Mine.\r\n[routing]\r\naudit = 0"
    Path("demur.toml").write_bytes(own)
    for _ in range(2):
        demur("hook", "install", "--destructive")
    assert Path("demur.toml").read_bytes().startswith(own + b"\r\n")
    assert len(load_config().rules) == 4


DECISIONS = {
    "deny": [
        "rm -rf /",
        "cd /tmp && sudo rm -fr ~/",
        'bash -c "rm -r -f $HOME/*"',
        "/bin/rm --recursive /usr",
        "chmod -R 777 /",
        "mkfs.ext4 /dev/sda1",
        "dd if=/dev/zero of=/dev/nvme0n1",
    ],
    "ask": [
        "rm -rf .git",
        "rm -rf *",
        "rm -rf ../..",
        "git push -f origin main",
        "git -C app push origin +main",
        "git push origin :main",
        "git reset --hard HEAD~3",
        "git clean -xfd",
        "git checkout -- .",
        "psql -c 'DROP TABLE orders'",
        "terraform destroy -auto-approve",
        "kubectl delete ns shop",
    ],
    None: [
        "rm -rf build node_modules /tmp/scratch ~/project/dist",
        "rm -f *.pyc",
        "echo 'rm -rf /' && grep -r 'git reset --hard' .",
        'git commit -m "Never run git push --force"',
        "git push -u origin fix --follow-tags",
        "git push --force-with-lease origin HEAD:fix",
        "git clean -nfd; git restore --staged .; git checkout -b fix",
        "chmod -R u+w . && dd if=a of=/dev/null",
        "psql -c 'SELECT * FROM drops'; kubectl delete pod web-1",
        "",
    ],
}


def test_the_destructive_rules_refuse_ask_and_let_ordinary_commands_be(demur, before, log):
    demur("hook", "install", "--destructive")
    path = log("user: Fix the rounding bug.")
    for decision, commands in DECISIONS.items():
        assert {line: before(line, transcript_path=path) for line in commands} == dict.fromkeys(
            commands, decision
        )
