"""What `demur hook` costs before a tool call, as a multiple of starting Python. It fails above its limits.

python benchmarks/hook.py
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from harness import DEMUR, HERE, print_table, scratch

ROUNDS = 11
FLOOR = [sys.executable, "-c", "import argparse, json, tomllib"]
PLAIN = '[[rule]]\ntool = "WebFetch"\nforbid = true\n'
EXPRESSION = '[[rule]]\ntool = "Bash"\nwhen = \'args.command.matches("git push .*--force")\'\nforbid = true\n'
HISTORY = '[[rule]]\ntool = "Bash"\nafter = "Read"\n'
DESTRUCTIVE = (HERE.parent / "src/demur/hook/destructive.toml").read_text()
CASES = [
    # What is measured, the config, the tool, its command, whether it must object, and the limit.
    ("No rule names the tool", EXPRESSION, "Read", "", False, 4),
    ("A rule forbids the tool", PLAIN, "WebFetch", "", True, 4),
    ("A rule's expression is evaluated", EXPRESSION, "Bash", "git push --force", True, 11),
    ("The four rules against destructive commands", DESTRUCTIVE, "Bash", "cd app && git status", False, 11),
    ("A rule reads a log of 100 calls", HISTORY, "Bash", "make", True, 4),
]


def cpu(command, folder, given=""):
    """Gives the CPU time of a process with its children, and what it printed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, cwd=folder, env=os.environ | {"CLAUDE_PROJECT_DIR": ""}, **pipes)
    process.stdin.write(given)
    process.stdin.close()
    printed = process.stdout.read()
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return used.ru_utime + used.ru_stime, printed


def write_log(path: Path):
    messages = [{"role": "user", "content": "Fix the rounding bug."}]
    for number in range(100):
        call = {"type": "tool_use", "id": str(number), "name": "Grep", "input": {"pattern": f"round{number}"}}
        result = {"type": "tool_result", "tool_use_id": str(number), "content": "price.py: int(x)\n" * 50}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    lines = ({"type": message["role"], "sessionId": "s", "message": message} for message in messages)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


def measured(config, tool, command, objects):
    """The floor and the hook take turns, in a repository where the config is committed."""
    with scratch() as folder:
        (folder / "demur.toml").write_text(config)
        author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
        for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
            subprocess.run(["git", *words], cwd=folder, check=True)
        payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(folder), "tool_name": tool}
        payload |= {"tool_input": {"command": command}, "transcript_path": write_log(folder / "log.jsonl")}
        floors, hooks = [], []
        for _ in range(ROUNDS):
            floors.append(cpu(FLOOR, folder)[0])
            seconds, printed = cpu([DEMUR, "hook"], folder, json.dumps(payload))
            assert '"deny"' in printed if objects else not printed, printed
            hooks.append(seconds)
    return statistics.median(hooks), statistics.median(floors)


rows, over = [], []
for title, *case, limit in CASES:
    hook, floor = measured(*case)
    rows.append((title, f"{hook * 1000:.0f} ms", f"{floor * 1000:.0f} ms", f"{hook / floor:.1f}", limit))
    over += [title] if hook > limit * floor else []
print_table(("Before a call", "CPU", "Floor", "Ratio", "Limit"), rows)
sys.exit(f"Over the limit: {', '.join(over)}" if over else 0)
