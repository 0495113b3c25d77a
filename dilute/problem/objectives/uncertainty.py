"""The default objective: hidden cells that a simulated reader guesses wrong.

Cells are sorted into contexts by the rest of the released row. Within a context, the odds of a
decoy u against a true value v are how often a set with both really hid u, over how often it hid v,
squared: a real reader leans towards the likelier member by more than its share. So a decoy that
only ever stands beside one true value, and would point at it, soon earns nothing. Ranges are
tallied whole, since the truth's place in a range of three says nothing of its place in one of two.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dilute.clock import Clock
from dilute.problem.allowed_sets import WIDEST_RANGE
from dilute.problem.constraints import Undeducible
from dilute.problem.objectives.contexts import ContextParams, Features
from dilute.problem.objectives.objective import Objective, Scorer
from dilute.problem.problem import Problem
from dilute.problem.scores import Scores, extent
from mining.blocks import Blocks
from mining.compiled import Bits, Ints, Reals, entry, lowest_bit
from mining.table import Column

_WORK_PER_CELL = 1e-8


@dataclass(frozen=True)
class ReaderParams:
    contexts: ContextParams = field(default_factory=ContextParams)
    refit_share: float = 0.3  # of the time, at most
    refit_span: float = 0.15  # of the time left, for one refit; other columns wait their turn
    refit_sweeps: float = 8  # at least; a refit forgets the tallies, and without them decoys cycle
    last_refit: float = 0.7  # of the schedule; the search must have time to answer it
    memory: float = 0.9  # of the tallies each half sweep, or cells chase last sweep's odds
    prior_cells: float = 2.0  # imagined in each context, so that rare pairs have finite odds
    prior_share: float = 0.05  # of the context's own cells, added to those
    # Being hidden at all earns this many times what wrong guesses do. A short table's tallies are
    # mostly chance, so it gets the ratio `even_rows` over its rows, within these ends.
    hiding_ratios: tuple[float, float] = (0.75, 2.0)
    even_rows: int = 900
    per_row: float = 3.0  # for a row's first hidden cell, so that nobody is published in full


@dataclass(frozen=True)
class Uncertainty(Objective):
    params: ReaderParams = field(default_factory=ReaderParams)

    constraints = (Undeducible(),)
    typical_score = 0.4
    refits = True

    def scores(self, original: Blocks) -> Scores:
        even = self._weighted(original)
        return even._replace(per_cell=0.2, per_miss=0.8, per_row=self.params.per_row)

    def scorer(self, problem: Problem) -> Scorer:
        return _Reader(problem, self.params)


@dataclass(frozen=True)
class _Tally:
    """One column's part of the reader."""

    prior: Reals  # [context, true value, 1]
    cells: Reals  # [context, true value, member or range]: averaged over recent sweeps
    odds: Reals  # likewise

    def weigh_pairs(self) -> None:
        as_truth = self.cells + self.prior
        np.square(as_truth.transpose(0, 2, 1) / as_truth, out=self.odds)

    def weigh_ranges(self, width: int) -> None:
        """Sum, over the other members of each range, the odds that they were its truth."""
        contexts, size, _ = self.prior.shape
        backing = np.square(self.cells + self.prior).reshape(contexts, size, width, width)
        others = np.zeros_like(backing)
        for step in range(1, width):
            others[:, :-step, :-step, step:] += backing[:, step:, step:, :-step]
            others[:, step:, step:, :-step] += backing[:, :-step, :-step, step:]
        self.odds[:] = (others / backing).reshape(self.odds.shape)


class _Reader(Scorer):
    def __init__(self, problem: Problem, params: ReaderParams) -> None:
        super().__init__(problem.scores)
        self._original, self._true_value = problem.original, problem.sets.true_value
        self._params, self._widths = params, np.zeros_like(problem.scores.range_width)
        if problem.formulation.min_set <= WIDEST_RANGE:
            for column, size in problem.formulation.ordered.items():
                self._widths[column] = min(size, WIDEST_RANGE)
        self._contexts = [np.zeros(self._original.rows, np.int64)] * len(self._original.columns)
        self._tallies: list[_Tally] = []
        self._next_column = 0
        self._refit_time = self._refit_sweeps = self._tally_sweeps = -np.inf

    def follow(self, release: Blocks, sweeps: float, progress: float, clock: Clock) -> None:
        params = self._params
        due = clock.now >= self._refit_time and sweeps >= self._refit_sweeps
        if due and (progress < params.last_refit or not self._tallies):
            span = clock.part(params.refit_span)
            self._refit(release, span)
            pause = (span.now - span.start) * (1 - params.refit_share) / params.refit_share
            self._refit_time, self._refit_sweeps = span.now + pause, sweeps + params.refit_sweeps
        elif sweeps >= self._tally_sweeps:
            self._tally(release, params.memory, clock)
        else:
            return
        self._tally_sweeps = sweeps + 0.5

    def final_scores(self, release: Blocks, clock: Clock) -> Scores:
        if not self._tallies:
            self._refit(release, clock.part(self._params.refit_span))
        return self.scores._replace(odds=self.scores.odds.copy())

    def _refit(self, release: Blocks, clock: Clock) -> None:
        """Learn the columns in turn for as long as the clock allows, and tally afresh."""
        features, columns = Features.of(release, self._params.contexts), len(self._contexts)
        for _ in range(columns):
            if not clock.left:
                break
            column, self._next_column = self._next_column, (self._next_column + 1) % columns
            self._contexts[column] = features.contexts(column, self._places(column), clock)
        self._lay_out()
        self._tally(release, 0.0, clock)

    def _places(self, column: int) -> int:
        """How many odds a context has for each true value."""
        return int(self._widths[column]) ** 2 or len(self._original.columns[column].domain)

    def _lay_out(self) -> None:
        """Make room in the scores for the odds of the present contexts."""
        priors = list(map(self._prior, self._original.columns, self._contexts))
        ends = np.cumsum([0, *(prior.size * self._places(c) for c, prior in enumerate(priors))])
        odds, self._cells = np.zeros((2, ends[-1]), np.float32)
        profile, self._tallies = np.empty_like(self._true_value), []
        for column, (context, prior) in enumerate(zip(self._contexts, priors, strict=True)):
            size, places, first = (
                prior.shape[1],
                self._places(column),
                self._original.starts[column],
            )
            odds_row = context * size + self._true_value[:, column] - first
            profile[:, column] = (
                ends[column] + odds_row * places - first * (not self._widths[column])
            )
            span = slice(ends[column], ends[column + 1])
            parts = (flat[span].reshape(-1, size, places) for flat in (self._cells, odds))
            self._tallies.append(_Tally(prior, *parts))
        self.scores = self.scores._replace(profile=profile, odds=odds, range_width=self._widths)

    def _tally(self, release: Blocks, memory: float, clock: Clock) -> None:
        original, profile = self._original, self.scores.profile
        hidden = release.by_column(original.inf & ~release.inf)
        self._cells *= memory
        tables = original.sup, release.sup, hidden
        _count_cells(self.scores, original.starts, tables, 1 - memory, self._cells)
        for tally, width in zip(self._tallies, self._widths.tolist(), strict=True):
            tally.weigh_ranges(width) if width else tally.weigh_pairs()
        per_cell = self._per_cell(release)
        self.scores = self.scores._replace(per_cell=per_cell, per_miss=1 - per_cell)
        clock.spend(_WORK_PER_CELL * (profile.size + len(self._cells) / 4 + 10_000))

    def _per_cell(self, release: Blocks) -> float:
        """A score for hiding that keeps its ratio to wrong guesses, on easy tables and hard."""
        weights = np.ones_like(self.scores.weights)
        plain = self.scores._replace(weights=weights, per_cell=0.0, per_miss=1.0)
        misses = plain.of_cells(self._original, np.ascontiguousarray(release.sup[:, :16]))
        ratio = np.clip(self._params.even_rows / release.rows, *self._params.hiding_ratios)
        mean = ratio * (misses.sum() + 0.25) / (np.count_nonzero(misses) + 1)
        return float(mean / (1 + mean))

    def _prior(self, cells: Column, contexts: Ints) -> Reals:
        """A few imagined cells for each context, with its mix of true values."""
        size, rows = len(cells.domain), cells.single
        seen = np.bincount(
            contexts[rows] * size + cells.codes[rows], minlength=(contexts.max() + 1) * size
        )
        seen = seen.reshape(-1, size, 1)
        smoothed = seen + (seen.sum(axis=0) + 1e-3) / (seen.sum() + 1)
        mix = smoothed / smoothed.sum(axis=1, keepdims=True)
        imagined = self._params.prior_cells * mix + self._params.prior_share * seen
        return np.asarray(imagined, np.float32)


@entry
def _count_cells(
    scores: Scores, starts: Ints, tables: tuple[Bits, Bits, Bits], weight: float, cells: Reals
) -> None:
    old_sup, sup, hidden = tables
    for word in range(sup.shape[1]):
        for column, width in enumerate(scores.range_width):
            values, rest = range(starts[column], starts[column + 1]), hidden[column, word]
            while width and rest:
                row_bit = np.uint64(1) << np.uint64(lowest_bit(rest))
                below, above = extent(values, old_sup, sup, word, row_bit)
                place = min(below, width - 1) * width + min(above, width - 1)
                cells[scores.profile[word * 64 + lowest_bit(rest), column] + place] += weight
                rest ^= row_bit
            for value in range(starts[column], starts[column] if width else starts[column + 1]):
                rest = sup[value, word] & hidden[column, word]
                while rest:
                    cells[scores.profile[word * 64 + lowest_bit(rest), column] + value] += weight
                    rest &= rest - np.uint64(1)
