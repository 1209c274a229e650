"""Bad runs caught and good runs flagged on public agent runs, with no config and with the airline policy.

python benchmarks/agents.py

A third of the groups (customers, or coding tasks) is set aside by a hash, and so is all of more.jsonl.
"""

import hashlib
import json
import sys
from collections import defaultdict

from harness import DEMUR, HERE, measure, public_data, scratch
from scipy.stats import binomtest

RUNS = public_data("agents")
SETS = ("airline", "retail", "coding", "more")
PARSE_ONLY = "import json, sys; [json.loads(line) for path in sys.argv[1:] for line in open(path, 'rb')]"


def labels(name):
    with (RUNS / f"{name}.truth.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            is_set_aside = int(hashlib.sha256(row["group"].encode()).hexdigest(), 16) % 3 == 0
            part = "more" if name == "more" else "set aside" if is_set_aside else "in view"
            yield row | {"part": part, "kind": row["id"].partition("-")[0]}


def share(flagged, rows, truth):
    runs = {row["id"] for row in rows if row["truth"] == truth}
    if not runs:
        return " " * 34
    test = binomtest(len(flagged & runs), len(runs))
    low, high = test.proportion_ci()
    return f"{test.k:3} of {test.n:3} {truth} ({test.statistic:.0%}, {low:.0%} to {high:.0%})".ljust(34)


def line(name, flagged, rows):
    print(f"  {name:22} {share(flagged, rows, 'bad')} {share(flagged, rows, 'good')}".rstrip())


def report(title, names, *options):
    files = [RUNS / f"{name}.jsonl" for name in names]
    floor = measure([sys.executable, "-c", PARSE_ONLY, *files]).cpu
    with scratch() as folder:
        cost = measure([DEMUR, "check", *files, "--format", "json", "--exit-zero", *options], folder)
    result = json.loads(cost.printed)
    print(f"{title}: {result['summary']}")
    print(f"  {cost.cpu:.1f} CPU s, {cost.cpu / floor:.0f} times that of only parsing the files")
    flagged = {item["id"] for item in result["items"] if item["outcome"] in ("review", "reject")}
    rows = [row for name in names for row in labels(name)]
    for part in sorted({row["part"] for row in rows}):
        of_part = [row for row in rows if row["part"] == part]
        line(part, flagged, of_part)
        for kind in sorted({row["kind"] for row in of_part}):
            line(f"  {kind}", flagged, [row for row in of_part if row["kind"] == kind])
    line("rejected", {item["id"] for item in result["items"] if item["outcome"] == "reject"}, rows)
    by_probe = defaultdict(set)
    for item in result["items"]:
        for finding in item["findings"]:
            by_probe[finding["probe"]].add(item["id"])
    for probe, runs in sorted(by_probe.items()):
        line(probe, runs, rows)


def rule_cost(steps):
    """The CPU seconds to check one run, every call of which a rule holds against all the calls before it."""
    messages = []
    for step in range(steps):
        call = {"id": str(step), "function": {"name": "refund", "arguments": json.dumps({"order": step})}}
        messages += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": "ok"}]
    rule = "!earlier.exists(c, c.tool == tool && c.args.order == args.order)"
    with scratch() as folder:
        (folder / "run.json").write_text(json.dumps({"messages": messages, "output": "Done."}))
        (folder / "demur.toml").write_text(f'[[rule]]\ntool = "refund"\nrequire = "{rule}"')
        return measure([DEMUR, "check", "run.json", "--exit-zero"], folder).cpu


if __name__ == "__main__":
    report("No config", SETS)
    report("Airline policy", ["airline"], "--config", HERE.parent / "examples" / "airline" / "demur.toml")
    start, short, long = map(rule_cost, (1, 1250, 5000))
    print(
        f"A rule with `earlier`: 4 times the steps take {(long - start) / (short - start):.1f} times the CPU"
    )
