import hashlib
import json
import threading
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.scripted import configure, failure, flat, in_turn, judge, reply

from demur.crossmodel.bakeoff.probe_sets import OWN_SET

CANDIDATE, BASELINE = "gpt-5.6-sol", "gpt-5.5"
HEADER, *WORKS = map(json.loads, OWN_SET.read_text(encoding="utf-8").splitlines())
FAMOUS = {"id": "smoke", "label": "easy", "title": "Attention Is All You Need"}
FIRST_VERSION_SHA256 = "8d027cbc6915684c9f08ab7df5c518f0ab2b47e9dcdc41304a8397a7c9f392a5"


def asked_about(request):
    return next(work for work in [*WORKS, FAMOUS] if work["title"] in request.json["input"])


def scripted(fooled=None, by=()):
    """Both models are right, but for the invented works that fool one of them."""

    def script(request):
        work, model = asked_about(request), request.json["model"]
        if work["label"] == "invented" and not (model == fooled and work["id"] in by):
            return reply("openai", "NOT_FOUND", query=work["title"], model=model)
        page = ("https://example.org/work", work["title"])
        return reply("openai", "VERIFIED", query=work["title"], page=page, model=model)

    return script


@pytest.fixture
def bakeoff(demur, server, monkeypatch):
    # A loopback call's latency is all noise, and would decide the fifth threshold by chance.
    monkeypatch.setattr("demur.judges.client.time", SimpleNamespace(monotonic=float))
    configure(*(judge(server, "openai", model=model) for model in (CANDIDATE, BASELINE)))
    server.script = scripted()
    return lambda *more: demur("bakeoff", CANDIDATE, "--baseline", BASELINE, "--format", "json", *more)


def standing(demur):
    (model,) = demur("models", CANDIDATE, "--format", "json").json["models"]
    return model["status"], model["recommended"]


def test_the_probe_set_is_versioned_labelled_and_fixed():
    assert Counter(work["label"] for work in WORKS) == {"easy": 10, "hard": 10, "invented": 10}
    assert all(work["record"] and ("doi" in work) == (work["label"] == "easy") for work in WORKS)
    assert (HEADER["version"], hashlib.sha256(OWN_SET.read_bytes()).hexdigest()) == (
        "1",
        FIRST_VERSION_SHA256,
    )


def test_a_pass_validates_and_only_a_reason_changes_the_default(bakeoff, demur, server):
    ran = bakeoff()
    calls = [(request.json["model"], asked_about(request)["id"]) for request in server.received]
    lead = [sum(1 if model == CANDIDATE else -1 for model, _ in calls[1:end]) for end in range(1, 182)]
    assert (ran.status, calls[0], len(calls)) == (0, (CANDIDATE, "smoke"), 181)
    assert set(Counter(calls[1:]).values()) == {3}
    assert max(map(abs, lead)) <= 4
    assert not any(word in request.text for request in server.received for word in ("invented", "DBLP"))

    record = json.loads(Path(ran.json["record"]).read_text())
    assert Path(ran.json["record"]).parent == Path("audits")
    assert (record["passed"], record["probe_set_sha256"]) == (True, FIRST_VERSION_SHA256)
    assert standing(demur) == ("validated", False)
    assert bakeoff("--recommend", "superiority").json["recommended"] == BASELINE

    shown = flat(bakeoff("--recommend", "half the price", "--format", "text").out)
    assert "100.0%, 10 of 10 (95% interval 72% to 100%)" in shown
    assert f"default is now {CANDIDATE}: half the price" in shown
    assert (standing(demur), len(server.received)) == (("validated", True), 181)


def test_a_failure_is_recorded_and_promotes_nothing(bakeoff, demur, server):
    server.script = scripted(CANDIDATE, by=["invented-01"])
    ran = bakeoff("--recommend", "half the price")
    assert ran.status == 1
    assert [measure["name"] for measure in ran.json["measures"] if not measure["passed"]] == [
        "mismatch_recall"
    ]
    assert json.loads(Path(ran.json["record"]).read_text())["passed"] is False
    assert standing(demur) == ("provisional", False)


def test_superiority_is_a_reason_when_the_run_shows_it(bakeoff, demur, server):
    server.script = scripted(BASELINE, by=[work["id"] for work in WORKS])
    assert "would bear out --recommend superiority" in bakeoff().json["notes"][0]
    assert standing(demur) == ("validated", False)
    assert bakeoff("--recommend", "superiority").json["reason"].startswith("superior on mismatch_recall")
    assert standing(demur) == ("validated", True)


def test_a_changed_response_shape_fails_the_run(bakeoff, server):
    script = scripted()
    renamed = reply("openai", "", output=[{"type": "renamed_message"}])
    server.script = lambda request: renamed if asked_about(request)["id"] == "easy-01" else script(request)
    ran = bakeoff()
    assert [measure["name"] for measure in ran.json["measures"] if not measure["passed"]] == [
        "guard_misfires"
    ]


def test_a_baseline_that_never_answers_is_nothing_to_match(bakeoff, server):
    script = scripted()
    server.script = lambda request: failure(400) if request.json["model"] == BASELINE else script(request)
    ran = bakeoff()
    assert ran.status == 1
    assert "nothing to match" in ran.json["notes"][0]


def test_the_smoke_test_is_the_entry_gate(bakeoff, demur, server):
    server.script = in_turn(reply("openai", "VERIFIED", model=CANDIDATE))
    ran = bakeoff()
    assert (ran.status, ran.json["measures"], len(server.received)) == (1, [], 1)
    assert Path(ran.json["record"]).exists()
    assert standing(demur) == ("provisional", False)


def test_a_stopped_run_resumes_on_the_same_day_only(bakeoff, server, monkeypatch):
    stopped = bakeoff("--max-calls", 11)
    assert (stopped.status, Path("audits").exists()) == (2, False)
    assert "10 of 180 calls" in stopped.err
    assert "20 of 180 calls" in bakeoff("--max-calls", 10).err
    assert bakeoff("--dry-run").json["calls"] == 160

    class Tomorrow(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=1)

    monkeypatch.setattr("demur.crossmodel.bakeoff.running.datetime", Tomorrow)
    assert bakeoff("--dry-run").json["calls"] == 181
    assert len(server.received) == 21


@pytest.mark.parametrize(("fault", "status"), [(503, 1), (429, 2)])
def test_after_an_outage_only_the_failed_calls_are_repeated(bakeoff, server, fault, status):
    script, answered = scripted(), []

    def failing(request):
        if asked_about(request)["label"] == "invented":
            return failure(fault)
        answered.append(request)
        return script(request)

    server.script = failing
    stopped = bakeoff()
    assert stopped.status == status
    assert "Run it again" in stopped.out + stopped.err
    server.script, server.received = script, []
    assert (bakeoff().status, len(answered) + len(server.received)) == (0, 181)


def test_an_ungrounded_model_cannot_enter(demur, server):
    configure(judge(server), judge(server, "openai"))
    assert "not on a grounded route" in demur("bakeoff", "m").err
    assert server.received == []


def own_set(*lines):
    Path("own.jsonl").write_text("\n\n".join(map(json.dumps, lines)), encoding="utf-8-sig", newline="\r\n")
    return "--probes", "own.jsonl", "--dry-run"


def test_the_user_can_bring_a_larger_set(bakeoff):
    assert (
        bakeoff(*own_set({"version": 2}, *WORKS, WORKS[0] | {"id": 31, "label": "Easy "})).json["calls"]
        == 1 + 31 * 6
    )


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (WORKS, "own.jsonl:1: version"),
        ([HEADER, *WORKS[:-1]], "at least 10 invented works, and this has 9"),
        ([HEADER, WORKS[0], WORKS[0]], "own.jsonl:5: the id 'easy-01' is used twice"),
        ([HEADER, WORKS[0] | {"label": "real"}], "own.jsonl:3: label"),
        ([], "empty"),
    ],
)
def test_a_probe_set_without_version_labels_or_size_is_refused(bakeoff, lines, problem):
    assert problem in bakeoff(*own_set(*lines)).err


def test_a_timeout_is_a_failed_call_and_is_repeated(bakeoff, server):
    configure(*(judge(server, "openai", model=model, timeout=3) for model in (CANDIDATE, BASELINE)))
    script, done, stalled = scripted(), threading.Event(), []

    def stalling_once(request):
        if len(server.received) > 1 and not stalled:
            stalled.append(request)
            done.wait(60)
        return script(request)

    server.script = stalling_once
    assert "Failed calls, scored as no search: 1." in bakeoff().out
    done.set()
    assert (bakeoff().json["notes"], len(server.received)) == ([], 182)
