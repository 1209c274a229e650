"""Draws the misses caught against the review load."""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from demur.diagnostics.replay.report import ReplayReport
from demur.diagnostics.replay.simulation import PolicyRun

LEARNED_COLOUR = "#0072b2"
FIXED_STYLES = (("s", "#d55e00"), ("^", "#009e73"), ("v", "#cc79a7"), ("D", "#e69f00"))


def save_plot(report: ReplayReport, target: Path) -> None:
    replay = report.replay

    def points(trials: Iterable[PolicyRun]) -> tuple[list[float], list[float]]:
        counts = [(trial.escalated, trial.caught) for trial in trials]
        loads = [escalated / max(1, replay.accepted) for escalated, _ in counts]
        return loads, [caught / max(1, replay.misses) for _, caught in counts]

    figure = Figure(figsize=(7, 4.6), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), ":", color="grey", label="review at random")
    if report.swept:
        axes.plot(*points(report.swept), ".-", color=LEARNED_COLOUR, label="learned, at other budgets")
    styles = cycle(FIXED_STYLES)
    for name, trial in report.trials.items():
        marker, colour = ("o", LEARNED_COLOUR) if name == "learned" else next(styles)
        axes.plot(*points([trial]), marker, color=colour, markersize=9, label=name, clip_on=False)
    title = f"{report.path.name if report.path else 'Decided items'}: "
    axes.set_title(f"{title}{replay.misses:,} misses among {replay.accepted:,} accepted", parse_math=False)
    axes.set(xlabel="Review load: accepted items sent to a person", ylabel="Misses caught")
    axes.set(xlim=(0, 1), ylim=(0, 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(target)
