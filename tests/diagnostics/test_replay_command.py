import json
from pathlib import Path

import pytest
from support.gate import configure, item, table, write_items
from support.outside import EXAMPLES

VOTES = EXAMPLES / "votes.jsonl"


def replay(demur, *arguments):
    return demur("replay", *arguments, "--format", "json").json


def test_each_policys_counts_add_up(demur):
    report = replay(demur, VOTES, "--deepen")
    assert list(report["policies"]) == ["D", "T1", "T2", "D+T2", "learned"]
    for name, counts in report["policies"].items():
        assert counts["escalated"] + counts["auto_passed"] == report["accepted"]
        assert counts["caught"] + counts["escaped"] == report["misses"]
        assert counts["caught"] + counts["true_passes_escalated"] == counts["escalated"]
        assert 0 < counts["audited"] < counts["auto_passed"]
        assert counts["escape_bound"] > counts["escaped"] / counts["auto_passed"]
        assert (counts["extra_calls"] > 0) == (name == "learned")


def test_ids_change_nothing_and_the_seed_does(demur):
    records = [json.loads(line) for line in VOTES.read_text().splitlines()]
    renamed = write_items(*(one | {"id": f"{one['truth']}-{place}"} for place, one in enumerate(records)))
    usual = replay(demur, VOTES, "--policy", "learned")
    assert replay(demur, renamed, "--policy", "learned") == usual
    assert replay(demur, VOTES, "--policy", "learned", "--seed", 1) != usual


@pytest.mark.parametrize(
    ("options", "caught"),
    [
        (["--audit", 0], 0),
        (["--audit", 1], 1),
        (["--audit", 1, "--frozen"], 0),
        (["--audit", 1, "--hold-out", "refund"], 0),
        (["--audit", 0, "--known", "billing, refund"], 2),
    ],
)
def test_a_class_is_known_only_once_a_truth_has_been_learnt(demur, options, caught):
    path = write_items(item("one", "ppp", truth="bad"), item("two", "ppp", truth="bad"))
    assert replay(demur, path, "--policy", "d+t2", *options)["policies"]["D+T2"]["caught"] == caught


def test_frozen_audits_nothing_and_has_no_bound(demur):
    counts = replay(demur, VOTES, "--policy", "D", "--frozen")["policies"]["D"]
    assert (counts["audited"], counts["escape_bound"]) == (0, None)


def test_the_panel_is_the_first_votes(demur):
    path = write_items(item("one", "ppfff", truth="bad"))
    assert [replay(demur, path, "--panel", size)["accepted"] for size in (1, 3, 4, 9)] == [1, 1, 0, 0]


def test_it_says_when_max_escape_cannot_yet_hold(demur):
    ran = demur("replay", VOTES, "--policy", "D", "--max-escape", 0.01, "--format", "json")
    assert ran.json["policies"]["D"]["max_escape_holds"] is False
    assert "cannot yet" in ran.err


def test_the_hold_out_tries_spare_votes_and_probes(demur):
    configure(table("[[check]]", not_contains=["TODO"]))
    path = write_items(
        item("probed", "pppp", truth="bad", output="TODO"),
        item("reread", "pppf", truth="bad"),
        item("unseen", "pppp", truth="bad"),
        item("repeat", "pppp", "billing", truth="bad"),
    )
    held = replay(demur, path, "--known", "refund,billing", "--hold-out", "refund")["hold_out"]
    assert [tuple(held[name].values()) for name in ("recurrence", "second_read", "probes")] == [
        (0, 3),
        (1, 3),
        (1, 3),
    ]
    assert held["recurrence_elsewhere"] == {"caught": 1, "of": 1}


def test_without_a_file_it_replays_what_people_decided(demur, check):
    configure()
    check(item("wrong", "ppp"), item("split", "ppf"), item("undecided", "ppp"))
    assert "nobody has decided" in demur("replay").err
    demur("review", "decide", "wrong", "bad")
    demur("review", "decide", "split", "good")
    report = replay(demur, "--hold-out", "refund")
    assert (report["items"], report["unanimous_misses"]) == (2, 1)
    assert report["policies"]["D"]["true_passes_escalated"] == 1
    assert report["hold_out"]["probes"] == {"caught": 0, "of": 1}


def test_the_table_fits_80_columns_and_the_plot_names_each_policy(demur):
    path = write_items(*map(json.loads, VOTES.read_text().splitlines()[:100]), name="$a$.jsonl")
    ran = demur("replay", path, "--plot", "plot.svg")
    assert max(map(len, ran.out.splitlines())) <= 80
    assert all(name in ran.out and name in Path("plot.svg").read_text() for name in ("D+T2", "learned"))
    assert not Path(".demur").exists()


@pytest.mark.parametrize(
    ("fields", "options", "message"),
    [
        ({"truth": None}, [], "runs.jsonl:1: replay needs each item's truth"),
        ({"votes": []}, [], "runs.jsonl:1: replay needs each item's recorded votes"),
        ({}, ["--policy", "T3"], "no policy is called 'T3'"),
        ({}, ["--budget", "20"], "--budget takes D or a share"),
        ({}, ["--audit", "nan"], "--audit takes a share"),
        ({}, ["--max-escape", "low"], "--max-escape takes a share"),
        ({}, ["--hold-out", "refnud"], "no item is of the class 'refnud'"),
        ({}, ["--plot", "plot.txt"], "--plot takes a file"),
        ({}, ["--plot", "absent/plot.png"], "cannot write"),
    ],
)
def test_bad_input_is_named(demur, fields, options, message):
    ran = demur("replay", write_items(item("one", "ppp", truth="bad") | fields), *options)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
