"""Review load against escapes under the default policy, on seeded streams of five classes.

python benchmarks/sampling.py                                prints the table
python benchmarks/sampling.py --plot docs/images/load.png    draws the picture
"""

import argparse
import random
from statistics import fmean
from typing import NamedTuple

from votes import synthetic_case

from demur.diagnostics.replay.simulation import PolicyRun, ReplaySettings

ITEMS, CLASSES = 10_000, 5
USUAL_RATE, TURNED_RATE = 0.01, 0.4
PLOTTED_RATES = (0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3)
LABELLED_RATES = (0.01, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3)
DEFAULT = ReplaySettings()
FOR_EVER = ReplaySettings(outgoing_limit=0)


class Shares(NamedTuple):
    """`caught` is a share of the misses, and the others are shares of the items."""

    load: float
    seen: float
    escaped: float
    caught: float


def play(settings, seed, rate, turn=None, counted_from=0, policy="D+T2"):
    """Every item is a unanimous pass. From item `turn` on, one class is far worse."""
    draw, run = random.Random(seed), PolicyRun(policy, settings)
    escalated = audited = misses = caught = 0
    for place in range(ITEMS):
        item_class = draw.randrange(CLASSES)
        turned = turn is not None and place >= turn and item_class == 0
        bad, drawn = draw.random() < (TURNED_RATE if turned else rate), draw.random() < settings.audit
        held = run.take(synthetic_case(item_class, False, bad), drawn=drawn)
        if place >= counted_from:
            escalated, audited = escalated + held, audited + (drawn and not held)
            misses, caught = misses + bad, caught + (bad and held)
    items = ITEMS - counted_from
    return Shares(
        escalated / items, (escalated + audited) / items, (misses - caught) / items, caught / misses
    )


def mean(runs):
    return Shares(*map(fmean, zip(*runs, strict=True)))


def table(seeds):
    half = ITEMS // 2
    streams = {
        "1% bad": (USUAL_RATE,),
        "2% bad": (0.02,),
        "one class 40% bad throughout": (USUAL_RATE, 0),
        "it turns halfway, from then on": (USUAL_RATE, half, half),
        "it turns halfway, whole stream": (USUAL_RATE, half),
    }
    print(f"Means of {seeds} streams of {ITEMS:,}: load (worst), with audits, escaped, caught (worst)")
    for name, stream in streams.items():
        for label, settings in (("default", DEFAULT), ("for ever", FOR_EVER)):
            runs = [play(settings, seed, *stream) for seed in range(seeds)]
            load, seen, escaped, caught = mean(runs)
            print(
                f"{name:31} {label:8} {load:6.1%} ({max(run.load for run in runs):5.1%}) {seen:6.1%} "
                f"{escaped:6.2%} {caught:6.1%} ({min(run.caught for run in runs):5.1%})",
                flush=True,
            )


def plot(path, seeds):
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(7, 4.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    lines = (
        ("The defaults", DEFAULT, "D+T2", "#0072b2", (4, -11)),
        ("Review only when judges disagree", DEFAULT, "D", "#d55e00", (-22, -3)),
    )
    for label, settings, policy, colour, offset in lines:
        points = {
            rate: mean(play(settings, seed, rate, policy=policy) for seed in range(seeds))
            for rate in PLOTTED_RATES
        }
        across, up = [point.seen for point in points.values()], [point.escaped for point in points.values()]
        axes.plot(across, up, ".-", color=colour, label=label)
        for rate in LABELLED_RATES:
            place = points[rate].seen, points[rate].escaped
            # Past the peak, the line itself runs through the usual place.
            shift = (-20, -11) if place[0] > 0.5 else offset
            axes.annotate(f"{rate:.0%}", place, shift, textcoords="offset points", color=colour, size=8)
    axes.axhline(
        DEFAULT.outgoing_limit, color="grey", linestyle=":", label="The stated limit (outgoing_limit)"
    )
    axes.set(xlim=(0, 1), ylim=(0, 0.21), xlabel="Items that a person sees, audits included")
    axes.set(ylabel="Items that are bad and escape", yticks=[step * 0.04 for step in range(6)])
    axes.set_title("Each label is the share of items that all judges pass wrongly", size=10)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="upper right", frameon=False)
    figure.savefig(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--plot", metavar="FILE")
    arguments = parser.parse_args()
    if arguments.plot:
        plot(arguments.plot, max(1, arguments.seeds // 2))
    else:
        table(arguments.seeds)
