"""Recorded and synthetic votes for the routing benchmarks.

python benchmarks/votes.py > examples/votes.jsonl     writes the synthetic example again
"""

import json
import random
import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache

from harness import public_data

from demur.agents.records import read_items
from demur.core.evidence import Evidence, Truth, Verdict, Vote
from demur.diagnostics.replay.simulation import PolicyRun, RecordedItem, Replay, case_of

SETS = ("llmbar", "faithbench", "summeval", "judgebench")

BAD_SHARES = {"refund": 0.45, "booking": 0.3, "summary": 0.2, "lookup": 0.08}
# For each judge, its chance of failing a good item, a plainly bad one, and a bad one that reads well.
JUDGES = {
    "strict": (0.25, 0.9, 0.3),
    "balanced": (0.05, 0.85, 0.2),
    "lenient": (0.03, 0.6, 0.05),
    "spare-echo": (0.1, 0.8, 0.1),
    "spare-other-family": (0.08, 0.8, 0.7),
}


def recorded(name):
    return list(read_items(public_data("votes") / f"{name}.jsonl", truths=True))


def cases(items, order=None):
    """`order` seats the judges anew: its first three are the panel."""
    seated = (replace(item, votes=tuple(item.votes[n] for n in order)) for item in items) if order else items
    return [case_of(item, item.truth, 3, ignore_abstentions=False) for item in seated]


@cache
def synthetic_case(item_class, split, bad):
    verdicts = (Verdict.PASS, Verdict.PASS, Verdict.FAIL if split else Verdict.PASS)
    votes = tuple(Vote(f"judge-{seat}", verdict) for seat, verdict in enumerate(verdicts))
    return RecordedItem(Evidence(f"class-{item_class}", votes), {}, Truth.BAD if bad else Truth.GOOD)


def slack(run):
    """The running bound and the exact one, less the true share, in points. No bound counts as 100%."""
    truth = run.escaped / max(1, run.audits.total.passes)
    return [
        100 * ((1 if bound is None else bound) - truth)
        for bound in (run.audits.bound(), run.audits.exact_bound())
    ]


def in_blocks(some_cases, draw):
    """One class after another."""
    place = defaultdict(draw.random)
    return sorted(some_cases, key=lambda case: place[case.evidence.item_class])


def play(some_cases, settings, *policies):
    replay = Replay(settings, [PolicyRun(policy, settings) for policy in policies])
    for case in some_cases:
        replay.take(case)
    return replay


def synthetic(count, seed=0):
    draw = random.Random(seed)
    for number in range(1, count + 1):
        item_class = draw.choice(list(BAD_SHARES))
        bad = draw.random() < BAD_SHARES[item_class]
        nature = draw.choice((1, 2)) if bad else 0
        votes = [
            {"judge": judge, "verdict": "fail" if draw.random() < fails[nature] else "pass"}
            for judge, fails in JUDGES.items()
        ]
        truth = "bad" if bad else "good"
        record = {"id": f"synthetic-{number}", "class": item_class, "votes": votes, "truth": truth}
        yield json.dumps(record, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    sys.stdout.writelines(synthetic(600))
