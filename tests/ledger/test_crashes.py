"""Kills, Ctrl-C, a full disk and rival processes. `benchmarks/kills.py` does the same 200 times."""

import json
import random
import resource
import signal
import subprocess
import sys
import threading

import pytest
from support.gate import configure, item, judges, start, wait_until, write_items
from support.loopback import vote

ITEMS, CONCURRENCY = 120, 4


@pytest.fixture
def runs(judge):
    configure(judges(judge, ["strict"], concurrency=CONCURRENCY))
    return write_items(*(item(f"r{number}") for number in range(ITEMS)))


def finishes_without_paying_twice(demur, judge, runs):
    assert demur("ledger", "verify").status == 0
    assert demur("check", runs, "--format", "json").json["summary"]["pass"] == ITEMS
    return len(judge.received) <= ITEMS + CONCURRENCY


@pytest.mark.usefixtures("either_ledger")
@pytest.mark.parametrize(("seed", "stop"), [(1, signal.SIGKILL), (2, signal.SIGKILL), (3, signal.SIGINT)])
def test_after_a_stop_only_the_calls_in_flight_are_paid_again(demur, judge, runs, seed, stop):
    moment, stopped = random.Random(seed).randrange(10, ITEMS - 10), threading.Event()
    judge.script = lambda request: (len(judge.received) < moment or stopped.wait(60)) and vote()
    process = start(
        "check", runs, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    )
    wait_until(lambda: len(judge.received) >= moment)
    process.send_signal(stop)
    errors = process.communicate()[1]
    stopped.set()

    assert process.returncode not in (0, 1, 3)
    assert "Traceback" not in errors
    assert finishes_without_paying_twice(demur, judge, runs)


def test_a_full_disk_stops_the_run_clearly_and_loses_nothing(demur, judge, runs):
    demur("review", "list")
    process = start(
        "check", runs, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
    )
    errors = process.communicate()[1]

    assert (process.returncode, len(errors.splitlines())) == (2, 1), errors
    assert "the ledger" in errors
    assert 0 < len(judge.received) < ITEMS
    assert finishes_without_paying_twice(demur, judge, runs)


def test_a_kill_during_the_first_migration_leaves_a_ledger_that_opens(demur, either_ledger):
    die_midway = (
        "import os, sys, alembic.op, demur.cli; execute = alembic.op.execute\n"
        "alembic.op.execute = lambda sql: os.kill(os.getpid(), 9) if 'INDEX' in sql else execute(sql)\n"
        "demur.cli.run(['reversals', 'add', 'refund', '--as', 'first'])"
    )
    assert subprocess.run([sys.executable, "-c", die_midway], check=False).returncode == -signal.SIGKILL
    assert demur("reversals", "add", "refund", "--as", "first").status == 0
    assert demur("ledger", "verify").status == 0


@pytest.mark.usefixtures("either_ledger")
def test_processes_share_a_ledger_from_its_creation_on(demur):
    configure()
    path = write_items(*(item(f"r{number}", "ppf") for number in range(300)))
    processes = [start("check", path, "--format", "json") for _ in range(5)]
    reports = [json.loads(process.communicate()[0]) for process in processes]

    assert [report["summary"]["review"] for report in reports] == [300] * 5
    rows = demur("ledger", "verify", "--format", "json").json["rows"]
    assert (rows["entries"], rows["items"], rows["tickets"]) == (1500, 300, 300)
