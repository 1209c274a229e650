"""Misses caught, review load and the bounds' slack for each policy, on four public sets of recorded votes.

python benchmarks/policies.py             the sets as they are: file order, no history, 20 seeds
python benchmarks/policies.py --derived   other panels, orders and sizes made from the same files
"""

import argparse
import random
from dataclasses import replace
from statistics import mean, median, stdev

from votes import SETS, cases, in_blocks, play, recorded, slack

from demur.diagnostics.replay.simulation import ReplaySettings

ROWS = (("D", False), ("D+T2", False), ("learned", False), ("learned", True))


def as_recorded(seeds):
    gains, slacks = {False: [], True: []}, {}
    print(f"{'set':11} {'policy':17} {'caught %':>12} {'load %':>7} {'most':>6} {'calls':>6}")
    for name in SETS:
        some, caught_by_d = cases(recorded(name)), None
        for policy, deepen in ROWS:
            runs = [play(some, ReplaySettings(deepen=deepen, seed=seed), policy) for seed in range(seeds)]
            caught = [100 * run.trials[0].caught / run.misses for run in runs]
            loads = [100 * run.trials[0].escalated / run.accepted for run in runs]
            calls = mean(run.trials[0].extra_calls / run.accepted for run in runs)
            slacks.setdefault((policy, deepen), []).extend(slack(run.trials[0]) for run in runs)
            caught_by_d = caught_by_d or mean(caught)
            if policy == "learned":
                gains[deepen].append(mean(caught) - caught_by_d)
            print(
                f"{name:11} {policy + ', deepened' * deepen:17} {mean(caught):6.1f} ± {stdev(caught):3.1f} "
                f"{mean(loads):7.1f} {max(loads):6.1f} {calls:6.2f}",
                flush=True,
            )
    for deepen, gained in gains.items():
        print(f"learned{', deepened' * deepen}: {mean(gained):+.1f} points on D, {min(gained):+.1f} at worst")
    for (policy, deepen), found in slacks.items():
        running, exact = (
            f"{median(each):.1f} (broken in {sum(one < 0 for one in each)} of {len(each)})"
            for each in zip(*found, strict=True)
        )
        print(f"{policy}{', deepened' * deepen}: median slack {running}, and of the exact bound {exact}")


def variants(items, draw):
    """A random panel of the set's judges, on up to 1,500 of its items in a random order."""
    seats = len(items[0].votes)
    items = draw.sample(items, min(len(items), 1500))
    some = cases(items, draw.sample(range(seats), seats))
    yield "another panel", some
    yield "400 items", some[:400]
    yield "classes in blocks", in_blocks(some, draw)
    # The names stay, but halfway through other judges are behind them.
    order, half = draw.sample(range(seats), seats), len(items) // 2
    yield "judges swapped halfway", cases(items[:half]) + cases(renamed(item, order) for item in items[half:])


def renamed(item, order):
    votes = (replace(item.votes[n], judge=vote.judge) for vote, n in zip(item.votes, order, strict=True))
    return replace(item, votes=tuple(votes))


def derived(seeds):
    gains = {}
    for name in SETS:
        items = recorded(name)
        for seed in range(seeds):
            for variant, some in variants(items, random.Random(f"{name} {seed}")):
                for deepen in (False, True):
                    run = play(some, ReplaySettings(deepen=deepen, seed=seed), "D", "learned")
                    d, learned = run.trials
                    assert learned.escalated <= d.escalated and learned.extra_calls <= 2 * run.accepted
                    gain = 100 * (learned.caught - d.caught) / max(1, run.misses)
                    gains.setdefault((variant, deepen), []).append(gain)
    print(f"Points of the misses caught beyond D's, over {len(SETS) * seeds} runs each")
    for (variant, deepen), gained in gains.items():
        print(
            f"{variant + ', deepened' * deepen:33} {mean(gained):+5.1f} ± {stdev(gained):4.1f}  "
            f"worst {min(gained):+5.1f}, over 2 points behind in {sum(gain < -2 for gain in gained)}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--derived", action="store_true")
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    (derived if arguments.derived else as_recorded)(arguments.seeds)
