"""`submit` and `worker` on a real PostgreSQL. `benchmarks/fleet.py` does the same with 10,000 items."""

import json
import time
from contextlib import ExitStack

import pytest
from support.gate import configure, item, judges, start, wait_until, write_items
from support.loopback import vote


@pytest.fixture(autouse=True)
def on_postgres(postgres, monkeypatch):
    monkeypatch.setenv("DEMUR_LEDGER", postgres)


@pytest.fixture
def workers():
    with ExitStack() as started:

        def launch(count, *options):
            processes = [
                started.enter_context(start("worker", "--format", "json", *options)) for _ in range(count)
            ]
            for process in processes:
                started.callback(process.kill)
            return processes

        yield launch


def submit(demur, count, *options, pattern=""):
    path = write_items(*(item(f"r{number}", pattern) for number in range(count)))
    return demur("submit", path, "--format", "json", *options).json["run"]


def drained(processes):
    printed = [process.communicate(timeout=180) for process in processes]
    assert not any("Traceback" in errors for _, errors in printed)
    return [json.loads(out)["settled"] for out, _ in printed]


def test_each_item_gets_one_outcome_though_a_worker_dies_and_the_database_restarts(
    demur, judge, workers, restart_postgres
):
    configure(judges(judge, ["strict"], concurrency=4))
    judge.script = lambda request: time.sleep(0.1) or vote()
    run = submit(demur, 400)
    assert demur("report", run, "--format", "json").json["summary"]["unchecked"] == 400

    (doomed,) = workers(1, "--drain")
    wait_until(lambda: len(judge.received) > 5)
    doomed.kill()
    others = workers(2, "--drain")
    wait_until(lambda: len(judge.received) > 150)
    restart_postgres()
    drained(others)

    report = demur("report", run, "--format", "json").json
    assert [(one["id"], one["outcome"]) for one in report["items"]] == [(f"r{n}", "pass") for n in range(400)]
    assert len(judge.received) <= 400 + 3 * 4
    assert demur("ledger", "verify").status == 0


def test_a_cap_and_a_rate_limit_hold_across_workers(demur, judge, workers):
    configure(judges(judge, ["strict"], requests_per_minute=600))
    times = []
    judge.script = lambda request: times.append(time.monotonic()) or vote()
    run = submit(demur, 200, "--max-calls", 50)

    assert sum(drained(workers(3, "--drain"))) == 200
    assert len(judge.received) == 50
    assert max(times) - min(times) > 4
    assert demur("report", run, "--format", "json").json["summary"] == {
        "pass": 50,
        "reject": 0,
        "review": 0,
        "unchecked": 150,
    }


def test_the_review_budget_holds_across_workers(demur, workers):
    configure(policy="learned", budget=0.25)
    run = submit(demur, 800, pattern="ppp")

    assert sum(drained(workers(3, "--drain"))) == 800
    assert 180 <= demur("report", run, "--format", "json").json["summary"]["review"] <= 200


def test_submit_can_wait_and_then_exits_as_check_does(demur, workers):
    configure()
    (worker,) = workers(1)
    ran = demur("submit", write_items(item("a", "ppp"), item("b", "fff")), "--wait", "--format", "json")
    assert (ran.status, [one["outcome"] for one in ran.json["items"]]) == (1, ["pass", "reject"])

    worker.terminate()
    assert "Traceback" not in worker.communicate(timeout=60)[1]


def test_bad_input_submits_nothing_and_sqlite_is_refused(demur):
    assert demur("submit", write_items(item("a"), {"id": "empty"})).status == 2
    assert demur("report").status == 2
    assert "need a PostgreSQL ledger" in demur("worker", "--ledger", "local.db").err
