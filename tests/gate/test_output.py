"""Where a report goes, and how its text reads."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.gate import configure, item, judges, start, write_items

PAPER = Path(__file__).parents[2] / "examples" / "paper"


@pytest.mark.parametrize("command", [["check", "runs.jsonl"], ["report"]])
@pytest.mark.parametrize("precious", [".demur/ledger.db", "demur.toml"])
def test_a_report_overwrites_neither_the_ledger_nor_the_config(demur, check, command, precious):
    configure()
    check(item("a", "ppp"))

    ran = demur(*command, "--output", precious)

    assert (ran.status, "would overwrite" in ran.err) == (2, True)
    assert demur("explain", "a").status == 0


def test_a_file_that_cannot_be_written_is_named_in_plain_words(demur):
    ran = demur("init", "--config", "absent/demur.toml")
    assert (ran.status, ran.err) == (2, "demur: absent/demur.toml: no such file or directory\n")


@pytest.mark.parametrize(
    ("command", "status"),
    [("check runs.jsonl", 3), ("check runs.jsonl --format json", 3), ("status --format json", 0)],
)
def test_a_reader_that_leaves_early_does_not_change_the_exit_status(command, status):
    write_items(item("a"))
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*command.split(), stdout=writer)
    os.close(writer)

    assert (process.communicate()[1].count("pipe"), process.returncode) == (0, status)


@pytest.mark.parametrize(
    ("command", "status"),
    [("check <&-", 2), ("check - - <runs.jsonl", 0), ("check runs.jsonl >&- 2>&-", 0)],
)
def test_a_closed_or_spent_stream_causes_no_crash(command, status):
    write_items(item("a", "ppp"))
    ran = subprocess.run(
        ["sh", "-c", f'"$0" -m demur {command}', sys.executable], capture_output=True, text=True, check=False
    )
    assert (ran.returncode, "Traceback" in ran.stderr) == (status, False)


def test_any_limit_on_the_queue_can_be_given(demur, check):
    check(item("a", "ppf"), item("b", "ppf"))
    listed = [demur("review", "list", "--limit", limit, "--format", "json").items for limit in (1, 10**30)]
    assert list(map(len, listed)) == [1, 2]


def test_review_is_offered_only_when_something_waits(demur):
    configure()
    assert "demur review" not in demur("check", write_items(item("a", "fff"), item("b"))).out
    assert "demur review" in demur("check", write_items(item("c", "ppf"))).out


def test_a_decided_item_says_what_it_was_called(demur, check):
    items = item("a", "ppf"), item("b", "ppf")
    check(*items)
    demur("review", "decide", "a", "good")
    demur("review", "decide", "b", "bad")
    whys = [one["why"] for one in check(*items).json["items"]]
    assert whys == ["a person called it good", "a person called it bad"]


def test_the_policy_is_not_blamed_for_a_judge_that_is_down(check, judge):
    configure(judges(judge, ["strict", "balanced"]), judges(judge, ["lenient"], max_input_chars=1))
    report = check(*map(item, "abcd")).json
    assert report["summary"]["review"] == 4
    assert [note.partition(":")[0] for note in report["notes"]] == [
        "Judge lenient abstained on 4 items (too long)"
    ]


def test_a_cap_that_allows_no_call_does_not_advise_another_run(check, judge):
    configure(judges(judge, ["strict"], input_price=1, output_price=1000))
    notes = check(item("a"), options=["--max-spend", 1]).json["notes"]
    assert (judge.received, "max_output_tokens" in notes[-1]) == ([], True)


def test_the_report_on_a_manuscript_is_tidy_and_speaks_to_its_author(demur):
    arguments = "check", PAPER / "paper.md", "--config", PAPER / "demur.toml"
    lines, notes = demur(*arguments).out.splitlines(), demur(*arguments, "--format", "json").json["notes"]

    assert [line for line in lines if line != line.rstrip()] == []
    assert "References: 6 seen, 6 parsed, 6 checked; 1 citation with no entry." in lines
    assert any(line.endswith("checked; 4 result files read.") for line in lines)
    assert "      year cited: 2019" not in lines, "the finding has already said so"
    assert all(note.endswith(".") for note in notes)
    assert "Read the source yourself" in notes[-1]
