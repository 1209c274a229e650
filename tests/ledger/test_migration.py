"""A ledger that release 0.1 wrote goes on as if it had always had today's format."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.gate import item, write_items
from support.outside import EXAMPLES

KEPT = json.loads(gzip.decompress((Path(__file__).with_name("formats") / "1.json.gz").read_bytes()))
RUNS = ("examples/agent/runs.jsonl", "--config", "examples/agent/demur.toml")
PAPER = ("examples/paper/paper.md", "--config", "examples/paper/demur.toml")
DIES_AT = """
import os, signal, sys
from sqlalchemy import Engine, event
from demur.cli import run

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if statement.startswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

run(["review", "list"])
"""


@pytest.fixture(autouse=True)
def format_1(own_folder):
    shutil.copytree(EXAMPLES, "examples")
    Path(".demur").mkdir()
    with closing(sqlite3.connect(".demur/ledger.db")) as connection:
        connection.executescript("\n".join(KEPT["sql"]))


def dump():
    with closing(sqlite3.connect(".demur/ledger.db")) as connection:
        return list(connection.iterdump())


@pytest.fixture
def waiting(demur):
    return lambda: sorted(one["id"] for one in demur("review", "list", "--format", "json").json["items"])


@pytest.mark.parametrize("statement", ["UPDATE tickets SET lineage", "UPDATE demur_format"])
def test_a_kill_during_the_migration_loses_nothing(demur, waiting, statement):
    before = dump()
    assert subprocess.run([sys.executable, "-c", DIES_AT, statement], check=False).returncode == -9
    assert dump() == before
    (listed,) = (then for command, then in KEPT["said"] if command == ["review", "list"])
    assert waiting() == sorted(one["id"] for one in listed["items"])
    assert demur("ledger", "verify").status == 0


def test_an_old_decision_follows_its_work_to_a_new_id_and_file(demur):
    lines = Path(RUNS[0]).read_text().splitlines()
    (work,) = (record for record in map(json.loads, lines) if record["id"] == "refund-1")
    again = demur("check", write_items(work | {"id": "renamed"}), *RUNS[1:], "--format", "json").items[
        "renamed"
    ]
    assert (again["outcome"], again["reasons"]) == ("reject", ["decided"])


def test_checking_the_same_files_again_queues_nothing_twice(demur, waiting):
    demur("check", *RUNS)
    demur("check", *PAPER)
    assert len(waiting()) == len(set(waiting()))
    assert "delivery-1" not in waiting(), "it was dismissed"


def test_an_old_ticket_is_replaced_by_a_new_version_of_its_work(demur, waiting):
    assert "coding-1" in waiting()
    (work,) = (
        one for one in map(json.loads, Path(RUNS[0]).read_text().splitlines()) if one["id"] == "coding-1"
    )
    write_items(
        item("coding-1", "fff", task=work.get("task") or work["messages"][0]["content"]), name=RUNS[0]
    )
    demur("check", RUNS[0])
    assert "coding-1" not in waiting()


def test_decisions_on_old_numbers_hold_until_what_they_were_held_against_changes(demur):
    (report,) = (then for command, then in KEPT["said"] if command == ["report", KEPT["paper"]])
    held = [
        one for one in report["items"] if one["kind"] in ("number", "statistic") and one["outcome"] != "pass"
    ]
    for one in held:
        assert demur("review", "decide", one["id"], "good").status == 0

    def decided():
        items = demur("check", *PAPER, "--format", "json").json["items"]
        return [one["text"] for one in items if one["reasons"] == ["decided"]]

    assert decided() == decided() == [one["text"] for one in held] != []
    paper = Path(PAPER[0])
    paper.write_text(paper.read_text().replace("| ", "| 1"))
    assert len(decided()) < len(held)


def test_an_old_decision_holds_on_work_that_is_now_masked(demur, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "has been issued")
    assert "[SHOP_PASSWORD]" in demur("check", *RUNS).out
    again = demur("check", *RUNS, "--format", "json").items["refund-1"]
    assert (again["outcome"], again["reasons"]) == ("reject", ["decided"])
