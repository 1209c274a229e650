"""A ledger of each format is kept in `formats/`, with what demur said of it then. None is ever rewritten."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from crossmodel.test_bakeoff import BASELINE, CANDIDATE, scripted
from support.gate import configure, item, judges, table, write_items
from support.loopback import chat, serving, vote
from support.outside import EXAMPLES
from support.scripted import judge, reply

from demur.ledger.migrations import FORMAT

KEPT = Path(__file__).with_name("formats")
PAPER = ("examples/paper/paper.md", "--config", "examples/paper/demur.toml")
CHANGING = {"why", "notes", "held_by", "oldest_seconds"}
"""Wording, and what depends on the day."""


@pytest.fixture(autouse=True)
def beside_the_examples(own_folder):
    shutil.copytree(EXAMPLES, "examples")
    write_items(*(item(f"judged-{number}", upstream=["export"]) for number in range(4)))


def use_everything(demur, server):
    """Gives the commands that read it all back."""

    def ask(*arguments):
        ran = demur(*arguments, "--format", "json")
        assert ran.status != 2, ran.err
        return ran.json

    server.script = scripted()
    configure(*(table("[[judge]]", **judge(server, "openai", model=one)) for one in (CANDIDATE, BASELINE)))
    demur("bakeoff", CANDIDATE, "--baseline", BASELINE, "--recommend", "half the price")
    server.script = lambda request: reply("openai", "MISMATCH", query="a search")
    with Path("examples/paper/demur.toml").open("a") as config:
        config.write(table("[[judge]]", **judge(server, "openai")))
    runs = [
        ask("check", *PAPER),
        ask("check", "examples/agent/runs.jsonl", "--config", "examples/agent/demur.toml"),
    ]

    server.script = lambda request: vote()
    configure(judges(server), policy="learned", budget=0.5, audit=1, max_escape=0.9, shadow=["D+T2"])
    runs.append(ask("check", "runs.jsonl"))
    for action in (
        ("decide", "judged-0", "good"),
        ("decide", "refund-1", "bad", "--note", "refunded twice"),
        ("decide", "refund-3", "good"),
        ("undo", "refund-3"),
        ("skip", "coding-1"),
        ("dismiss", "delivery-1"),
        ("assign", "survey2024", "second"),
    ):
        ask("review", *action, "--as", "first")
    ask("reversals", "add", "billing", "--as", "first")

    server.script = lambda request: chat({"decision": "reject", "drivers": ["Too few."], "confidence": "low"})
    primary = ("--decision", "accept", "--driver", "It is sound.", "--confidence", "high")
    checkpoint = ask("checkpoint", "editorial", "examples/checkpoint/reviewer-1.md", *primary)["id"]
    ask("checkpoint", "rebut", checkpoint, "--answer", "reviewer-1.md:3 shows that the size was weighed.")
    ask("checkpoint", "decide", checkpoint, "minor_revision", "--as", "first")
    return [
        *(("report", run["run"]) for run in runs),
        *(("explain", one["id"]) for run in runs for one in run["items"]),
        ("review", "list"),
        ("reversals",),
        ("status",),
        ("checkpoint", "audit", checkpoint),
        ("models", CANDIDATE),
    ], runs[0]["run"]


def still_says(now, then):
    """A later release may say more, and nothing else."""
    if isinstance(then, dict):
        return {name: still_says(now[name], part) for name, part in then.items() if name not in CHANGING}
    if isinstance(then, list):
        return [still_says(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_the_current_format_is_kept(demur, monkeypatch):
    target = KEPT / f"{FORMAT}.json.gz"
    if not target.exists():
        # Noise in latency would decide the bakeoff by chance.
        monkeypatch.setattr("demur.judges.client.time", SimpleNamespace(monotonic=float))
        with serving(None) as server:
            commands, paper_run = use_everything(demur, server)
        with closing(sqlite3.connect(".demur/ledger.db")) as connection:
            statements = list(connection.iterdump())
        said = [(command, demur(*command, "--format", "json").json) for command in commands]
        kept = {"sql": statements, "config": Path("demur.toml").read_text(), "said": said, "paper": paper_run}
        target.write_bytes(gzip.compress(json.dumps(kept, indent=0).encode()))
        pytest.fail(f"format {FORMAT} had no kept ledger; {target.name} is new, so commit it")
    assert {path.name for path in KEPT.iterdir()} == {f"{n}.json.gz" for n in range(1, int(FORMAT) + 1)}


@pytest.mark.parametrize("path", sorted(KEPT.glob("*.gz")), ids=lambda path: path.name)
def test_a_kept_ledger_opens_whole_and_goes_on_working(demur, either_ledger, path):
    kept = json.loads(gzip.decompress(path.read_bytes()))
    with closing(sqlite3.connect("old.db")) as connection:
        connection.executescript("\n".join(kept["sql"]))
    Path("demur.toml").write_text(kept["config"])
    assert demur("ledger", "move", either_ledger, "--ledger", "old.db").status == 0

    for command, then in kept["said"]:
        now = demur(*command, "--format", "json").json
        if command == ["review", "list"]:  # Where audits stand in the queue is no part of what is stored.
            for listed in (now, then):
                listed["items"].sort(key=lambda one: one["id"])
        assert still_says(now, then) == still_says(then, then), command
    again = demur("check", "runs.jsonl", "--max-calls", 0, "--format", "json")
    assert (again.json["usage"]["reused"], again.items["judged-0"]["reasons"]) == (12, ["decided"])
    final = demur("check", *PAPER, "--since", kept["paper"], "--format", "json")
    assert {one.get("tier") for one in final.json["items"]} == {"HIGH-IMPACT", "CONTROL", None}
    assert demur("ledger", "verify").status == 0
