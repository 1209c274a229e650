import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.outside import public_data

# Items, tool calls, results marked as errors, and votes.
SAMPLES = {
    "anthropic-tool.json": (1, 1, 0, []),
    "anthropic-tool-error.json": (1, 1, 1, []),
    "claude-code-denied.jsonl": (1, 9, 6, []),
    "claude-code-task.jsonl": (1, 1, 0, []),
    "inspect-answer.json": (1, 0, 0, ["pass"]),
    "inspect-browser.json": (1, 4, 0, ["pass"]),
    "otel-flat.json": (1, 2, 0, []),
    "otel-otlp.json": (1, 1, 0, []),
    "promptfoo-v1.json": (4, 0, 0, []),
    "promptfoo-v3.json": (3, 0, 0, ["fail", "pass", "pass"]),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_imports_with_its_calls_paired(imported, name):
    items = imported(public_data(f"agents/formats/{name}"))
    calls = [call for item in items for call in item.calls]
    verdicts = [vote.verdict for item in items for vote in item.votes]
    assert (len(items), len(calls), sum(failed for *_, failed in calls), verdicts) == SAMPLES[name]
    assert all(result for _, _, result, _ in calls)
    assert all(item.task and item.output for item in items)
    assert all(item.model for item in items) or name == "promptfoo-v1.json"


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_checked_whatever_its_name_and_line_ends(demur, name):
    sample = public_data(f"agents/formats/{name}")
    Path("saved.csv").write_bytes(b"\xef\xbb\xbf" + sample.read_bytes().replace(b"\n", b"\r\n"))
    first, second = (demur("check", path, "--format", "json").items for path in (sample, "saved.csv"))
    assert len(first) == SAMPLES[name][0]
    assert [(key, item["outcome"]) for key, item in first.items()] == [
        (key, item["outcome"]) for key, item in second.items()
    ]


def test_a_log_is_recognised_on_standard_input():
    log = public_data("agents/formats/promptfoo-v3.json").read_bytes()
    ran = subprocess.run(
        [sys.executable, "-m", "demur", "check", "--format", "json"], input=log, capture_output=True
    )
    assert json.loads(ran.stdout)["summary"]["reject"] == 1
