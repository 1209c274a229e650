"""How often the two escape bounds are broken, how far they lie above the truth, and what a target takes.

python benchmarks/bound.py
"""

import argparse
import random
from statistics import median

import numpy as np
from votes import slack, synthetic_case

from demur.diagnostics.replay.simulation import PolicyRun, Replay, ReplaySettings
from demur.risk.bounds import ERROR, MIXTURE, payoffs

ORDERS = ("shuffled", "classes in blocks", "drift")
CLASSES = 20
# Each with its max_escape. The policies that learn are slow, and so come up less often.
POLICIES = (("D", None), ("D+T2", None)) * 3 + (("learned", None), ("D", 0.2))
AUDIT = 0.1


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
        yield synthetic_case(item_class, draw.random() < (0.5 if bad else 0.2), bad)


def ruled_out(counts, chance, target):
    """The test that the bound inverts, for arrays of counts whose last axis is in the order of `Payoff`."""
    log_wealth = counts @ np.array(payoffs(chance, target)).T + [bet.log_prior for bet in MIXTURE]
    return np.exp(np.minimum(log_wealth, 50)).sum(axis=-1) >= 1 / ERROR


def broken_at_each_pass(bad, audited, chance, target):
    counts = np.stack((bad & audited, ~bad & audited, bad & ~audited, ~bad & ~audited), axis=-1).cumsum(
        axis=0
    )
    return ruled_out(counts, chance, target) & (counts[:, 2] > 0)


def simulate(order, seed):
    draw = random.Random(f"{order} {seed}")
    policy, target = POLICIES[seed % len(POLICIES)]
    settings = ReplaySettings(
        audit=draw.choice((0.05, 0.1, 0.3)), max_escape=target, seed=draw.getrandbits(32)
    )
    run = PolicyRun(policy, settings)
    replay, passes = Replay(settings, [run]), []
    for case in stream(order, draw):
        escalated = run.escalated
        replay.take(case)
        if run.escalated == escalated:
            passes.append((case.is_miss, replay.drawn))
    broken = broken_at_each_pass(*np.array(passes, dtype=bool).reshape(-1, 2).T, settings.audit, target)
    running, exact = slack(run)
    assert not passes or broken[-1] == (running < 0), "the arrays and the bound disagree"
    return broken.any(), running, exact


def coverage(runs):
    print(f"{runs:,} simulations each. Running bound: broken at any pass, at the end, median slack.")
    print("Exact bound: broken, median slack.")
    for order in ORDERS:
        ever, running, exact = map(
            np.array, zip(*(simulate(order, seed) for seed in range(runs)), strict=True)
        )
        print(
            f"{order:18} {ever.mean():5.1%} {(running < 0).mean():5.1%} {median(running):5.1f}"
            f"   {(exact < 0).mean():5.1%} {median(exact):5.1f}",
            flush=True,
        )


def audits_to_show(rate, target, aimed_at, runs, most=400):
    """For each run, the audits after which the bound is first at most `target`, or infinity."""
    draw = np.random.default_rng(0)
    passes, audits = draw.geometric(AUDIT, (runs, most)).cumsum(axis=1), np.arange(1, most + 1)
    found = (draw.random((runs, most)) < rate).cumsum(axis=1)
    too_many = np.floor(target * passes + 1e-9) - found + 1
    counts = np.stack((found, audits - found, too_many, passes - audits - too_many), axis=-1)
    shown = np.array([ruled_out(run, AUDIT, aimed_at) for run in counts]) & (too_many > 0)
    return np.where(shown.any(axis=1), shown.argmax(axis=1) + 1, np.inf)


def targets(runs):
    print(f"A true rate of 1% and max_escape = 0.05, {runs:,} runs: audits until it is shown")
    for label, aimed_at in (("set beforehand", 0.05), ("set afterwards", None)):
        needed = np.sort(audits_to_show(0.01, 0.05, aimed_at, runs))
        print(
            f"{label}: median {needed[runs // 2]:.0f}, in 80% of runs {needed[int(0.8 * runs)]:.0f}, "
            f"within 170 in {(needed <= 170).mean():.1%}"
        )
    draw = np.random.default_rng(1)
    broken = [
        broken_at_each_pass(draw.random(3000) < 0.055, draw.random(3000) < AUDIT, AUDIT, 0.05).any()
        for _ in range(runs)
    ]
    print(
        f"A true rate of 5.5%, just over that target: broken at any of 3,000 passes in {np.mean(broken):.1%}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400, help="for each of the three orders")
    runs = parser.parse_args().runs
    targets(5 * runs)
    coverage(runs)
