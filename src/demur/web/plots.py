"""The geometry of the plots, in percent of their area, so that they stretch and their text does not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

BAR_SHARE = 0.72
WIDEST_BAR = 8


@dataclass(frozen=True, slots=True)
class PlotBar:
    series: str
    label: str
    value: float
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Plot:
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]
    """A value for each label."""
    top: float
    marks: Sequence[PlotBar]


def columns(labels: Sequence[str], series: Mapping[str, Sequence[float]], *, stacked: bool = False) -> Plot:
    groups = list(zip(*series.values(), strict=True))
    top = round_top(max(sum(group) if stacked else max(group) for group in groups))
    slot = 100 / len(labels)
    filled = min(slot * BAR_SHARE, WIDEST_BAR)
    width = filled / (1 if stacked else len(series))
    marks = []
    for place, (label, group) in enumerate(zip(labels, groups, strict=True)):
        x, floor = slot * place + (slot - filled) / 2, 100.0
        for name, value in zip(series, group, strict=True):
            height = 100 * value / top
            if value:
                marks.append(PlotBar(name, label, value, x, floor - height, width, height))
            x, floor = (x, floor - height) if stacked else (x + width, floor)
    return Plot(labels, series, top, marks)


def round_top(highest: float) -> float:
    """The top of an axis: a round number whose half is round too."""
    if highest <= 0:
        return 2
    power = 10.0 ** math.floor(math.log10(highest))
    steps = (2, 4, 6, 8, 10) if power == 1 else (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10)
    return next(step * power for step in steps if step * power >= highest)
