"""The fixed policies give the figures published with the recorded votes."""

import json

import pytest
from support.outside import public_data

REGISTRY = ",".join([f"DF{n}" for n in range(1, 7)] + [f"DS{n}" for n in range(1, 11)])
FIXED = ("D", "T1", "T2", "D+T2")


def frozen(demur, path, *more):
    return demur("replay", path, "--known", REGISTRY, "--frozen", "--format", "json", *more).json


def caught(report):
    return [round(100 * report["policies"][name]["caught"] / report["misses"], 1) for name in FIXED]


def test_experiment_a(demur, tmp_path):
    lines = public_data("votes/df-a-runs.jsonl").read_text().splitlines()
    with_confidence = [line for line in lines if json.loads(line)["votes"][0]["confidence"] is not None]
    (tmp_path / "a.jsonl").write_text("\n".join(with_confidence))
    report = frozen(demur, "a.jsonl")
    assert (report["misses"], report["unanimous_misses"]) == (94, 92)
    assert caught(report) == [2.1, 100, 97.9, 100]


def test_d_escalates_a_lone_pass_without_a_confidence(demur):
    report = frozen(demur, public_data("votes/df-a-runs.jsonl"))
    assert (report["misses"], report["policies"]["D"]["caught"]) == (96, 4)


@pytest.mark.parametrize(
    ("name", "abstain", "misses", "unanimous", "expected"),
    [
        ("qwen3-0.5b", "ignore", 6, 4, [33.3, 100, 66.7, 100]),
        ("qwen3-0.5b", "split", 6, 2, [66.7, 100, 33.3, 100]),
        ("qwen3-0.5b-rerun", "ignore", 7, 5, [28.6, 100, 71.4, 100]),
        ("qwen3-0.5b-rerun", "split", 7, 3, [57.1, 100, 42.9, 100]),
    ],
)
def test_experiment_b(demur, name, abstain, misses, unanimous, expected):
    report = frozen(demur, public_data(f"votes/df-b-{name}.jsonl"), "--abstain", abstain)
    assert (report["misses"], report["unanimous_misses"], caught(report)) == (misses, unanimous, expected)


@pytest.mark.parametrize("name", ["gemma3-latest", "deepseek-v4-flash"])
def test_the_other_models_of_experiment_b_miss_nothing(demur, name):
    assert frozen(demur, public_data(f"votes/df-b-{name}.jsonl"), "--abstain", "ignore")["misses"] == 0


def test_without_the_registry_recurrence_adds_nothing_in_experiment_b(demur):
    path = public_data("votes/df-b-qwen3-0.5b.jsonl")
    policies = demur("replay", path, "--abstain", "ignore", "--format", "json").json["policies"]
    assert policies["D+T2"]["caught"] == policies["D"]["caught"] == 2


def test_hold_out(demur):
    report = frozen(demur, public_data("votes/df-a-runs.jsonl"), "--hold-out", "DS4")
    assert report["hold_out"] == {
        "class": "DS4",
        "recurrence": {"caught": 0, "of": 31},
        "second_read": {"caught": 1, "of": 31},
        "probes": {"caught": 0, "of": 0},
        "recurrence_elsewhere": {"caught": 61, "of": 61},
    }
    assert report["policies"]["D+T2"]["escaped"] == 31


@pytest.mark.parametrize(
    ("name", "accepted", "misses", "catch", "load"),
    [
        ("llmbar", 891, 330, 57.3, 52.0),
        ("faithbench", 623, 394, 29.4, 24.1),
        ("summeval", 2721, 169, 84.0, 49.6),
        ("judgebench", 356, 102, 59.8, 44.9),
    ],
)
def test_d_on_the_real_sets(demur, name, accepted, misses, catch, load):
    report = demur("replay", public_data(f"votes/{name}.jsonl"), "--policy", "D", "--format", "json").json
    counts = report["policies"]["D"]
    assert (report["accepted"], report["misses"]) == (accepted, misses)
    assert round(100 * counts["caught"] / misses, 1) == catch
    assert round(100 * counts["escalated"] / accepted, 1) == load
