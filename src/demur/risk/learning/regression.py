"""Bayesian logistic regression, one observation at a time, over whatever features turn up."""

from collections.abc import Sequence
from math import exp, pi, sqrt
from typing import NamedTuple

import numpy as np

MOST_FEATURES = 200
"""Past this, the feature unseen for longest goes back to its prior, so an update has a bounded cost."""


class Feature(NamedTuple):
    """A feature is something that may bear on the odds, with the normal prior of its weight."""

    kind: str
    subject: str
    mean: float
    spread: float


Terms = Sequence[tuple[Feature, float]]


def logistic(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -30.0)))


def moderation(variance: float) -> float:
    """Uncertain log odds are divided by this, which draws the chance toward a half."""
    return sqrt(1 + pi * variance / 8)


class BayesianLogistic:
    """A normal posterior over the weights. Each drifts back to its prior over `memory` observations."""

    def __init__(self, memory: float) -> None:
        self._kept = 1 - 1 / memory
        self._slots: dict[Feature, int] = {}
        self._shift = np.zeros(0)
        """How far each weight's mean is from its prior's."""
        self._shifts: list[float] = []
        self._covariance = np.zeros((0, 0))
        self._prior_variance = np.zeros(0)

    def __contains__(self, feature: Feature) -> bool:
        return feature in self._slots

    def weight(self, feature: Feature) -> float:
        slot = self._slots.get(feature)
        return feature.mean if slot is None else feature.mean + self._shifts[slot]

    def log_odds(self, terms: Terms) -> float:
        return sum(self.weight(feature) * value for feature, value in terms)

    def variance(self, terms: Terms) -> float:
        """The posterior variance of the log odds."""
        total, covariance = 0.0, self._covariance.item
        seen: list[tuple[int, float]] = []
        for feature, value in terms:
            if (slot := self._slots.get(feature)) is None:
                total += (feature.spread * value) ** 2
                continue
            shared = sum(covariance(slot, other) * times for other, times in seen)
            total += value * (value * covariance(slot, slot) + 2 * shared)
            seen.append((slot, value))
        return total

    def observe(self, terms: Terms, happened: bool, weight: float = 1.0) -> None:
        """A Kalman step on the likelihood, linearised where the posterior expects the outcome."""
        terms = terms[:MOST_FEATURES]
        slots, values = [self._slot(feature) for feature, _ in terms], np.array([value for _, value in terms])
        self._shifts = self._shift.tolist()
        gain = values @ self._covariance[slots]
        variance = float(gain[slots] @ values)
        divisor = moderation(variance)
        expected = logistic(self.log_odds(terms) / divisor)
        curvature = weight * expected * (1 - expected) / divisor
        damping = 1 + curvature * variance
        self._shift += gain * (weight * (happened - expected) / damping)
        self._covariance -= np.outer(gain, gain * (curvature / damping))
        self._forget()
        self._shifts = self._shift.tolist()

    def _forget(self) -> None:
        self._shift *= self._kept
        self._covariance *= self._kept**2
        self._covariance.flat[:: len(self._shift) + 1] += (1 - self._kept**2) * self._prior_variance

    def _slot(self, feature: Feature) -> int:
        """The dictionary's order is that of last use."""
        slot = self._slots.pop(feature, None)
        if slot is None:
            slot = self._free_slot()
            self._shift[slot] = self._covariance[slot] = self._covariance[:, slot] = 0
            self._covariance[slot, slot] = self._prior_variance[slot] = feature.spread**2
        self._slots[feature] = slot
        return slot

    def _free_slot(self) -> int:
        if len(self._shift) == MOST_FEATURES:
            return self._slots.pop(next(iter(self._slots)))
        self._shift, self._prior_variance = np.append(self._shift, 0), np.append(self._prior_variance, 0)
        self._covariance = np.pad(self._covariance, (0, 1))
        return len(self._shift) - 1
