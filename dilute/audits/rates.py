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
class Marks:
    """A reader's credit for each cell, from 0 to 1. Cells of one `group` are not independent."""

    credit: Floats
    groups: Ints

    @property
    def mean(self) -> float:
        return float(self.credit.mean())

    def take(self, cells: Flags) -> Marks:
        return Marks(self.credit[cells], self.groups[cells])


def pooled_rate(samples: Sequence[Marks], cells: Sequence[int]) -> Rate:
    """The rate over several columns, where each sample stands for that many cells.

    The interval is Wilson's, at the sample size that the variance between groups implies.
    """
    sizes = [len(marks.credit) for marks in samples]
    weights = np.repeat(np.divide(cells, sizes) / sum(cells), sizes)
    credit = np.concatenate([marks.credit for marks in samples])
    groups = np.unique(np.concatenate([m.groups for m in samples]), return_inverse=True)[1]
    value = float(np.average(credit, weights=weights))
    variance = float(np.square(np.bincount(groups, weights * (credit - value))).sum())
    if variance > 1e-18:
        guesses = min(value * (1 - value) / variance, 1 / float(np.square(weights).sum()))
    else:  # every group did the same, so each counts once
        guesses = 1 / float(np.square(np.bincount(groups, weights)).sum())
    if groups.max() < ENOUGH:  # too few groups to trust their variance
        guesses = min(guesses, float(groups.max() + 1))
    return Rate(value, *_wilson(value, guesses), guesses)


def _wilson(share: float, size: float) -> tuple[float, float]:
    prior = _Z**2 / size
    centre = (share + prior / 2) / (1 + prior)
    reach = math.sqrt(prior * max(share * (1 - share), 0) + prior**2 / 4) / (1 + prior)
    return max(min(centre - reach, share), 0.0), min(max(centre + reach, share), 1.0)
