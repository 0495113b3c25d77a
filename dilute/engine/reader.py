"""The reader that `uncertainty` plays against, who guesses each hidden value from the release.

Cells are sorted into contexts by the rest of the released row. Within a context, the odds of a
decoy u against a true value v are how often a set with both really hid u, over how often it hid v,
squared: a real reader leans towards the likelier member by more than its share. So a decoy that
only ever stands beside one true value, and would point at it, soon earns nothing.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dilute.engine.contexts import Clues
from dilute.engine.kernels import ONE, Reals, entry
from dilute.engine.local_search import LocalSearch
from dilute.engine.menus import Menus, Row, score_cells
from mining.blocks import Blocks
from mining.compiled import Bits, Codes, Ints, lowest_bit
from mining.table import Column

_REFIT_SHARE, _LAST_REFIT = 0.3, 0.9  # of the time, and of the schedule
_MEMORY = 0.9  # of the tallies, from one half sweep to the next
_PRIOR_CELLS, _PRIOR_SHARE = 2.0, 0.05
_FLOOR_RATIOS = 0.75, 2.0  # on long tables and on short ones, whose tallies are mostly chance
_ROWS_FOR_EQUAL_FLOOR, _FLOOR_SAMPLE = 900, 1000
_PER_CELL = 2e-8  # work


@dataclass(frozen=True)
class _Tally:
    """One column's part of the reader."""

    prior: Reals  # [context, true value, 1]
    pairs: Reals  # [context, true value, member]: hidden cells, averaged over recent sweeps
    odds: Reals  # [context, true value, decoy]


class Reader:
    """A review that keeps the search's scores in step with its release."""

    def __init__(self, search: LocalSearch) -> None:
        self._original = search.pool.problem.original
        self._contexts = [np.zeros(self._original.rows, np.int64)] * len(self._original.columns)
        self._next_column = 0
        self._refit_after = search.clock.now, search.sweeps
        self._lay_out(search)

    def __call__(self, search: LocalSearch, progress: float) -> None:
        time, sweeps = self._refit_after
        if progress < _LAST_REFIT and search.clock.now >= time and search.sweeps >= sweeps:
            self._refit(search)
        elif search.sweeps >= self._tallied_at + 0.5:
            self._tally(search, _MEMORY)

    def _refit(self, search: LocalSearch) -> None:
        """Learn the columns in turn, as many as a fair part of the time left allows."""
        clock, clues, columns = (
            search.clock.part(0.15),
            Clues.of(search.release),
            len(self._contexts),
        )
        for _ in range(columns):
            column, self._next_column = self._next_column, (self._next_column + 1) % columns
            self._contexts[column] = clues.contexts(column)
            clock.spend(clues.work(column))
            if not clock.left:
                break
        self._lay_out(search)
        pause = (clock.now - clock.start) * (1 - _REFIT_SHARE) / _REFIT_SHARE
        self._refit_after = clock.now + pause, search.sweeps + 1

    def _lay_out(self, search: LocalSearch) -> None:
        """Give the search a table of odds for the present contexts."""
        starts, anchor = self._original.starts, search.menus.anchor
        priors = list(map(_prior, self._original.columns, self._contexts))
        ends = np.cumsum([0, *(prior.size * prior.shape[1] for prior in priors)])
        odds, self._pairs = np.zeros((2, ends[-1]), np.float32)
        profile, self._tallies = np.empty_like(anchor), []
        for column, (context, prior) in enumerate(zip(self._contexts, priors, strict=True)):
            size, span = prior.shape[1], slice(ends[column], ends[column + 1])
            kind = context * size + anchor[:, column] - starts[column]
            profile[:, column] = span.start + kind * size - starts[column]
            pairs, own_odds = (flat[span].reshape(-1, size, size) for flat in (self._pairs, odds))
            self._tallies.append(_Tally(prior, pairs, own_odds))
        search.menus = search.menus._replace(profile=profile, odds=odds)
        self._tally(search, memory=0.0)

    def _tally(self, search: LocalSearch, memory: float) -> None:
        release, profile = search.release, search.menus.profile
        hidden = release.by_column(self._original.inf & ~release.inf)
        self._pairs *= memory
        _count_pairs(release.sup, hidden, release.column_of, profile, 1 - memory, self._pairs)
        for tally in self._tallies:
            as_truth = tally.pairs + tally.prior
            np.square(as_truth.transpose(0, 2, 1) / as_truth, out=tally.odds)
        search.menus = search.menus._replace(floor=_floor(search.menus, release))
        self._tallied_at = search.sweeps
        search.clock.spend(_PER_CELL * (profile.size + len(self._pairs) / 4 + 5000))


def _floor(menus: Menus, release: Blocks) -> float:
    """A floor that earns a set multiple of what misleading the reader does, easy or hard."""
    plain = menus._replace(weights=np.ones_like(menus.weights), floor=0.0)
    misses = np.empty_like(menus.anchor[:_FLOOR_SAMPLE], np.float64)
    score_cells(plain, release.sup, Row.empty(menus), False, misses)
    ratio = np.clip(_ROWS_FOR_EQUAL_FLOOR / release.rows, *_FLOOR_RATIOS)
    mean = ratio * (misses.sum() + 0.25) / (np.count_nonzero(misses) + 1)
    return float(mean / (1 + mean))


def _prior(cells: Column, contexts: Ints) -> Reals:
    """A few imagined cells for each context, with its mix of true values."""
    size, rows = len(cells.domain), cells.single
    seen = np.bincount(
        contexts[rows] * size + cells.codes[rows], minlength=(contexts.max() + 1) * size
    )
    seen = seen.reshape(-1, size, 1)
    smoothed = seen + (seen.sum(axis=0) + 1e-3) / (seen.sum() + 1)
    mix = smoothed / smoothed.sum(axis=1, keepdims=True)
    return np.asarray(_PRIOR_CELLS * mix + _PRIOR_SHARE * seen, np.float32)


@entry
def _count_pairs(
    sup: Bits, hidden: Bits, column_of: Ints, profile: Codes, weight: float, pairs: Reals
) -> None:
    for word in range(sup.shape[1]):
        for value in range(len(sup)):
            rest = sup[value, word] & hidden[column_of[value], word]
            while rest:
                pairs[profile[word * 64 + lowest_bit(rest), column_of[value]] + value] += weight
                rest &= rest - ONE
