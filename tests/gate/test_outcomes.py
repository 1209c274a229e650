"""From evidence to outcome and exit status, through the command line."""

import re
import sys
from pathlib import Path

import pytest
from support.gate import configure, item, judges, table, votes, write_items

from demur.config.loading import load_config


def command(status, **settings):
    return table("[[check]]", run=[sys.executable, "-c", f"raise SystemExit({status})"], **settings)


@pytest.mark.parametrize(
    ("pattern", "outcome", "status"),
    [
        ("ppp", "pass", 0),
        ("fff", "reject", 1),
        ("ppf", "review", 3),
        ("pff", "review", 3),
        ("ppa", "review", 3),
        ("ffa", "review", 3),
        ("aaa", "unchecked", 3),
        ("", "unchecked", 3),
    ],
)
def test_votes_give_the_outcome_and_the_exit_status(check, pattern, outcome, status):
    ran = check(item("a", pattern))
    assert (ran.items["a"]["outcome"], ran.status) == (outcome, status)
    assert check(item("a", pattern), options=["--exit-zero"]).status == 0


@pytest.mark.parametrize(
    ("policy", "reasons"),
    [
        ("D", [["panel_passed"], ["D"], ["D"]]),
        ("T1", [["T1"], ["D", "T1"], ["T1"]]),
        ("T2", [["T2"], ["D"], ["panel_passed"]]),
        ("d+t2", [["T2"], ["D"], ["D"]]),
    ],
)
def test_each_policy_in_a_known_reversal(check, policy, reasons):
    configure(policy=policy, known_reversals=["refund"])
    ran = check(item("agreed", "ppp"), item("split", "ppf"), item("unsure", votes=votes("p", 0.6)))
    assert [one["reasons"] for one in ran.json["items"]] == reasons


def test_it_says_so_when_the_policy_sends_most_passes_to_review(demur):
    path = write_items(*(item(f"r{number}", "ppp") for number in range(5)))
    configure()
    assert "most passes" not in demur("check", path).out
    configure(known_reversals=["refund"])
    assert "sent most passes to review: 5 of 5" in demur("check", path).out


def test_a_refuted_item_is_rejected_and_no_judge_is_paid(check, judge):
    configure(judges(judge), command(1))
    assert (check(item("a")).items["a"]["reasons"], judge.received) == (["refuted"], [])


@pytest.mark.parametrize(
    ("upstream", "independence", "outcome"),
    [([], "structural", "pass"), (["crm"], "causal", "pass"), (["crm", "Export"], "shared", "unchecked")],
)
def test_a_confirmation_passes_alone_unless_it_shares_a_source(check, upstream, independence, outcome):
    configure(command(0, upstream=["export"]))
    found = check(item("a", upstream=upstream)).items["a"]
    assert (found["findings"][0]["independence"], found["outcome"]) == (independence, outcome)


def test_a_confirmation_against_the_whole_panel_needs_a_person(check):
    configure(command(0))
    assert check(item("a", "fff")).items["a"]["reasons"] == ["conflict"]


def test_a_probe_in_shadow_is_recorded_and_changes_nothing(check):
    configure(command(1, name="new"), table("[probes]", shadow=["new"]))
    found = check(item("a", "ppp")).items["a"]
    assert (found["outcome"], found["findings"][0]["result"], found["findings"][0]["shadow"]) == (
        "pass",
        "refutes",
        True,
    )


def test_the_text_report_leads_with_what_needs_attention_and_fits_80_columns(demur):
    long = "A sentence that goes on. " * 30
    path = write_items(
        item("fine", "ppp"), item("open"), item("split", "ppf", output=long), item("x" * 120, "fff")
    )
    lines = demur("check", path).out.splitlines()

    assert [line for line in lines if re.match(r"\w.*\(1\)$", line)] == [
        "Rejected (1)",
        "Needs a person (1)",
        "Not checked (1)",
    ]
    assert lines[0] == "Rejected (1)"
    assert max(map(len, lines)) <= 80


def test_init_writes_a_config_whose_every_line_works_and_never_overwrites(demur):
    assert demur("init").status == 0
    assert load_config().judges == ()
    config = Path("demur.toml")
    config.write_text(re.sub(r"(?m)^# ", "", config.read_text()))

    assert len(load_config().judges) == 3
    assert demur("init").status == 2
    assert len(load_config().checks) == 2
