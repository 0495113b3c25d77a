"""How often a reader is right, with an interval that repeated rows cannot shrink."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mining.compiled import Flags, Floats, Ints

_Z = 1.959964  # a 95% interval
ENOUGH = 30  # independent guesses; fewer say little


@dataclass(frozen=True)
class Rate:
    """A share of right guesses and its 95% interval, worth `guesses` independent ones."""

    value: float
    low: float
    high: float
    guesses: float

    @property
    def reliable(self) -> bool:
        return self.guesses >= ENOUGH

    def to_json(self) -> dict[str, Any]:
        return {"rate": self.value, "interval": [self.low, self.high], "reliable": self.reliable}


@dataclass(frozen=True, eq=False)
class Credits:
    """A reader's credit for the cell in each of `rows`. Cells of a cluster are not independent."""

    credit: Floats
    clusters: Ints
    rows: Ints

    @property
    def mean(self) -> float:
        return float(self.credit.mean())

    def take(self, cells: Flags) -> Credits:
        return Credits(self.credit[cells], self.clusters[cells], self.rows[cells])


def best_of(*readers: Credits) -> Credits:
    return max(readers, key=lambda scores: scores.mean)


def pooled_rate(samples: Sequence[Credits], cells: Sequence[int]) -> Rate:
    """The rate over several columns, where each sample stands for that many cells.

    The interval is Wilson's, at the sample size that the variance between clusters implies.
    """
    sizes = [len(scores.credit) for scores in samples]
    weights = np.repeat(np.divide(cells, sizes) / sum(cells), sizes)
    credit = np.concatenate([scores.credit for scores in samples])
    clusters = np.unique(np.concatenate([s.clusters for s in samples]), return_inverse=True)[1]
    value = float(np.average(credit, weights=weights))
    variance = float(np.square(np.bincount(clusters, weights * (credit - value))).sum())
    if variance > 1e-18:
        guesses = min(value * (1 - value) / variance, 1 / float(np.square(weights).sum()))
    else:  # every cluster did the same, so each counts once
        guesses = 1 / float(np.square(np.bincount(clusters, weights)).sum())
    if clusters.max() < ENOUGH:  # too few clusters to trust their variance
        guesses = min(guesses, float(clusters.max() + 1))
    return Rate(value, *_wilson(value, guesses), guesses)


def _wilson(share: float, size: float) -> tuple[float, float]:
    prior = _Z**2 / size
    centre = (share + prior / 2) / (1 + prior)
    reach = math.sqrt(prior * max(share * (1 - share), 0) + prior**2 / 4) / (1 + prior)
    return max(min(centre - reach, share), 0.0), min(max(centre + reach, share), 1.0)
