"""Kills demur at random moments of checks, decisions and migrations, and looks for anything lost.

python benchmarks/kills.py [KILLS]
"""

import json
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

from harness import DEMUR, loopback_judge, measure, scratch, write_items

ITEMS, CONCURRENCY = 400, 8

# Each says when it is past its imports, so that a kill lands in the work and not in Python's start-up.
DECIDING = """
import demur.cli, demur.cli.running, demur.review.decisions, demur.review.queue_report
print("ready", flush=True)
for number in range(400):
    if demur.cli.run(["review", "decide", f"run-{number}", "bad"]) == 0:
        print("acknowledged", number, flush=True)
"""
MIGRATING = """
import alembic.command, alembic.op, demur.ledger
print("ready", flush=True)
for number in range(400):
    demur.ledger.Ledger(f"{number}.db").close()
"""


def rows(folder, query):
    with closing(sqlite3.connect(folder / ".demur/ledger.db")) as ledger:
        return ledger.execute(query).fetchall()


def killed_after(seconds, script, folder):
    """What it had printed."""
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        process.stdout.readline()
        time.sleep(seconds)
        process.kill()
        printed = process.stdout.read()
    if process.returncode != -9:
        sys.exit("the work ended before the kill")
    return printed


def during_a_check(folder, dice, judge):
    (folder / "demur.toml").write_text(judge.config(CONCURRENCY))
    before, moment = judge.calls(), dice.randrange(1, ITEMS + 1)
    with subprocess.Popen([DEMUR, "check", "items.jsonl"], cwd=folder, stdout=subprocess.DEVNULL) as process:
        while judge.calls() - before < moment and process.poll() is None:
            time.sleep(0.002)
        time.sleep(dice.uniform(0, 0.01))
        process.kill()
    measure([DEMUR, "ledger", "verify"], folder)
    passed = json.loads(measure([DEMUR, "check", "items.jsonl", "--format", "json"], folder).printed)[
        "summary"
    ]["pass"]
    repaid = judge.calls() - before - ITEMS
    return {
        "items not finished": ITEMS - passed,
        "calls paid again": repaid,
        "votes lost": max(0, repaid - CONCURRENCY),
    }


def during_decisions(folder, dice, judge):
    measure([DEMUR, "check", "items.jsonl", "--exit-zero"], folder)
    printed = killed_after(dice.uniform(0, 0.6), DECIDING, folder)
    acknowledged = {
        f"run-{line.split()[1]}" for line in printed.split("\n")[:-1] if line.startswith("acknowledged ")
    }
    measure([DEMUR, "ledger", "verify"], folder)
    kept = {
        name
        for (name,) in rows(
            folder, "SELECT item_id FROM tickets JOIN actions USING (item_key) WHERE state = 'decided'"
        )
    }
    return {"decisions acknowledged": len(acknowledged), "decisions lost": len(acknowledged - kept)}


def during_a_migration(folder, dice, judge):
    killed_after(dice.uniform(0.05, 0.3), MIGRATING, folder)
    for ledger in sorted(folder.glob("*.db"), key=lambda path: int(path.stem))[-1:]:
        # A kill may have left it empty, and only a command that writes will then make it anew.
        measure([DEMUR, "reversals", "add", "refund", "--as", "benchmark", "--ledger", ledger], folder)
        measure([DEMUR, "ledger", "verify", "--ledger", ledger], folder)
    return {}


def main(kills):
    dice, totals = random.Random(0), Counter()
    with loopback_judge(0.01) as judge:
        for number in range(kills):
            trial = (during_a_check, during_decisions, during_a_migration)[number % 3]
            with scratch() as folder:
                write_items(folder / "items.jsonl", ITEMS)
                totals.update({f"kills {trial.__name__.replace('_', ' ')}": 1} | trial(folder, dice, judge))
    for name, count in totals.items():
        print(f"{name}: {count}")
    print("`ledger verify` passed after each.")
    return bool(totals["items not finished"] or totals["votes lost"] or totals["decisions lost"])


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
