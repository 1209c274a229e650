"""How often the escape bound is broken, and how far it lies above the truth.

python benchmarks/bound.py
"""

import argparse
import random
from functools import cache
from statistics import median

from votes import SETS, cases, play, recorded

from demur.core.evidence import Evidence, Truth, Verdict, Vote
from demur.diagnostics.replay.simulation import Case, Replay, Settings, Trial

ORDERS = ("shuffled", "classes in blocks", "drift")
CLASSES = 20
# Each with its max_escape.
POLICIES = (("D", None), ("D+T2", None), ("learned", None), ("D", 0.2))


@cache
def case(item_class, split, bad):
    verdicts = (Verdict.PASS, Verdict.PASS, Verdict.FAIL if split else Verdict.PASS)
    votes = tuple(Vote(f"judge-{seat}", verdict) for seat, verdict in enumerate(verdicts))
    return Case(Evidence(f"class-{item_class}", votes), {}, Truth.BAD if bad else Truth.GOOD)


def stream(order, draw):
    count, usual = draw.choice((200, 500, 1000)), draw.choice((0.02, 0.1, 0.3, 0.6))
    rates = [draw.betavariate(2 * usual, 2 * (1 - usual)) for _ in range(CLASSES)]
    turn = draw.randrange(count)
    for place in range(count):
        item_class = place * CLASSES // count if order == "classes in blocks" else draw.randrange(CLASSES)
        rate = rates[item_class]
        if order == "drift":
            # Good work creeps toward the usual rates, then suddenly gets much worse.
            rate = rate * place / turn if place < turn else min(1, rates[-item_class] + 0.3)
        bad = draw.random() < rate
        yield case(item_class, draw.random() < (0.5 if bad else 0.2), bad)


def is_broken(trial):
    return trial.escaped > 0 and trial.audits.holds((trial.escaped - 1) / trial.audits.total.passes)


def slack(trial):
    """In points. No bound says as much as a bound of 1."""
    return 100 * ((trial.audits.bound() or 1) - trial.escaped / max(1, trial.audits.total.passes))


def simulate(order, seed):
    draw = random.Random(f"{order} {seed}")
    policy, max_escape = POLICIES[seed % len(POLICIES)]
    settings = Settings(audit=draw.choice((0.05, 0.1, 0.3)), max_escape=max_escape, seed=draw.getrandbits(32))
    trial = Trial(policy, settings)
    replay, ever = Replay(settings, [trial]), False
    for one in stream(order, draw):
        replay.take(one)
        # A good item that is not audited can only widen the bound's margin.
        ever = ever or ((one.is_miss or replay.drawn) and is_broken(trial))
    return ever, is_broken(trial), slack(trial)


def main(runs, seeds):
    print(f"{runs:,} simulations each: broken at any item, broken at the end, median slack")
    for order in ORDERS:
        ever, at_end, slacks = zip(*(simulate(order, seed) for seed in range(runs)), strict=True)
        print(
            f"{order:18} {sum(ever) / runs:5.1%} {sum(at_end) / runs:5.1%} {median(slacks):5.1f}", flush=True
        )
    print(f"Median slack in points over {seeds} seeds, at an audit of 10%")
    sets = {name: cases(recorded(name)) for name in SETS}
    for policy, deepen in (("D", False), ("learned", True)):
        slacks = {
            name: [
                slack(play(some, Settings(deepen=deepen, seed=seed), policy).trials[0])
                for seed in range(seeds)
            ]
            for name, some in sets.items()
        }
        pooled = [one for found in slacks.values() for one in found]
        medians = ", ".join(f"{name} {median(found):.1f}" for name, found in slacks.items())
        print(f"{policy:8} {medians}; all {median(pooled):.1f}; broken in {sum(one < 0 for one in pooled)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seeds", type=int, default=20)
    main(**vars(parser.parse_args()))
