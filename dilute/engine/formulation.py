"""From a table and a steward's wishes to the engine's menus and quotas."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dilute.engine import implications
from dilute.engine.deniability import deniable_decoys
from dilute.engine.menus import BITS, CELLS, OBJECTIVES, UNCERTAINTY, Menus
from dilute.engine.problem import Problem
from dilute.engine.quotas import Quotas
from mining.apriori import minimal_rules
from mining.blocks import Blocks, pack
from mining.compiled import Bits, Codes, Floats, Ints
from mining.table import Column
from mining.thresholds import Thresholds

Shape = tuple[int, ...]  # indexes into a column's domain

# How `uncertainty` spreads its hiding. A cell's own score is at most its weight.
ROW_BONUS = 3.0
COLUMN_WISH, COLUMN_BONUS = 0.06, 0.3
DECISION_WISH, DECISION_BONUS = 0.12, 3.0

_WIDEST_RANGE = 16  # a cell has about half the square of this many ranges to choose from


@dataclass(frozen=True)
class Brief:
    """What to maximise and what must hold. Columns go by name.

    `ordered` says how many leading values of a domain are in order, and `column_need` and
    `row_need` how many cells must be hidden.
    """

    objective: str = "cells"
    budget: int = 0
    weights: Mapping[str, float] = field(default_factory=dict)
    keep: frozenset[str] = frozenset()
    min_set: int = 2
    ordered: Mapping[str, int] = field(default_factory=dict)
    hierarchies: Mapping[str, tuple[frozenset[str], ...]] = field(default_factory=dict)
    column_need: Mapping[str, int] = field(default_factory=dict)
    row_need: Ints | None = None
    keep_certain: bool = False


def formulate(original: Blocks, thresholds: Thresholds, brief: Brief) -> Problem:
    shapes = [_shapes(column, brief) for column in original.columns]
    weights = np.array([brief.weights.get(c.name, 1.0) for c in original.columns], np.float64)
    anchor = _anchors(original)
    menus = Menus(
        OBJECTIVES[brief.objective],
        original.starts,
        weights,
        anchor,
        _allowed(original, thresholds, brief, shapes),
        brief.min_set - 1,
        np.array([listed is not None for listed in shapes]),
        *_listing(original, shapes),
        np.zeros(anchor.shape, np.int32),
        np.ones(len(original.sup), np.float32),
        floor=0.0,
    )
    certain = implications.none()
    if brief.keep_certain:
        certain = minimal_rules(original, thresholds, certain=True)
    complete = not any(_leaves_out_ranges(name, brief) for name in brief.ordered)
    rules, quotas = minimal_rules(original, thresholds), _quotas(original, brief, weights)
    return Problem(original, thresholds, rules, certain, brief.budget, menus, quotas, complete)


def _only_least_sets(brief: Brief) -> bool:
    """Without a budget any release can be narrowed, so counting cells needs no wider sets."""
    return OBJECTIVES[brief.objective] == CELLS and brief.budget == 0


def _leaves_out_ranges(name: str, brief: Brief) -> bool:
    return brief.ordered.get(name, 0) > _WIDEST_RANGE and not _only_least_sets(brief)


def _shapes(column: Column, brief: Brief) -> list[Shape] | None:
    """The sets that a column's cells may become, or None for any."""
    if column.name in brief.hierarchies:
        position = {value: index for index, value in enumerate(column.domain)}
        groups = {
            tuple(sorted(position[value] for value in group if value in position))
            for group in brief.hierarchies[column.name]
        }
        return sorted((g for g in groups if len(g) >= brief.min_set), key=lambda g: (len(g), g))
    if column.name not in brief.ordered:
        return None
    size = brief.ordered[column.name]
    widest = brief.min_set if _only_least_sets(brief) else max(_WIDEST_RANGE, brief.min_set)
    return [
        tuple(range(first, first + width))
        for width in range(brief.min_set, widest + 1)
        for first in range(size - width + 1)
    ]


def _anchors(original: Blocks) -> Codes:
    anchor = np.empty((original.rows, len(original.columns)), np.int32)
    for index, column in enumerate(original.columns):
        first_members = np.r_[: len(column.domain), column.sets.argmax(axis=1), 0]
        anchor[:, index] = original.starts[index] + first_members[column.codes]
    return anchor


def _allowed(
    original: Blocks, thresholds: Thresholds, brief: Brief, shapes: list[list[Shape] | None]
) -> Bits:
    objective = OBJECTIVES[brief.objective]
    allowed = deniable_decoys(original, thresholds) if objective == UNCERTAINTY else ~original.sup
    for index, (column, listed) in enumerate(zip(original.columns, shapes, strict=True)):
        span = original.span(index)
        widens_sets = listed is None and (objective == BITS or brief.budget > 0)
        allowed[span] &= pack(column.known if widens_sets else column.single)
        if column.name in brief.keep:
            allowed[span] = 0
        elif listed is not None:
            reachable = _within_shapes(original.inf[span], allowed[span], listed)
            if _leaves_out_ranges(column.name, brief):  # their decoys still count towards bounds
                reachable[: brief.ordered[column.name]] |= np.bitwise_or.reduce(reachable, axis=0)
            allowed[span] &= reachable
        elif brief.min_set > 2:
            allowed[span] &= _at_least(allowed[span], brief.min_set - 1) | pack(column.wide)
    return allowed


def _within_shapes(inf: Bits, allowed: Bits, shapes: list[Shape]) -> Bits:
    """For each value, the rows that have it as a decoy in a shape whose decoys are all allowed."""
    reachable, usable = np.zeros_like(allowed), allowed | inf
    for shape in map(list, shapes):
        holds_truth = np.bitwise_or.reduce(inf[shape], axis=0)
        reachable[shape] |= holds_truth & np.bitwise_and.reduce(usable[shape], axis=0)
    return np.asarray(reachable & allowed)


def _at_least(bit_sets: Bits, least: int) -> Bits:
    """The rows that are in at least that many of the sets."""
    if least > len(bit_sets):
        return np.zeros(bit_sets.shape[1], np.uint64)
    reached = np.zeros((least, bit_sets.shape[1]), np.uint64)
    for rows in bit_sets:
        reached[1:] |= reached[:-1] & rows
        reached[0] |= rows
    return np.asarray(reached[-1])


def _listing(original: Blocks, shapes: list[list[Shape] | None]) -> tuple[Ints, Ints, Codes]:
    by_truth: list[list[list[int]]] = [[] for _ in original.sup]
    for start, listed in zip(original.starts, shapes, strict=False):
        for shape in listed or ():
            for true in shape:
                by_truth[start + true].append([start + value for value in shape if value != true])
    decoys = [shape for listed in by_truth for shape in listed]
    return (
        np.cumsum([0, *map(len, by_truth)], dtype=np.int64),
        np.cumsum([0, *map(len, decoys)], dtype=np.int64),
        np.array([value for shape in decoys for value in shape], np.int32),
    )


def _quotas(original: Blocks, brief: Brief, weights: Floats) -> Quotas:
    row_need = np.zeros(original.rows, np.int64) if brief.row_need is None else brief.row_need
    need = np.array([brief.column_need.get(c.name, 0) for c in original.columns], np.int64)
    if OBJECTIVES[brief.objective] != UNCERTAINTY:
        return Quotas(row_need, need, 0.0, np.zeros_like(need), np.zeros_like(weights))
    is_decision = np.arange(len(need)) == len(need) - 1
    wish = np.ceil(np.where(is_decision, DECISION_WISH, COLUMN_WISH) * original.rows)
    bonus = np.where(is_decision, DECISION_BONUS, COLUMN_BONUS) * weights
    return Quotas(row_need, need, ROW_BONUS, wish.astype(np.int64), bonus)
