"""Votes on items whose truth is known, as a table of items by judges."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from demur.core.errors import InputError
from demur.core.evidence import Truth, Verdict, Vote
from demur.core.rates import Rate, wilson
from demur.core.routing import NOT_ASKED

Mask = NDArray[np.bool_]

MOST_JUDGES = 64
FEWEST_GROUPS = 10
"""With fewer, the start of an id names a suite or a folder, and says nothing about kinship."""

_CODES = {verdict: code for code, verdict in enumerate(Verdict, 1)}


@dataclass(frozen=True, slots=True)
class LabelledVotes:
    id: str
    votes: tuple[Vote, ...]
    truth: Truth
    weight: float = 1.0
    """How many items it stands for."""


class VoteSample:
    def __init__(self, labelled: Iterable[LabelledVotes]) -> None:
        columns: dict[str, int] = {}
        ids, bad, weights, cells = [], [], [], bytearray()
        for one in labelled:
            row = bytearray(MOST_JUDGES)
            for vote in one.votes:
                if vote.cause not in NOT_ASKED:
                    if (column := columns.setdefault(vote.judge, len(columns))) == MOST_JUDGES:
                        raise InputError(f"the votes name more than the limit of {MOST_JUDGES} judges")
                    row[column] = _CODES[vote.verdict]
            ids.append(one.id)
            bad.append(one.truth is Truth.BAD)
            weights.append(one.weight)
            cells += row
        table = np.frombuffer(cells, dtype=np.uint8).reshape(-1, MOST_JUDGES)
        self._verdicts = {judge: table[:, column].copy() for judge, column in columns.items()}
        self.judges = tuple(columns)
        self.bad: Mask = np.array(bad, dtype=np.bool_)
        self.weights = np.array(weights)
        self.groups = _groups(ids)

    def said(self, judge: str, verdict: Verdict) -> Mask:
        return np.equal(self._verdicts[judge], _CODES[verdict])

    def asked(self, judge: str) -> Mask:
        return self._verdicts[judge] > 0

    def answered(self, judge: str) -> Mask:
        return self.asked(judge) & ~self.said(judge, Verdict.ABSTAIN)

    def share(self, hits: Mask, among: Mask) -> float:
        return float(self.weights[hits & among].sum() / self.weights[among].sum())

    def rate(self, hits: Mask, among: Mask) -> Rate | None:
        if not among.any():
            return None
        share = self.share(hits, among)
        low, high = wilson(share, self.effective_size(hits, among))
        return Rate(share, low, high, int((hits & among).sum()), int(among.sum()))

    def effective_size(self, hits: Mask, among: Mask) -> float:
        """The number of independent items that would say as much, given the weights and related items."""
        share, weights, groups = self.share(hits, among), self.weights[among], self.groups[among]
        total = weights.sum()
        variance = np.square(np.bincount(groups, weights * (hits[among] - share))).sum() / total**2
        unrelated = total**2 / np.square(weights).sum()
        return float(min(unrelated, share * (1 - share) / variance) if variance > 1e-18 else unrelated)


def _groups(ids: Sequence[str]) -> NDArray[np.intp]:
    """Items are related if their ids agree up to the last slash. Groups are numbered in sorted order."""
    names = [item_id.rpartition("/")[0] or item_id for item_id in ids]
    if len(set(names)) < FEWEST_GROUPS:
        names = list(ids)
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.array([numbers[name] for name in names], dtype=np.intp)
