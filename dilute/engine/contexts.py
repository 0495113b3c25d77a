"""Sorting a column's cells by what the rest of the released row suggests about them.

The model is a logistic regression. Forests and boosted trees are easier for the search to fool:
it learns to hide the cells that they happen to get wrong, which another learner then gets right.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from dilute.engine.kernels import Reals
from mining.blocks import Blocks, unpack
from mining.compiled import Bits, Ints

_HIDDEN_EMPHASIS, _INVERSE_PENALTY = 3.0, 0.1
_TRUSTED_ROWS = 8000  # with fewer, a freely fitted model learns the very rows that it then judges
_LEADS = np.log([1.5, 3, 9, 49])  # odds of the first guess against the second, that part contexts
_SAMPLED_CLUES = 400_000  # rows times clues that a model is taught on
_MOST_PAIRS = 2_000_000  # contexts times pairs of values, in one column
_MOST_PRODUCTS = 2e10  # rows times clues times values, in one column
_LEAST_ROWS, _WORDS_AT_ONCE = 10, 64
_PER_FIT, _PER_TAUGHT, _PER_JUDGED = 4e-3, 1.2e-8, 1.5e-9  # work


@contextmanager
def learning() -> Iterator[None]:
    """Many rough fits of small models: threads only slow them, and none needs to converge."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


@dataclass(frozen=True, eq=False)
class Clues:
    """What a reader sees: which values each cell has, and whether it has several."""

    release: Blocks
    bits: Bits
    column_of: Ints
    sample: Reals  # [leading row, clue]; rows are in random order

    @classmethod
    def of(cls, release: Blocks) -> Clues:
        unsure = release.by_column(release.sup & ~release.inf)
        bits = np.vstack([release.sup, unsure])
        sampled = min(release.rows, max(_SAMPLED_CLUES // len(bits), 1000))
        sample = unpack(bits, sampled).T.astype(np.float32)
        return cls(release, bits, np.r_[release.column_of, : len(unsure)], sample)

    def work(self, column: int) -> float:
        taught = self.sample.size * (2 + len(self.release.columns[column].domain))
        return _PER_FIT + _PER_TAUGHT * taught + _PER_JUDGED * self.release.rows * len(self.bits)

    def contexts(self, column: int) -> Ints:
        """Number each cell by the model's first and second guess, and how far apart they are."""
        cells = self.release.columns[column]
        size, rows = len(cells.domain), np.flatnonzero(cells.single[: len(self.sample)])
        most = _MOST_PAIRS // size**2
        too_dear = most < 2 or len(cells) * len(self.bits) * size > _MOST_PRODUCTS
        if too_dear or len(rows) < _LEAST_ROWS or len(np.unique(cells.codes[rows])) < 2:
            return np.zeros(len(cells), np.int64)
        weights, intercepts = self._fit(column, rows)
        parts = np.array_split(self.bits, -(-self.bits.shape[1] // _WORDS_AT_ONCE), axis=1)
        flags = (unpack(part, 64 * part.shape[1]).T.astype(np.float32) for part in parts)
        kinds = np.concatenate([_kinds(each @ weights + intercepts) for each in flags])[
            : len(cells)
        ]
        seen = np.bincount(kinds)
        rank = np.empty_like(seen)
        rank[np.argsort(-seen, kind="stable")] = np.arange(len(seen))
        return np.asarray(np.minimum(rank[kinds], most - 1))

    def _fit(self, column: int, rows: Ints) -> tuple[Reals, Reals]:
        """`[clue, guess]` weights, and intercepts. The column's own clues get no weight."""
        usable, truth = self.column_of != column, self.release.columns[column].codes[rows]
        emphasis = 1 + _HIDDEN_EMPHASIS * self.sample[rows, len(self.release.sup) + column]
        trust = min(self.release.rows / _TRUSTED_ROWS, 1.0)
        model = LogisticRegression(C=_INVERSE_PENALTY * trust, max_iter=40)
        model.fit(self.sample[rows][:, usable], truth, emphasis / emphasis.mean())
        weights = np.zeros((len(self.bits) + 1, len(model.classes_)), np.float32)
        fitted = np.column_stack([model.coef_, model.intercept_]).T  # one column for two classes
        weights[np.append(usable, True), -fitted.shape[1] :] = fitted
        return weights[:-1], weights[-1]


def _kinds(beliefs: Reals) -> Ints:
    rows, first = np.arange(len(beliefs)), beliefs.argmax(axis=1)
    top = beliefs[rows, first]
    beliefs[rows, first] = -np.inf
    second = beliefs.argmax(axis=1)
    lead = np.searchsorted(_LEADS, top - beliefs[rows, second])
    guesses = first * beliefs.shape[1] + second * (lead < len(_LEADS))
    return np.asarray(guesses * (len(_LEADS) + 1) + lead)
