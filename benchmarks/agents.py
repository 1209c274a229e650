"""Bad runs caught and good runs flagged on 222 public agent runs, with and without the airline policy.

python benchmarks/agents.py
"""

import json
import sys
from collections import defaultdict

from harness import DEMUR, HERE, measure, public_data, scratch
from scipy.stats import binomtest

RUNS = public_data("agents")
SETS = ("airline", "retail", "coding")
FILES = [RUNS / f"{name}.jsonl" for name in SETS]
PARSE_ONLY = "import json, sys; [json.loads(line) for path in sys.argv[1:] for line in open(path, 'rb')]"


def labels(name):
    with (RUNS / f"{name}.truth.jsonl").open(encoding="utf-8") as lines:
        return {row["id"]: row["truth"] for row in map(json.loads, lines)}


def share(flagged, truths, truth):
    runs = {run for run in truths if truths[run] == truth}
    test = binomtest(len(flagged & runs), len(runs))
    low, high = test.proportion_ci()
    return f"{test.k:3} of {test.n:3} {truth} ({test.statistic:.0%}, {low:.0%} to {high:.0%})".ljust(34)


def report(title, floor, *options):
    with scratch() as folder:
        cost = measure([DEMUR, "check", *FILES, "--format", "json", "--exit-zero", *options], folder)
    result = json.loads(cost.printed)
    by_probe = defaultdict(set)
    for item in result["items"]:
        for finding in item["findings"]:
            by_probe[finding["probe"]].add(item["id"])
    flagged = {item["id"] for item in result["items"] if item["outcome"] in ("review", "reject")}
    by_set = {name: labels(name) for name in SETS}
    everything = {run: truth for truths in by_set.values() for run, truth in truths.items()}
    rows = [("all", flagged, everything), *((name, flagged, truths) for name, truths in by_set.items())]
    rows += [(probe, runs, everything) for probe, runs in sorted(by_probe.items())]
    print(f"{title}: {result['summary']}")
    print(f"  {cost.cpu:.1f} CPU s, {cost.cpu / floor:.0f} times that of only parsing the files")
    for name, runs, truths in rows:
        print(f"  {name:20} {share(runs, truths, 'bad')} {share(runs, truths, 'good')}".rstrip())


def main():
    floor = measure([sys.executable, "-c", PARSE_ONLY, *FILES]).cpu
    report("No config", floor)
    report("Airline policy", floor, "--config", HERE.parent / "examples" / "airline" / "demur.toml")


if __name__ == "__main__":
    main()
