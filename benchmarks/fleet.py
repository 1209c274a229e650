"""Workers on PostgreSQL: four against one, and four with one killed and the database restarted.

python benchmarks/fleet.py SERVER_URL "COMMAND THAT RESTARTS THAT SERVER"
"""

import json
import shlex
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import psycopg
from harness import DEMUR, loopback_judge, measure, scratch, write_items

CONCURRENCY = 16


@contextmanager
def new_database(server):
    name = f"demur_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    yield f"{server.rpartition('/')[0]}/{name}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def spread(server, items, workers, delay, trouble=lambda processes, judge: None):
    """Seconds from starting the workers until they have all left, and the calls that they made."""
    with scratch() as folder, new_database(server) as ledger, loopback_judge(delay) as judge:

        def demur(*arguments):
            return measure([DEMUR, *arguments, "--ledger", ledger], folder).printed

        (folder / "demur.toml").write_text(judge.config(CONCURRENCY))
        demur("submit", write_items(folder / "items.jsonl", items))
        began, command = time.perf_counter(), [DEMUR, "worker", "--drain", "--ledger", ledger]
        processes = [subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) for _ in range(workers)]
        trouble(processes, judge)
        for process in processes:
            process.wait()
        seconds = time.perf_counter() - began
        outcomes = [
            (item["id"], item["outcome"]) for item in json.loads(demur("report", "--format", "json"))["items"]
        ]
        if outcomes != [(f"run-{number}", "pass") for number in range(items)]:
            sys.exit("not every item has exactly one outcome")
        demur("ledger", "verify")
        return seconds, judge.calls()


def main(server, restart):
    def trouble(processes, judge):
        for calls, blow in ((2500, processes[0].kill), (5000, lambda: measure(shlex.split(restart), "/"))):
            while judge.calls() < calls:
                time.sleep(0.05)
            blow()

    seconds, calls = spread(server, 10_000, 4, 0.05, trouble)
    print(
        f"A kill and a restart: 10,000 items have one outcome each after {seconds:.0f} s and {calls:,} calls."
    )
    one, four = (spread(server, 2000, workers, 1.0)[0] for workers in (1, 4))
    print(
        f"2,000 items, 1 s a call: one worker {one:.1f} s, four {four:.1f} s, {one / four:.1f} times as fast."
    )


if __name__ == "__main__":
    main(*sys.argv[1:3])
