import io
import json
import subprocess
from pathlib import Path

import pytest

from demur.hook import main, turns

CASES = Path(__file__).parent / "cases"


@pytest.fixture(autouse=True)
def scratch_home(own_folder, tmp_path, monkeypatch):
    """The project lies in a home of its own, so that no test can reach the developer's settings."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(turns, "LAG_SECONDS", ())


@pytest.fixture
def cases():
    return CASES


@pytest.fixture
def hook(capsys, monkeypatch):
    """Sends a payload as Claude Code's reference shows it, and gives the answer. No answer is `{}`."""

    def send(event, *options, **fields):
        usual = {"session_id": "s1", "cwd": str(Path.cwd()), "permission_mode": "default"}
        payload = json.dumps(usual | {"hook_event_name": event} | fields, default=str)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(payload.encode())))
        capsys.readouterr()
        assert main(options) == 0
        printed = capsys.readouterr().out
        assert '"allow"' not in printed
        return json.loads(printed or "{}")

    return send


@pytest.fixture
def before(hook):
    """Gives Claude Code's decision on a shell command: "deny", "ask" or None."""

    def decide(command, *options, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_01"}
        answer = hook("PreToolUse", *options, **call | fields)
        return answer.get("hookSpecificOutput", {}).get("permissionDecision")

    return decide


@pytest.fixture
def commit():
    def everything():
        author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Work", "--allow-empty"]):
            subprocess.run(["git", *words], check=True)

    return everything


@pytest.fixture
def log(tmp_path):
    """Writes a session of Claude Code. A step is "ROLE: text", or a command with its result."""

    def write(*steps):
        messages = []
        for place, step in enumerate(steps):
            if isinstance(step, str):
                role, _, text = step.partition(": ")
                messages.append({"role": role, "content": text})
                continue
            command, result = step
            call = {"type": "tool_use", "id": f"c{place}", "name": "Bash", "input": {"command": command}}
            failed = "failed" in result
            answer = {
                "type": "tool_result",
                "tool_use_id": f"c{place}",
                "content": result,
                "is_error": failed,
            }
            messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [answer]}]
        lines = (
            {"type": message["role"], "sessionId": "s1", "uuid": f"u{place}", "message": message}
            for place, message in enumerate(messages)
        )
        (path := tmp_path / "session.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    return write
