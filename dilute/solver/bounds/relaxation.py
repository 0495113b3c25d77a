"""A problem's relaxation, laid out for the kernels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from dilute.problem.problem import Problem
from dilute.solver.bounds.row_search import HitCosts, RowTerms
from dilute.solver.bounds.sweep import DistinctRows, ExactSweep, PricedHulls, Solutions
from dilute.solver.linearisation import Hull, hull
from mining.apriori import stack
from mining.blocks import NONE, Blocks, pack, unpack
from mining.compiled import Bits, Codes, Floats, Ints
from mining.counts import ELSEWHERE, HITS, MISSES, count, count_rows


def relaxed(problem: Problem) -> Problem:
    """As near as the local search gets to the relaxation, given a pool of hulls."""
    sets, original = problem.sets, problem.original
    ranged = np.isin(np.arange(len(original.columns)), list(problem.formulation.ordered))
    allowed = sets.allowed & original.by_column(_options(problem))[original.column_of]
    longest = min(problem.thresholds.max_length or 3, 3)
    return replace(
        problem,
        thresholds=replace(problem.thresholds, max_length=longest),
        sets=sets._replace(allowed=allowed, least_decoys=1, shaped=sets.shaped & ranged),
        scores=problem.scores._replace(per_row=0.0),
        quotas=problem.quotas.dropped(),
    )


def unpriced_score(problem: Problem) -> float:
    """The most that can be earned without an option, which the relaxation grants for nothing."""
    ceilings = problem.cell_ceilings(problem.scores)
    priced = float(ceilings[problem.cells_with(_options(problem))].sum())
    return problem.ceiling(problem.scores) - priced


def _options(problem: Problem) -> Bits:
    """Decoys such that each hidden cell has one, but for decisions under a z-test."""
    original = problem.original
    options = problem.sets.allowed & original.by_column(original.inf)[original.column_of]
    for place in problem.formulation.ordered:  # every range holds a neighbour of the true value
        inf = np.pad(original.inf[original.span(place)], ((1, 1), (0, 0)))
        options[original.span(place)] &= inf[:-2] | inf[2:]
    if problem.thresholds.min_z is not None:  # its hull needs each decision's share to stay put
        options[original.starts[-2] :] = 0
    return options


def hull_of(problem: Problem, implications: Codes) -> tuple[Hull, Ints]:
    """The cuts, and their counts in the original."""
    counts = count(problem.original, implications, z=False)
    counts[:, ELSEWHERE] = count_rows(problem.original.sup)[implications[:, 0]] - counts[:, HITS]
    lines = hull(problem.cutoffs, counts)
    return Hull(*map(np.ascontiguousarray, lines)), counts


def row_kinds(problem: Problem) -> Ints:
    """Number the rows in order, with one number for those that have the same cells and odds."""
    parts = [column.codes for column in problem.original.columns]
    parts += list(problem.scores.profile.T) if problem.scores.per_miss else []
    frame = pd.DataFrame(dict(enumerate(parts)))
    return np.asarray(frame.groupby(list(frame), sort=False).ngroup(), np.int64)


def lay_out(problem: Problem, kinds: Ints, implications: Codes, prices: Floats) -> ExactSweep:
    """`prices` are those of `hull_lines`. The columns of the costliest cuts are decided first."""
    original, (lines, counts) = problem.original, hull_of(problem, implications)
    padded = stack([implications, np.empty((0, 4), np.int32)])
    column_of = np.append(original.column_of, len(original.columns))
    importance = np.bincount(column_of[padded].ravel(), prices.repeat(4), column_of[-1] + 1)
    columns = np.append(np.argsort(-importance[:-2], kind="stable"), len(original.columns) - 1)
    descriptors = np.concatenate([np.r_[original.span(column)] for column in columns])
    starts = np.cumsum([0, *np.diff(original.starts)[columns]])
    renumbered = np.append(np.argsort(descriptors), NONE)[padded]
    _, places, copies = np.unique(kinds, return_index=True, return_counts=True)
    ranged = np.isin(columns, list(problem.formulation.ordered))
    ceilings = problem.cell_ceilings(problem.scores) if ranged.any() else np.empty((0, 0))
    cells = original.sup, _options(problem), ranged, ceilings, problem.scores
    rows = DistinctRows(places, copies, descriptors, columns, *cells)
    costs, slots = _hit_costs(starts, renumbered)
    admits, in_columns = _incidence(starts, renumbered)
    base_price = prices / lines.scale
    movable = (lines.discount > 0) & (lines.discount < 1)
    gain = movable / np.maximum(lines.discount * counts[:, MISSES], 1)
    decision, zeros = renumbered[:, 0].copy(), np.zeros((5, len(prices)))
    cuts = PricedHulls(lines, decision, in_columns, slots, admits, base_price, gain, *zeros)
    nothing = Solutions(np.empty((0, 0), np.bool_), np.empty(0, np.int64), np.empty(0, np.float32))
    matches = np.empty((4, admits.shape[1]), np.uint64)
    unit = problem.objective.typical_score * (float(problem.scores.weights.mean()) or 1.0)
    return ExactSweep(
        rows, cuts, costs, nothing, RowTerms.empty(starts, len(prices)), matches, unit
    )


def starting_at(
    release: Blocks, sweep: ExactSweep, problem: Problem, kinds: Ints, implications: Codes
) -> ExactSweep:
    """Make ready to learn, with each row as the first of its kind is in `release`."""
    rows, cuts, (lines, before) = sweep.rows, sweep.cuts, hull_of(problem, implications)
    members = unpack(release.sup, release.rows)[:, rows.place]
    now = count(problem.widened(pack(members[:, kinds])), implications, z=False)
    cuts.excess[:] = lines.excess(now)
    cuts.threshold[:] = now[:, MISSES] / np.maximum(before[:, MISSES], 1)
    first_miss = np.zeros(len(rows.place) + 1, np.int64)
    changes = np.zeros(before[:, MISSES].sum(), np.float32)
    return sweep._replace(
        solutions=Solutions(members[rows.descriptor].T.copy(), first_miss, changes)
    )


def _hit_costs(starts: Ints, implications: Ints) -> tuple[HitCosts, Ints]:
    """Room for the costs, and each cut's three places in it."""
    padding, conditions = starts[-2], implications[:, 1:]
    conditions = np.sort(np.where(conditions == NONE, padding, conditions), axis=1)
    first, second, third = (conditions[:, k] for k in ([0, 0, 1], [1, 2, 2], [2, 1, 0]))
    decision = implications[:, :1] - padding
    keys, pairs = np.unique((decision * starts[-1] + first) * starts[-1] + second, False, True)
    pair = np.full((starts[-1] - padding, padding + 1, padding + 1), -1, np.int32)
    pair[decision, first, second] = pair[decision, second, first] = pairs
    leads = np.isin(np.arange(padding), first[second < padding])
    costs = HitCosts(starts, pair, np.zeros((len(keys), padding + 1)), leads)
    return costs, np.ascontiguousarray(np.stack([pairs, third], axis=2))


def _incidence(starts: Ints, implications: Ints) -> tuple[Bits, Bits]:
    """`Cuts.admits` and `Cuts.columns`."""
    uses = np.zeros((starts[-1] + 1, len(implications)), np.bool_)  # the last takes the padding
    uses[implications.T, np.arange(len(implications))] = True
    in_column = np.logical_or.reduceat(uses[:-1], starts[:-1], axis=0)
    admits = uses[:-1] | ~in_column.repeat(np.diff(starts), axis=0)
    return pack(admits), pack(in_column[:-1].T)[:, 0].copy()
