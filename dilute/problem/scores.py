"""What each widened cell is worth, in the one form that every objective takes."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mining.blocks import Blocks
from mining.compiled import Bits, Codes, Floats, Ints, Reals, entry, inline, lowest_bit

_ONE = np.uint64(1)


class Scores(NamedTuple):
    """A widened cell earns its column's weight times a sum of three terms; see `cell_score`.

    The odds of decoy v against the cell's true value are `odds[profile[row, column] + v]`. A
    column with a `range_width` has odds for whole ranges instead; see `range_odds`.
    """

    weights: Floats  # [column]
    profile: Codes
    odds: Reals
    range_width: Ints  # [column]
    per_cell: float = 0.0  # for being hidden
    per_bit: float = 0.0
    per_miss: float = 0.0  # times the chance that a reader who follows the odds guesses wrong
    per_row: float = 0.0  # for a row's first hidden cell, whatever its weight

    @classmethod
    def even(cls, original: Blocks, weights: Floats) -> Scores:
        """Scores of 0, in which every decoy is as likely as the true value."""
        profile = np.zeros((original.rows, len(original.columns)), np.int32)
        odds = np.ones(len(original.sup), np.float32)
        return cls(weights, profile, odds, np.zeros(len(weights), np.int64))

    @property
    def favour_wide_sets(self) -> bool:
        return self.per_bit > 0 or self.per_miss > 0

    @property
    def are_whole(self) -> bool:
        terms = np.append(self.weights * self.per_cell, self.per_row)
        return not (self.per_bit or self.per_miss or (terms % 1).any())

    def at_best(self) -> Scores:
        """Scores that never fall as a set grows: each range has the best odds of its cell's."""
        if not self.range_width.any():
            return self
        odds = self.odds.copy()
        for column in np.flatnonzero(self.range_width):
            places = np.unique(self.profile[:, column])[:, None] + np.arange(
                self.range_width[column] ** 2
            )
            odds[places] = odds[places].max(axis=1, keepdims=True)
        return self._replace(odds=odds)

    def of_cells(self, original: Blocks, sup: Bits) -> Floats:
        """`[row, column]`, for the release with these members. `sup` may have only leading rows."""
        earned = np.zeros((min(64 * sup.shape[1], original.rows), len(original.columns)))
        _score_cells(self, original.starts, original.inf, original.sup, sup, earned)
        return earned


@inline
def cell_score(scores: Scores, column: int, members: int, odds: float) -> float:
    """The score of a widened cell that had so many members, given its decoys' summed odds."""
    share = scores.per_bit * math.log2(1.0 + odds / members) if scores.per_bit else 0.0
    if members == 1:
        share += scores.per_cell + scores.per_miss * odds / (1.0 + odds)
    return float(scores.weights[column] * share)


@inline
def range_odds(scores: Scores, row: int, column: int, below: int, above: int) -> float:
    """The odds of a range with so many decoys below the true value, and so many above."""
    width = scores.range_width[column]
    place = min(below, width - 1) * width + min(above, width - 1)
    return float(scores.odds[scores.profile[row, column] + place])


@inline
def extent(
    values: range, old_sup: Bits, sup: Bits, word: int, row_bit: np.uint64
) -> tuple[int, int]:
    """How many of a cell's members come before the true value, and how many after."""
    below = above = passed = 0
    for value in values:
        if old_sup[value, word] & row_bit:
            passed = 1
        elif sup[value, word] & row_bit:
            below, above = below + 1 - passed, above + passed
    return below, above


@entry
def _score_cells(
    scores: Scores, starts: Ints, old_inf: Bits, old_sup: Bits, sup: Bits, earned: Floats
) -> None:
    for word in range(sup.shape[1]):
        for column in range(len(scores.weights)):
            values = range(starts[column], starts[column + 1])
            widened = single = np.uint64(0)
            for value in values:
                decoys = sup[value, word] & ~old_sup[value, word]
                widened, single = widened | decoys, single | old_inf[value, word]
                while decoys and not scores.range_width[column]:
                    row = word * 64 + lowest_bit(decoys)
                    earned[row, column] += scores.odds[scores.profile[row, column] + value]
                    decoys &= decoys - _ONE
            while widened:
                row_bit, row = widened & (~widened + _ONE), word * 64 + lowest_bit(widened)
                members = 1
                if not single & row_bit:
                    members = 0
                    for value in values:
                        members += int(old_sup[value, word] & row_bit != 0)
                if scores.range_width[column]:
                    below, above = extent(values, old_sup, sup, word, row_bit)
                    earned[row, column] = range_odds(scores, row, column, below, above)
                earned[row, column] = cell_score(scores, column, members, earned[row, column])
                widened ^= row_bit
