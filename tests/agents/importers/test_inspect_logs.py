import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from support.outside import service

from demur.core import limits

SCORERS = [
    {"name": name, "metrics": [{"name": "inspect_ai/accuracy"}]} for name in ("grader", "stars", "exact")
]
HEADER = {"version": 2, "eval": {"task": "sums", "model": "openai/gpt-4o", "scorers": SCORERS}}


def sample(name, **fields):
    turns = [{"role": "user", "content": "Add 2 and 2."}, {"role": "assistant", "content": "4"}]
    return {"id": name, "epoch": 1, "input": "Add 2 and 2.", "target": "TARGET", "messages": turns} | fields


def scored(name, **values):
    return sample(name, scores={scorer: {"value": value} for scorer, value in values.items()})


def archive(members):
    with zipfile.ZipFile("log.bin", "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, json.dumps(content))
    return Path("log.bin")


def test_logs_that_inspect_has_just_written(imported, tmp_path):
    script = Path(__file__).with_name("write_inspect_logs.py")
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([service("DEMUR_TEST_INSPECT_PYTHON"), script], check=True, env=environment)
    for suffix in ("json", "eval"):
        items = imported(next(Path("logs").glob(f"*_parts_*.{suffix}")))
        assert [item.id for item in items] == ["parts/bolts", "parts/nuts", "parts/bolts#2", "parts/nuts#2"]
        bolts, nuts = items[:2]
        assert bolts.calls == [("stock", {"part": "bolts"}, "12 in stock. " * 20, False)]
        assert nuts.calls == [("stock", {"part": "nuts"}, "no such part", True)]
        assert bolts.verdicts == {"includes": "pass", "style": "abstain"}
        assert nuts.verdicts == {"includes": "fail", "style": "abstain"}
        assert (nuts.task, nuts.output, nuts.model) == ("Count the nuts", "There are 12.", "mockllm/model")
        assert "TARGET" not in repr(nuts.work)


@pytest.mark.parametrize(
    ("verdict", "values"),
    [
        ("pass", ["C", True, 1, 1.0, "yes", "1"]),
        ("fail", ["I", "N", False, 0, "no"]),
        ("abstain", ["P", 0.5, float("nan"), None, "B+", [1, 0]]),
    ],
)
def test_only_a_whole_grade_is_a_verdict(imported, verdict, values):
    items = imported(
        HEADER | {"samples": [scored(place, grader=value) for place, value in enumerate(values)]}
    )
    assert [item.verdicts for item in items] == [{"grader": verdict}] * len(values)


def test_the_lowest_mark_of_a_longer_scale_is_no_pass(imported):
    low, _ = imported(HEADER | {"samples": [scored(1, stars=1, exact=1), scored(2, stars=5, exact=0)]})
    assert low.verdicts == {"stars": "abstain", "exact": "pass"}


def test_a_scorer_keeps_its_seats_where_it_gave_no_score(imported):
    samples = [
        scored(1, rubric={"right": "C", "polite": "I"}),
        sample(2, messages=[], error={"message": "x"}),
    ]
    first, broken = imported(HEADER | {"samples": samples})
    assert first.verdicts == {"rubric.right": "pass", "rubric.polite": "fail"}
    assert broken.verdicts == {"rubric.right": "abstain", "rubric.polite": "abstain"}


def test_attachments_are_read_and_reasoning_is_not(imported):
    content = [{"type": "reasoning", "reasoning": "PRIVATE"}, {"type": "text", "text": "attachment://ab12"}]
    given = sample(1, messages=[{"role": "assistant", "content": content}], attachments={"ab12": "Four."})
    (item,) = imported(HEADER | {"samples": [given]})
    assert item.output == "Four."
    assert "PRIVATE" not in repr(item.work)


def test_the_archive_of_a_run_that_was_cut_short(imported):
    members = {f"samples/{name}_epoch_1.json": sample(name) for name in (10, 9)}
    *samples, gap = imported(archive(members | {"_journal/start.json": HEADER}))
    assert [(item.id, item.case) for item in samples] == [("sums/9", "sums/9"), ("sums/10", "sums/10")]
    assert (gap.kind, gap.unread[0].problem) == ("unread", "the evaluation's status is started")


def test_a_number_is_no_verdict_unless_inspect_reports_its_accuracy(imported):
    (item,) = imported(HEADER | {"samples": [scored(1, toxicity=1.0, refused="yes", exact=1, rubric="I")]})
    assert item.verdicts == {"toxicity": "abstain", "refused": "abstain", "exact": "pass", "rubric": "fail"}


@pytest.mark.parametrize(
    ("of_log", "of_sample", "said"),
    [
        ({"status": "cancelled"}, {}, "status is cancelled"),
        ({"status": "error", "error": {"message": "sandbox died"}}, {}, "sandbox died"),
        ({"status": "success", "results": {"total_samples": 1000}}, {}, "1 of 1000 samples"),
        ({}, {"error": {"message": "tool crashed"}}, "tool crashed"),
        ({}, {"limit": {"type": "token", "limit": 9}}, "token limit"),
        ({}, {"invalidation": {"author": "a", "reason": "leaked answer"}}, "leaked answer"),
    ],
)
def test_an_evaluation_that_did_not_finish_does_not_pass(demur, of_log, of_sample, said):
    whole = HEADER | {"samples": [scored(1, a="C", b="C")]}
    Path("whole.json").write_text(json.dumps(whole))
    Path("log.json").write_text(json.dumps(whole | of_log | {"samples": [whole["samples"][0] | of_sample]}))
    ran = demur("check", "log.json", "--format", "json")
    assert (demur("check", "whole.json").status, ran.status, said in ran.out) == (0, 3, True)


def test_a_subagents_calls_are_read_from_the_events_and_a_scorers_are_not(imported):
    def event(name):
        return {"event": "tool", "id": name, "function": name, "arguments": {"n": 1}, "result": "ok"}

    events = [event("inner"), {"event": "span_begin", "type": "scorers"}, event("grading")]
    (item,) = imported(HEADER | {"samples": [sample(1, events=events)]})
    assert (item.calls, item.output) == ([("inner", {"n": 1}, "ok", False)], "4")


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({"notes.json": {}}, "not an Inspect log"),
        ({"header.json": HEADER}, "holds no samples"),
        (
            {"header.json": HEADER, "samples/1_epoch_1.json": {"id": 1}},
            "an Inspect log, but it lacks 'input'",
        ),
        ({"header.json": HEADER, "samples/1_epoch_1.json": "x" * limits.MB}, "more than the limit"),
        ({"header.json": HEADER, "samples/1_epoch_1/skeleton.json": {}}, "stored in chunks"),
    ],
)
def test_an_unusable_archive_is_refused_by_name(demur, monkeypatch, members, problem):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    ran = demur("check", archive(members))
    assert ran.status == 2
    assert ran.err.startswith("demur: log.bin") and problem in ran.err


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:45] + b"????" + data[49:]])
def test_a_damaged_archive_is_refused(demur, damage):
    path = archive({"header.json": HEADER, "samples/1_epoch_1.json": sample(1)})
    path.write_bytes(damage(path.read_bytes()))
    assert "damaged" in demur("check", path).err
