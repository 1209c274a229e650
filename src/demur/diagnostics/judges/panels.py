"""The panel that catches most for its cost: chosen on half of the items, and scored on the other half.

A panel stops an item unless all its members pass it. Its margin is the share of bad items that it stops
less the share of good ones, so a judge that fails everything earns nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from random import Random

import numpy as np

from demur.core.evidence import Verdict
from demur.core.rates import Rate
from demur.diagnostics.judges.sample import Mask, VoteSample

LARGEST_PANEL = 5
MOST_CANDIDATES = 12
FEWEST_OF_EACH = 10
"""Each half of the items needs this many bad ones, and this many good ones."""

Members = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ScoredPanel:
    judges: Members
    cost: float
    caught: Rate | None
    false_alarms: Rate | None


@dataclass(frozen=True, slots=True)
class PanelChoice:
    suggested: ScoredPanel
    """The cheapest panel whose margin is within a standard error of the best."""
    frontier: tuple[ScoredPanel, ...]
    """The panels that beat every cheaper one on the half that chose them, cheapest first."""
    present: ScoredPanel | None
    priced: bool
    """Whether the costs are prices. If not, they are numbers of calls."""
    chosen_on: int
    scored_on: int


def choose_panel(
    sample: VoteSample, present: Sequence[str], prices: Mapping[str, float]
) -> PanelChoice | None:
    """Gives None where there are too few judges or items to choose, or no panel is better than a coin."""
    candidates, common = _comparable(sample)
    first_half = _half(sample)
    choosing, scoring = common & first_half, common & ~first_half
    sizes = [(half & truth).sum() for half in (choosing, scoring) for truth in (sample.bad, ~sample.bad)]
    if len(candidates) < 2 or min(sizes) < FEWEST_OF_EACH:
        return None
    priced = prices.keys() >= set(candidates) and any(prices[judge] for judge in candidates)
    passed = {judge: sample.said(judge, Verdict.PASS) for judge in candidates}

    def stopped(members: Members) -> Mask:
        stops: Mask = ~np.logical_and.reduce([passed[judge] for judge in members])
        return stops

    def cost(members: Members) -> float:
        return sum(prices[judge] for judge in members) if priced else len(members)

    def scored(members: Members) -> ScoredPanel:
        rates = (sample.rate(stopped(members), scoring & truth) for truth in (sample.bad, ~sample.bad))
        return ScoredPanel(members, cost(members), *rates)

    margins = {
        members: _margin(sample, stopped(members), choosing)
        for size in range(1, LARGEST_PANEL + 1)
        for members in combinations(candidates, size)
    }
    frontier: list[Members] = []
    for members in sorted(margins, key=lambda members: (cost(members), -margins[members])):
        if margins[members] > (margins[frontier[-1]] if frontier else 0):
            frontier.append(members)
    if not frontier:
        return None
    enough = margins[frontier[-1]] - _standard_error(sample, stopped(frontier[-1]), choosing)
    return PanelChoice(
        scored(next(members for members in frontier if margins[members] >= enough)),
        tuple(map(scored, frontier)),
        scored(tuple(present)) if present and set(present) <= set(candidates) else None,
        priced,
        int(choosing.sum()),
        int(scoring.sum()),
    )


def _comparable(sample: VoteSample) -> tuple[list[str], Mask]:
    """The busiest judges, and the items that all of them were asked about: at least half of the first's."""
    busiest = sorted(sample.judges, key=lambda judge: -sample.asked(judge).sum())
    common = sample.asked(busiest[0])
    least, kept = common.sum() / 2, set[str]()
    for judge in busiest:
        if len(kept) < MOST_CANDIDATES and (narrower := common & sample.asked(judge)).sum() >= least:
            common = narrower
            kept.add(judge)
    return [judge for judge in sample.judges if judge in kept], common


def _half(sample: VoteSample) -> Mask:
    """Half of the groups of related items, which is the same in whatever order the items came."""
    groups = int(sample.groups.max()) + 1
    return np.isin(sample.groups, Random(0).sample(range(groups), groups // 2))


def _margin(sample: VoteSample, stopped: Mask, among: Mask) -> float:
    return sample.share(stopped, among & sample.bad) - sample.share(stopped, among & ~sample.bad)


def _standard_error(sample: VoteSample, stopped: Mask, among: Mask) -> float:
    parts = (among & sample.bad, among & ~sample.bad)
    shares = ((sample.share(stopped, part), sample.effective_size(stopped, part)) for part in parts)
    return sqrt(sum(share * (1 - share) / size for share, size in shares))
