"""Approved runs, repeats and `compare`, on recorded airline runs with their truths.

Usage: python benchmarks/approved_runs.py [--held-out | --all]

A third of the cases is set aside by a hash of the case's name. By default the rest is scored.
"""

import hashlib
import json
import os
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import demur
from demur.diagnostics.compare.statistics import CaseCounts, Trend, rate_difference

DATA = Path(os.environ.get("DEMUR_DATA", Path(__file__).parents[2] / "shared" / "data")) / "agents"
TRIALS = 2000


def lines(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def airline(part):
    """Gives each case's runs, and each run's truth."""
    truths = {row["id"]: row for row in lines("airline.truth.jsonl")}
    cases = defaultdict(list)
    for run in lines("airline.jsonl"):
        case = truths[run["id"]]["case"]
        is_held_out = hashlib.sha256(case.encode()).digest()[0] % 3 == 0
        if part == "--all" or is_held_out == (part == "--held-out"):
            cases[case].append(run | {"case": case})
    return list(cases.values()), {name: row["truth"] for name, row in truths.items()}


def suspects(result):
    return any(found.probe == "approved-run" and found.result == "suspects" for found in result.findings)


def first_good_approved(cases, truth, folder):
    firsts = [next((run for run in runs if truth[run["id"]] == "good"), None) for runs in cases]
    with demur.Gate({}, ledger=folder / "first.db") as gate:
        for result in gate.check(filter(None, firsts)).items:
            gate.decide(result, "good", author="truth")
        others = [
            run
            for runs, first in zip(cases, firsts, strict=True)
            if first
            for run in runs
            if run is not first
        ]
        results = gate.check(others).items
    print(f"The first good run approved, in {sum(map(bool, firsts))} of {len(cases)} cases:")
    for kind in ("bad", "good"):
        flags = [suspects(result) for result in results if truth[result.id] == kind]
        print(f"  {sum(flags)} of {len(flags)} other {kind} runs flagged")


def rounds(cases, truth, ledger, *, with_approvals):
    """A person reads what is flagged, and with approvals also each run of a case that has none yet."""
    approved = set()
    with demur.Gate({"probes": {"off": [] if with_approvals else ["approved-run"]}}, ledger=ledger) as gate:
        for number, runs in enumerate(zip(*cases, strict=True), 1):
            tally = Counter()
            for run, result in zip(runs, gate.check(runs).items, strict=True):
                flagged, is_bad = result.outcome in ("review", "reject"), truth[run["id"]] == "bad"
                seeking = with_approvals and not flagged and run["case"] not in approved
                tally.update(
                    bad=is_bad,
                    flagged=flagged,
                    caught=flagged and is_bad,
                    seeking=seeking,
                    met=seeking and is_bad,
                )
                if flagged or seeking:
                    gate.decide(result, truth[run["id"]], author="truth")
                    approved |= set() if is_bad else {run["case"]}
            print(
                f"  round {number}: {tally['bad']} bad of {len(runs)}; the gate flags {tally['flagged']}, "
                f"{tally['caught']} of them bad; {tally['seeking']} more are read, {tally['met']} of them bad"
            )


def comparisons(cases, truth):
    """Splits each case's four real runs into two and two at random, and then spoils some new runs."""
    random = Random(0)
    for spoilt in (0, 0.25, 0.5, 0.75):
        verdicts = Counter()
        for _ in range(TRIALS):
            counts = []
            for runs in cases:
                failed = [truth[run["id"]] == "bad" for run in random.sample(runs, 4)]
                new = sum(bad or random.random() < spoilt for bad in failed[2:])
                counts.append(CaseCounts(sum(failed[:2]), 2, new, 2))
            verdicts[rate_difference(counts).trend] += 1
        worse, better = verdicts[Trend.WORSE] / TRIALS, verdicts[Trend.BETTER] / TRIALS
        print(f"compare, {spoilt:.0%} of good runs spoilt: worse in {worse:.1%}, better in {better:.1%}")


def main(part):
    cases, truth = airline(part)
    with tempfile.TemporaryDirectory() as folder:
        first_good_approved(cases, truth, Path(folder))
        for with_approvals in (False, True):
            print("With approvals:" if with_approvals else "Without approvals:")
            rounds(cases, truth, Path(folder, f"{with_approvals}.db"), with_approvals=with_approvals)
    comparisons(cases, truth)


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit(f"The public data is absent from {DATA}; set DEMUR_DATA.")
    main(sys.argv[1] if sys.argv[1:] else "")
