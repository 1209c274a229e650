"""A decision is about the work and the evidence that a person saw, wherever those move."""

import json
import sys
from pathlib import Path
from random import Random

import pytest
from support.gate import configure, item, judges, table, votes, write_items
from support.loopback import vote

import demur as api
from demur.plugin import Probe

FAILS_AS_TOLD = "import sys, pathlib; sys.exit(pathlib.Path('fault.txt').read_text() or 0)"


class OnFile(Probe):
    name, criterion = "on-file", "Nothing is on file against the task."

    def __init__(self, on_file=None):
        self.on_file = on_file

    def examine(self, work):
        yield self.suspects(self.on_file[work.task])


@pytest.fixture
def waiting(demur):
    return lambda: demur("review", "list", "--format", "json").json["items"]


def test_a_decision_holds_exactly_when_the_work_and_the_evidence_are_the_same(demur):
    random = Random(7)
    probe = OnFile()
    works = [{"task": f"Task {number}.", "output": f"Answer {number}."} for number in range(30)]
    probe.on_file = {work["task"]: "the first doubt" for work in works}
    truths = {work["task"]: random.choice(["good", "bad"]) for work in works}

    def checked(gate, given, round_number):
        records = [
            work | random.choice([{}, {"id": f"{round_number}-{place}"}, {"id": place}])
            for place, work in enumerate(given)
        ]
        name = random.choice(["a.jsonl", "b.jsonl"])
        Path(name).write_text("".join("\n" * random.randrange(3) + json.dumps(one) + "\n" for one in records))
        return gate.check(name).items

    with api.Gate(config={}, probes=[probe]) as gate:
        for work, result in zip(works, checked(gate, works, 0), strict=True):
            gate.decide(result, truths[work["task"]], author="first")
        for round_number in range(1, 9):
            edits = {work["task"]: random.choice([None, None, "work", "evidence"]) for work in works}
            given = [
                work | ({"output": f"Edit {round_number}."} if edits[work["task"]] == "work" else {})
                for work in random.sample(works, len(works))
            ]
            probe.on_file = {
                task: "another doubt" if edit == "evidence" else "the first doubt"
                for task, edit in edits.items()
            }
            for work, result in zip(given, checked(gate, given, round_number), strict=True):
                held = {"good": "pass", "bad": "reject"}[truths[work["task"]]]
                expected = ("review", False) if edits[work["task"]] else (held, True)
                assert (result.outcome, result.reasons == ("decided",)) == expected


def test_the_ids_of_tool_calls_are_no_part_of_the_work(check, demur):
    def run(call_id):
        call = {"id": call_id, "function": {"name": "look_up", "arguments": "{}"}}
        turns = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id}]
        return item("a", "ppp", messages=[*turns, {"role": "assistant", "content": "Done."}])

    check(run("call_1"))
    demur("review", "decide", "a", "bad")
    assert check(run("call_2")).items["a"]["reasons"] == ["decided"]


def test_items_that_are_only_votes_are_told_apart_by_their_ids(check, demur):
    rows = [{"id": name, "votes": votes("ppf")} for name in "ab"]
    check(*rows)
    demur("review", "decide", "a", "good")
    assert [one["outcome"] for one in check(*rows).json["items"]] == ["pass", "review"]


def test_good_excuses_one_failure_of_a_check_and_not_another(check, demur):
    configure(table("[[check]]", run=[sys.executable, "-c", FAILS_AS_TOLD]))
    Path("fault.txt").write_text("the network is down")
    check(item("a"))
    demur("review", "decide", "a", "good")
    assert check(item("a")).status == 0
    Path("fault.txt").write_text("the total is wrong")
    assert check(item("a")).items["a"]["outcome"] == "reject"


def test_bad_work_whose_findings_have_gone_goes_back_to_a_person(check, demur):
    configure(table("[[check]]", run=[sys.executable, "-c", FAILS_AS_TOLD]))
    Path("fault.txt").write_text("the total is wrong")
    check(item("a"))
    demur("review", "decide", "a", "bad")
    Path("fault.txt").write_text("")
    again = check(item("a")).items["a"]
    assert (again["outcome"], again["reasons"][0]) == ("review", "lapsed")
    demur("review", "decide", "a", "good")
    assert check(item("a")).status == 0


def test_a_dismissed_item_returns_with_a_new_finding(check, demur, waiting):
    check(item("a", "ppf"))
    demur("review", "dismiss", "a")
    check(item("a", "ppf"))
    assert waiting() == []
    with api.Gate(probes=[OnFile({"Say it.": "a doubt"})]) as gate:
        gate.check("runs.jsonl")
    assert [one["id"] for one in waiting()] == ["a"]


def numbered(word):
    return [item(str(number), "ppf", output=f"{word} {number}.") for number in (1, 2, 3)]


def test_other_work_under_the_same_ids_replaces_nothing(demur, waiting, monkeypatch, tmp_path):
    monkeypatch.setenv("DEMUR_LEDGER", str(tmp_path / "ledger.db"))
    demur("check", write_items(*numbered("First")))
    demur("check", write_items(*(one | {"task": "Another task."} for one in numbered("Second"))))
    Path("other").mkdir()
    monkeypatch.chdir("other")
    demur("check", write_items(*numbered("Third")))
    api.check(numbered("Fourth"))
    api.check(numbered("Fifth"))
    assert len(waiting()) == 15


def test_a_new_version_replaces_the_waiting_one(check, demur, waiting):
    check(item("a", "ppf"))
    check(item("a", "ppf", output="Mended."))
    assert len(waiting()) == 1
    assert "runs.jsonl:1: “Mended.”" in " ".join(demur("review", "decide", "a", "good").out.split())


def test_an_id_that_could_mean_two_items_is_asked_about(demur, waiting):
    configure()
    demur("check", write_items(item("1", "ppf", output="This one waits."), name="first.jsonl"))
    demur("check", write_items(item("1", "ppp", output="This one passed."), name="second.jsonl"))

    asked = demur("review", "decide", "1", "good")
    assert (asked.status, len(waiting())) == (2, 1)
    (choice,) = (line for line in asked.err.splitlines() if "first.jsonl:1: “This one waits.”" in line)
    answer = demur("review", "decide", choice.split()[0], "good", "--format", "json").json
    assert (answer["file"], answer["text"], waiting()) == ("first.jsonl", "This one waits.", [])


def test_an_items_own_votes_do_not_replace_the_panel(check, judge):
    configure(judges(judge))
    judge.script = lambda request: vote("fail")
    assert check(item("a", "pp")).items["a"]["outcome"] == "reject"
    judge.script = lambda request: vote()
    assert check(item("b", "pf")).items["b"]["reasons"] == ["objection"]
    configure(judges(judge), trust_recorded_votes=True)
    trusted = check(item("c", "pp"))
    assert (trusted.status, trusted.json["usage"]["calls"]) == (0, 0)


@pytest.mark.parametrize(("confidence", "outcome"), [(0.51, "review"), (0.95, "reject"), (None, "reject")])
def test_a_lone_judge_must_be_as_sure_of_a_fail_as_of_a_pass(check, confidence, outcome):
    assert check(item("a", votes=votes("f", confidence))).items["a"]["outcome"] == outcome


def test_an_output_with_a_source_gets_the_probes_of_a_claim(check):
    answer = item("a", "ppp", output="Sales rose by 41%.", source="Sales rose by 14% in the year.")
    assert check(answer).items["a"]["reasons"] == ["suspected"]
