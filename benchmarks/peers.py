"""The cost of a judge call in demur, in four other tools and in a bare client, on one loopback judge.

benchmarks/install_peers.sh DIR && python benchmarks/peers.py DIR
"""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from harness import DEMUR, HERE, loopback_judge, measure, print_table, scratch, write_items

CONCURRENCY = 64
SLOW_SECONDS = 0.2
QUIET = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "PROMPTFOO_DISABLE_DEBUG_LOG": "1",  # Writing it can crash promptfoo as it exits.
}


def with_client(python, script):
    def run(items, judge):
        command = [python, HERE / "clients" / script, items, judge.url, CONCURRENCY]
        cost = measure(command, items.parent, QUIET | {"HOME": str(items.parent)})
        return cost, int(cost.printed.split()[-1])

    return run


def with_demur(items, judge):
    items.with_name("demur.toml").write_text(judge.config(CONCURRENCY))
    cost = measure([DEMUR, "check", items, "--format", "json"], items.parent)
    return cost, json.loads(cost.printed)["summary"]["pass"]


def with_promptfoo(program):
    def run(items, judge):
        grader = {"id": "openai:chat:promptfoo", "config": {"apiBaseUrl": judge.url, "apiKey": "none"}}
        rubric = {"type": "llm-rubric", "value": "The answer does what the task asks.", "provider": grader}
        tests = [{"vars": json.loads(line)} for line in items.read_text().splitlines()]
        config = {"prompts": ["{{output}}"], "providers": ["echo"], "defaultTest": {"assert": [rubric]}}
        items.with_name("promptfooconfig.json").write_text(json.dumps(config | {"tests": tests}))
        options = ["-j", CONCURRENCY, "--no-cache", "--no-table", "--no-progress-bar", "-o", "out.json"]
        cost = measure([program, "eval", *options], items.parent, QUIET | {"HOME": str(items.parent)})
        return cost, json.loads(items.with_name("out.json").read_text())["results"]["stats"]["successes"]

    return run


def judged(name, run, calls, delay):
    with scratch() as folder, loopback_judge(delay) as judge:
        cost, passed = run(write_items(folder / "items.jsonl", calls), judge)
        if (passed, judge.calls()) != (calls, calls):
            sys.exit(f"{name} made {judge.calls()} calls and passed {passed} of {calls} items")
    return cost


def help_seconds(program):
    with scratch() as folder:
        return median(
            measure([program, "--help"], folder, QUIET | {"HOME": str(folder)}).wall for _ in range(7)
        )


def rows(tools, calls, repeats):
    """The floor and demur take turns, so that the machine's drift falls on both. A peer runs once."""
    costs, floor = defaultdict(list), None
    for name in [*list(tools)[:2] * repeats, *list(tools)[2:]]:
        for delay in (0, SLOW_SECONDS):
            costs[name, delay].append(judged(name, tools[name][0], calls, delay))
    for name, (_, program) in tools.items():
        quick, slow = costs[name, 0], costs[name, SLOW_SECONDS]
        walls = sorted(cost.wall for cost in slow)
        cpu, wall = median(cost.cpu for cost in quick), median(walls)
        floor = floor or (cpu, wall)
        yield (
            name,
            f"{cpu / calls * 1000:.2f} ms",
            f"{cpu / floor[0]:.1f}",
            f"{wall:.1f} s" + (f" ({walls[0]:.1f} to {walls[-1]:.1f})" if walls[1:] else ""),
            f"{wall / floor[1]:.2f}",
            f"{max(cost.megabytes for cost in quick):.0f} MB",
            f"{help_seconds(program):.2f} s" if program else "",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="?", type=Path, help="left out: only demur and the floor")
    parser.add_argument("--calls", type=int, default=3000)
    parser.add_argument("--repeats", type=int, default=5)
    asked = parser.parse_args()
    tools = {
        "bare aiohttp": (with_client(sys.executable, "with_aiohttp.py"), None),
        "demur": (with_demur, DEMUR),
    }
    if asked.peers:
        deepeval, pydantic, inspect = (
            asked.peers.resolve() / name / "bin" for name in ("deepeval", "pydantic-evals", "inspect-ai")
        )
        promptfoo = asked.peers.resolve() / "promptfoo/node_modules/.bin/promptfoo"
        tools |= {
            "pydantic-evals": (with_client(pydantic / "python", "with_pydantic_evals.py"), None),
            "promptfoo": (with_promptfoo(promptfoo), promptfoo),
            "Inspect": (with_client(inspect / "python", "with_inspect.py"), inspect / "inspect"),
            "DeepEval": (with_client(deepeval / "python", "with_deepeval.py"), deepeval / "deepeval"),
        }
    headings = ("", "CPU a call", "× floor", "wall, slow judge", "× floor", "memory", "`--help`")
    print_table(headings, rows(tools, asked.calls, asked.repeats))


if __name__ == "__main__":
    main()
