"""Checks and rules as the gate runs them: when their code runs, what ends it, and what a run says of them."""

import json
import os
import select
import signal
import sys
from pathlib import Path

import pytest
from support.gate import configure, item, judges, start, table, write_items

from demur.checks.fingerprints import fingerprint


def called(name, *tools, item_class="refund"):
    made = [{"id": tool, "function": {"name": tool, "arguments": "{}"}} for tool in tools]
    return item(name, item_class=item_class, messages=[{"role": "assistant", "tool_calls": made}])


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        (table("[[rule]]", tool="delete_acount", forbid=True), "the nearest tool is 'delete_account'"),
        (table("[[rule]]", tool=["look", "delete_acount"], max_calls=5), "tool is 'delete_account'"),
        (table("[[rule]]", tool="wire", forbid=True), "this run has 'delete_account' and 'look'"),
        (table("[[rule]]", tool="look", forbid=True, **{"class": "faq"}), "has a transcript"),
        (table("[[check]]", max_chars=0, **{"class": "refunds"}), "the nearest class is 'refund'"),
    ],
)
def test_what_applied_to_nothing_gets_a_note_and_changes_no_outcome(demur, judge, declared, words):
    configure(judges(judge, ["strict"]), declared, table("[probes]", off="unfinished"))
    ran = demur("check", write_items(called("a", "look", "delete_account"), item("b", item_class="faq")))
    assert words in " ".join(ran.out.split())
    assert ran.status == 0


def test_what_applied_gets_no_note(demur):
    configure(table("[[rule]]", tool=["look", "pay"], max_calls=5), table("[[check]]", min_chars=1))
    assert "'rule'" not in demur("check", write_items(called("a", "look"))).out


def test_a_check_that_can_only_refute_passes_nothing(check):
    configure(table("[[check]]", run=["grep", "-q", "Answer a"], refute_only=True))
    found = check(item("a"), item("b")).items
    assert (found["a"]["outcome"], found["b"]["outcome"]) == ("unchecked", "reject")


def test_the_command_that_init_suggests_can_only_refute(demur):
    demur("init")
    suggested = next(part for part in Path("demur.toml").read_text().split("\n\n") if "# run = " in part)
    assert "# refute_only = true" in suggested


def test_a_table_can_put_itself_in_shadow(check):
    configure(table("[[rule]]", tool="look", forbid=True, shadow=True))
    [found] = check(called("a", "look") | {"votes": item("a", "ppp")["votes"]}).items.values()
    assert found["outcome"] != "reject"
    assert "forbidden" in json.dumps(found["findings"])


@pytest.fixture
def received():
    """A folder whose config runs code, which leaves a mark."""
    Path("theirs.py").write_text("open('ran', 'w')\ndef check(work): return None\n")
    Path("paper.md").write_text("# T\n\nSleep helps recall [@a].\n")
    Path("sources").mkdir()
    Path("sources/a.txt").write_text("Sleep helps recall.")
    every_class = {"class": "*"}
    configure(
        table("[manuscript]", sources="sources"),
        table("[[check]]", python="theirs.py:check", **every_class),
        table("[[check]]", run=["touch", "ran"], **every_class),
    )
    write_items(item("a"))
    return Path("ran")


def test_a_configs_code_runs_only_for_a_check(demur, received):
    demur("check", "paper.md")
    for command in ["status"], ["review", "list"], ["probes"], ["check", "runs.jsonl", "--dry-run"]:
        demur(*command)
    assert not received.exists()
    demur("check", "runs.jsonl")
    assert received.exists()


def test_for_a_manuscript_it_runs_only_from_a_named_config(demur, received):
    assert "--config" in demur("check", "paper.md", "--format", "json").out
    assert not received.exists()
    demur("check", "paper.md", "--config", "demur.toml")
    assert received.exists()


def test_a_function_is_stopped_at_its_time_limit_and_the_next_item_is_checked(check):
    Path("slow.py").write_text(
        "import os, re\n"
        "def check(work):\n"
        "    if work.id == 'hangs': re.match('(a*)*b', 'a' * 99)\n"
        "    if work.id == 'dies': os._exit(0)\n"
        "    return True\n"
    )
    configure(table("[[check]]", python="slow.py:check", timeout=1))
    found = check(item("hangs"), item("dies"), item("fine")).items
    assert [each["outcome"] for each in found.values()] == ["review", "review", "pass"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups")
@pytest.mark.parametrize(
    ("setting", "stop"),
    [({"run": [sys.executable, "slow.py"]}, "SIGTERM"), ({"python": "slow.py:wait"}, "SIGKILL")],
)
def test_a_check_and_its_children_end_with_demur(setting, stop):
    os.mkfifo("held")
    Path("slow.py").write_text(
        "import subprocess\n"
        "def wait(work): subprocess.run(['sleep', '50'], stdout=open('held', 'w'))\n"
        "if __name__ == '__main__': wait(None)\n"
    )
    configure(table("[[check]]", **setting))
    with start("check", write_items(item("a"))) as process, Path("held").open() as held:
        process.send_signal(signal.Signals[stop])
        # The pipe ends only when no process holds it open.
        assert select.select([held], [], [], 20)[0]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("==== 1 failed, 3 passed in 0.31s ====", "=== 1 failed, 3 passed in 12.05s ===", True),
        ("--- FAIL: TestCart (0.00s)", "--- FAIL: TestCart (1.20s)", True),
        ("2024-05-15T15:00:00.1Z reset, pid=41", "2024-05-16T09:12:30.7Z reset, pid=977", True),
        ("assert <Cart at 0x7f3a2c10>.empty", "assert <Cart at 0x7f99e0d0>.empty", True),
        ("no file /tmp/tmpa81kq0_z/a", "no file /tmp/tmp0b7xw3rr/a", True),
        ("assert 5 == 6\n1 failed", "assert 5 == 7\n1 failed", False),
        ("expected 30s, got 45s", "expected 30s, got 900s", False),
        ("FAILED test_1\n1 failed", "FAILED test_2\n1 failed", False),
        ("1 failed in 1s", "2 failed in 1s", False),
    ],
)
def test_a_failure_is_known_by_its_words_and_not_its_timings(first, second, same):
    assert (fingerprint(first) == fingerprint(second)) is same


def test_good_excuses_the_same_failure_and_no_other(demur, check):
    configure(table("[[check]]", run=["sh", "-c", "cat printed; exit 1"]))

    def outcome(printed):
        Path("printed").write_text(printed)
        return check(item("a")).items["a"]["outcome"]

    assert outcome("test_pay: connection reset\n1 failed in 0.31s\n") == "reject"
    assert demur("review", "decide", "a", "good").status == 0
    assert outcome("test_pay: connection reset\n1 failed in 2.07s\n") == "pass"
    assert outcome("test_pay: charged twice\n1 failed in 0.31s\n") == "reject"


def test_a_later_report_still_says_which_checks_applied_to_nothing(check, demur):
    configure(table("[[check]]", max_chars=0, **{"class": "refunds"}))
    first = check(item("a", "ppp")).json
    check(item("b", "ppp", item_class="refunds"))
    assert "applied to nothing" in first["notes"][0]
    assert demur("report", first["run"], "--format", "json").json["notes"] == first["notes"]
    assert demur("report", "--format", "json").json["notes"] == []


def test_a_submitted_run_says_which_checks_apply_to_nothing(demur, postgres, monkeypatch):
    monkeypatch.setenv("DEMUR_LEDGER", postgres)
    configure(table("[[check]]", max_chars=0, **{"class": "refunds"}))
    demur("submit", write_items(item("a", "ppp")))
    assert "the nearest class is 'refund'" in demur("report", "--format", "json").json["notes"][0]
