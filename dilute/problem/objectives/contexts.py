"""Sorting a column's cells by what the rest of the released row suggests about them.

The model is a logistic regression. Forests and boosted trees are easier for the search to fool:
it learns to hide the cells that they happen to get wrong, which another learner then gets right.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dilute.clock import Clock
from mining.blocks import Blocks, unpack
from mining.compiled import Bits, Ints, Reals

_MOST_ODDS = 2_000_000  # contexts times values times `places`, in one column
_MOST_PRODUCTS = 2e10  # rows times features times values, in one column
_WORDS_AT_ONCE = 64
_WORK_PER_FIT, _WORK_PER_TRAINED, _WORK_PER_PREDICTED = 1.5e-3, 3e-9, 8e-10


@dataclass(frozen=True)
class ContextParams:
    hidden_weight: float = 3.0  # added to a hidden cell's 1 in training, as it is those that count
    penalty: float = 10.0
    trusted_rows: int = 8000  # with fewer, the penalty grows, or the model learns the very rows
    leads: tuple[float, ...] = (1.5, 3, 9, 49)  # odds of first guess to second, between contexts
    trained_values: int = 400_000  # rows times features; more hardly changes a context
    least_rows: int = 10


@dataclass(frozen=True, eq=False)
class Features:
    """What a reader sees: which values each cell has, and whether it has several."""

    release: Blocks
    params: ContextParams
    bits: Bits
    column_of: Ints
    sample: Reals  # [leading row, feature]; rows are in random order

    @classmethod
    def of(cls, release: Blocks, params: ContextParams) -> Features:
        unsure = release.by_column(release.sup & ~release.inf)
        bits = np.vstack([release.sup, unsure])
        sampled = min(release.rows, max(params.trained_values // len(bits), 1000))
        sample = unpack(bits, sampled).T.astype(np.float32)
        return cls(release, params, bits, np.r_[release.column_of, : len(unsure)], sample)

    def contexts(self, column: int, places: int, clock: Clock) -> Ints:
        """Number each cell by the model's first and second guess, and how far apart they are."""
        cells = self.release.columns[column]
        size, rows = len(cells.domain), np.flatnonzero(cells.single[: len(self.sample)])
        most, predicted = _MOST_ODDS // (size * places), len(cells) * len(self.bits)
        too_dear = most < 2 or predicted * size > _MOST_PRODUCTS
        if too_dear or len(rows) < self.params.least_rows or np.ptp(cells.codes[rows]) == 0:
            return np.zeros(len(cells), np.int64)
        trained = self.sample.size * (2 + size)
        clock.spend(_WORK_PER_FIT + _WORK_PER_TRAINED * trained + _WORK_PER_PREDICTED * predicted)
        weights, intercepts = self._fit(column, rows)
        parts = np.array_split(self.bits, -(-self.bits.shape[1] // _WORDS_AT_ONCE), axis=1)
        flags = (unpack(part, 64 * part.shape[1]).T.astype(np.float32) for part in parts)
        guesses = np.concatenate([self._guesses(each @ weights + intercepts) for each in flags])
        seen = np.bincount(guesses[: len(cells)])
        rank = np.empty_like(seen)
        rank[np.argsort(-seen, kind="stable")] = np.arange(len(seen))
        return np.asarray(np.minimum(rank[guesses[: len(cells)]], most - 1))

    def _fit(self, column: int, rows: Ints) -> tuple[Reals, Reals]:
        """`[feature, value]` weights, and intercepts. The column's own features get no weight."""
        from dilute.problem.objectives.logistic import fit_logistic  # scipy is slow to import

        cells, params, usable = self.release.columns[column], self.params, self.column_of != column
        mass = 1 + params.hidden_weight * self.sample[rows, len(self.release.sup) + column]
        penalty = params.penalty * max(params.trusted_rows / self.release.rows, 1.0)
        size = len(cells.domain)
        model = fit_logistic(
            self.sample[rows][:, usable],
            cells.codes[rows],
            size,
            row_weights=mass / mass.mean(),
            penalty=penalty * (2 if size == 2 else 1),  # two columns of weights share one's work
        )
        weights = np.zeros((len(self.bits), size), np.float32)
        weights[usable] = model.weights
        return weights, model.intercepts

    def _guesses(self, beliefs: Reals) -> Ints:
        """One number for each row's first guess, second guess and lead."""
        rows, first, leads = np.arange(len(beliefs)), beliefs.argmax(axis=1), self.params.leads
        top = beliefs[rows, first]
        beliefs[rows, first] = -np.inf
        second = beliefs.argmax(axis=1)
        lead = np.searchsorted(np.log(leads), top - beliefs[rows, second])
        guesses = first * beliefs.shape[1] + second * (lead < len(leads))
        return np.asarray(guesses * (len(leads) + 1) + lead)
