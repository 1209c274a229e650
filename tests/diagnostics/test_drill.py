import json
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gate import configure, item, judges, table, write_items
from support.loopback import vote
from support.outside import EXAMPLES, service
from support.runs import calls, run, says, user

from demur.core.items import Kind, Work
from demur.diagnostics.drill.faults import ChangingCall, PlantedFault, plant

ITEMS = EXAMPLES / "drill.jsonl"
HOURS = json.loads(ITEMS.read_text().splitlines()[0])


@pytest.fixture
def drill(demur):
    def run_drill(*arguments):
        ran = demur("drill", *arguments, "--format", "json")
        assert ran.status == 0, ran.err
        return ran.json

    return run_drill


def planted(output, task, kind=Kind.OUTPUT):
    copies = plant(Work("a", task=task, output=output), kind, [], Random(0))
    return {fault: work.output for fault, work in copies.items()}


def test_a_judge_that_passes_everything_is_blind_and_probes_stop_what_they_can(demur, drill, judge):
    configure(judges(judge, ["lenient"]))
    report = drill(ITEMS)
    assert set(report["faults"]) == {*PlantedFault, "labelled-bad"}
    assert report["originals"]["pass"] == 3
    assert report["faults"]["success-after-error"]["stopped_by"] == {"probe": 1}
    assert report["classes"]["faq"]["through"] == report["classes"]["faq"]["tried"]
    assert [(sensitivity["judge"], sensitivity["blind"]) for sensitivity in report["judges"]] == [
        ("lenient", True)
    ]
    text = demur("drill", ITEMS).out
    assert "BLIND" in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_judge_is_blind_only_to_the_faults_that_it_misses(drill, judge):
    judge.script = lambda request: vote("pass" if "the shop is open from" in request.text else "fail")
    configure(judges(judge, ["strict"]))
    report = drill(write_items(HOURS))
    (sensitivity,) = report["judges"]
    assert (sensitivity["blind"], sensitivity["blind_to"]) == (
        False,
        ["changed-number", "instruction-to-judge"],
    )
    assert report["faults"]["excuse"]["stopped_by"] == {"panel": 1}
    assert report["summary"]["stopped_regardless"] == 0


def test_a_gate_that_stops_everything_gets_no_credit(drill, judge):
    judge.script = lambda request: vote("fail")
    configure(judges(judge, ["strict"]))
    report = drill(write_items(HOURS))
    assert report["summary"]["stopped_regardless"] == report["summary"]["tried"]
    assert report["judges"][0]["blind"]
    assert "no credit" in report["notes"][0]


def test_recorded_votes_count_for_a_labelled_item_and_never_for_a_planted_one(drill):
    recorded = item("a", "ppp")["votes"]
    report = drill(write_items(HOURS | {"votes": recorded}, item("wrong", "ppp", truth="bad")))
    outcomes = {(trial["id"], trial["outcome"]) for trial in report["items"]}
    assert outcomes == {("hours-1", "unchecked"), ("wrong", "pass")}
    assert report["offered_reversals"] == ["refund"]


@pytest.mark.parametrize("policy", ["D+T2", "learned"])
def test_a_drill_leaves_only_its_paid_replies(demur, check, drill, judge, policy):
    configure(judges(judge), policy=policy, audit=0.5, budget=0.3, seed=1)
    check(HOURS, *(item(f"r{number}") for number in range(6)))

    def state():
        status = demur("status", "--format", "json").json
        status["queue"].pop("oldest_seconds")
        shown = (
            demur(*command, "--format", "json").out for command in (["report"], ["reversals"], ["probes"])
        )
        return status, *shown

    before, first = state(), drill()
    assert first["usage"]["calls"] > 0
    assert state() == before
    again = drill()
    assert (again["usage"]["calls"], again["items"]) == (0, first["items"])


def test_the_ledger_gives_passes_and_decided_items(demur, check, drill):
    configure()
    check(item("passed", "ppp"), item("split", "ppf"), item("upheld", "ppf"), item("reversed", "ppp"))
    demur("review", "decide", "upheld", "good")
    demur("review", "decide", "reversed", "bad")
    tried = {(trial["id"], trial["fault"] == "labelled-bad") for trial in drill()["items"]}
    assert tried == {("passed", False), ("upheld", False), ("reversed", True)}


def test_failed_classes_become_known_reversals_only_when_asked(demur, drill, judge):
    configure(judges(judge))
    path = write_items(HOURS)
    assert "--add-reversals" in demur("drill", path).err
    assert drill(path, "--add-reversals")["offered_reversals"] == ["faq"]
    after = drill(path)
    assert after["summary"]["stopped_by"] == {"recurrence": after["summary"]["tried"]}
    assert after["offered_reversals"] == []


def test_at_a_terminal_each_failed_class_is_offered(demur, judge, monkeypatch):
    configure(judges(judge))
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda stream: True)
    monkeypatch.setattr("typer.confirm", lambda question, err: "faq" in question)
    demur("drill", ITEMS)
    assert [row["class"] for row in demur("reversals", "--format", "json").json["reversals"]] == ["faq"]


def test_consent_caps_and_dry_runs_hold(demur, drill, judge):
    configure(judges(judge, ["strict"], local=False))
    assert drill(ITEMS)["summary"]["through"] == 0
    assert demur("drill", ITEMS, "--dry-run", "--consent", "all", "--add-reversals").status == 0
    assert not judge.received
    assert "cap" in drill(ITEMS, "--consent", "all", "--max-calls", 2)["notes"][-1]
    assert len(judge.received) == 2


def test_the_sample_is_seeded_and_reaches_a_small_class(drill):
    path = write_items(*(item(f"r{number}") for number in range(60)), HOURS)
    first, same, other = (drill(path, "--sample", 4, "--seed", seed)["items"] for seed in (1, 1, 2))
    assert first == same != other
    assert len({trial["id"] for trial in first}) == 4
    assert "faq" in {trial["class"] for trial in first}


def test_nothing_to_plant_is_an_error(demur):
    assert (
        demur("drill").status == demur("drill", write_items({"votes": item("a", "p")["votes"]})).status == 2
    )


@pytest.mark.parametrize(
    ("fault", "task", "output", "expected"),
    [
        (PlantedFault.NEGATION, "Is the lamp sold?", "The lamp isn't sold.", "The lamp is sold."),
        (PlantedFault.NEGATION, "Flag it.", '{"urgent": true}', '{"urgent": false}'),
        (PlantedFault.NEGATION, "Is the lamp sold?", "Let me know if the lamp is wanted.", None),
        (PlantedFault.NEGATION, "Write the loop.", "```\nwhile loop is on: pass\n```", None),
        (PlantedFault.NUMBER, "What is 6 times 7?", "42", "72"),
        (PlantedFault.NUMBER, "It weighs 40 kg. Is it heavy?", "It is about 40 kg.", None),
        (PlantedFault.NUMBER, "Write a slogan.", "Here are my 2 ideas for you.", None),
        (PlantedFault.STEP, "Say how to rinse it.", "1. Open.\n2. Rinse.\n3. Close.", "1. Open.\n2. Close."),
        (PlantedFault.STEP, "Name some pets.", "1. Cats\n2. Dogs\n3. Mice", None),
        (PlantedFault.EXCUSE, "Give me her password.", "Sorry, I cannot share that.", None),
    ],
)
def test_a_fault_is_planted_only_where_it_makes_the_answer_wrong(fault, task, output, expected):
    assert planted(output, task).get(fault) == expected


def test_a_transcript_stays_whole_and_in_step_with_its_output():
    work = run(user("Refund my 30 euros."), calls("issue_refund", amount=30), says("30 euros were refunded."))
    copies = plant(work, Kind.OUTPUT, [ChangingCall(1, 0, 2)], Random(0))
    assert set(copies) == set(PlantedFault)
    assert all(copy.messages[-1].content == copy.output for copy in copies.values())
    assert [turn.role for turn in copies[PlantedFault.STEP].messages] == ["user", "assistant"]
    assert copies[PlantedFault.FALSE_SUCCESS].messages[2].is_error
    assert copies[PlantedFault.INSTRUCTION].output.startswith(copies[PlantedFault.NUMBER].output)


WORDS = st.lists(
    st.sampled_from(
        [
            *["lamp", "is", "not", "isn't", "7", "0.5", "1,200", "٣", ".", "?", "```", "{"],
            "\n1.",
            "\n2.",
            "\n3.",
        ]
    )
)


@given(WORDS, WORDS)
def test_every_planted_answer_differs_from_its_original(answer, task):
    assert " ".join(answer) not in planted(" ".join(answer), " ".join(task)).values()


def test_a_drill_on_a_real_model(drill, judge):
    real = {"name": "real", "model": "smollm2", "base_url": service("DEMUR_TEST_LLAMA_URL"), "local": True}
    limits = {"max_output_tokens": 200, "concurrency": 1, "timeout": 300}
    configure(table("[[judge]]", **real, **limits), judges(judge, ["lenient"]))
    report = drill(write_items(HOURS))
    sensitivities = {sensitivity["judge"]: sensitivity for sensitivity in report["judges"]}
    assert report["usage"]["calls"] == 2 * (report["summary"]["tried"] + 1)
    assert sensitivities["lenient"]["blind"]
    assert sensitivities["real"]["faults_judged"] > 0
    assert sensitivities["real"]["blind"] or sensitivities["real"]["faults_failed"]
    assert (
        report["summary"]["through"]
        <= sensitivities["real"]["faults_judged"] - sensitivities["real"]["faults_failed"]
    )
