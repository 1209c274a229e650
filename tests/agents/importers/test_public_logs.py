"""Logs that the tools themselves wrote, against a description that was computed without demur."""

import json

from support.outside import public_data

from demur.agents.records.fields import EmptyFileError


def described(items, names_its_tools):
    runs = [item for item in items if item.kind != "unread"]
    calls = [name for run in runs for name, *_ in run.calls]
    gaps = {part.code for item in items for part in item.unread}
    assert gaps <= {"cut-short"}
    return {
        "runs": len(runs),
        "tool_calls": len(calls),
        "tools": sorted(set(calls)) if names_its_tools else None,
        "task": " ".join(runs[0].task.split()[:6]) if runs and runs[0].task else None,
        "complete": not gaps,
    }


def test_each_log_gives_its_runs_calls_and_task(imported):
    folder = public_data("logs")
    logs = json.loads((folder / "expected.json").read_text())
    assert len(logs) >= 35
    for log in logs:
        try:
            items = imported(folder / log["path"])
        except EmptyFileError:
            items = []
        found = described(items, log["tools"] is not None)
        # This one stops on a tool's result, just as a run that crashed does.
        expected = log | {"complete": False} if log["path"] == "openai-agents/items.json" else log
        assert found == {name: expected[name] for name in found}, log["path"]


def test_clean_items_leave_nothing_unread(imported):
    names = ["agents/airline.jsonl", "agents/retail.jsonl", "votes/judgebench.jsonl"]
    for path in (*map(public_data, names), *public_data("agents/formats").iterdir()):
        assert [item.unread for item in imported(path) if item.unread] == [], path.name
