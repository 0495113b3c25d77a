"""Quotas as the kernel sees them: rewards for hidden cells, up to a target.

The kernel cannot tell which hidden cells count, so each target is the need plus those that do not.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.problem.allowed_sets import AllowedSets
from dilute.problem.problem import Problem
from dilute.solver.local_search.choice import Row, is_hidden
from mining.blocks import Blocks
from mining.compiled import Flags, Floats, Ints, inline


class Targets(NamedTuple):
    row: Ints
    column: Ints
    hidden_first: Flags  # [column]
    settles: Flags  # [descriptor, column]
    countable: Flags  # [row, column], or empty if there are no quotas
    floor_hides: Flags  # [row]

    @classmethod
    def of(cls, problem: Problem, release: Blocks, discounted: Flags | None) -> tuple[Targets, int]:
        """The targets, and the release's shortfall if the `discounted` cells are the deducible."""
        quotas, fixed = problem.quotas, problem.hidden(problem.floor)
        targets = cls(*quotas, np.zeros((0, 0), np.bool_), np.asarray(fixed.any(axis=1)))
        if not quotas.count_cells:
            return targets, 0
        countable = np.ascontiguousarray(problem.unsettled(problem.widest))
        if discounted is not None:
            countable &= ~discounted[: len(countable)]
        counted, hidden = problem.unsettled(release) & countable, problem.hidden(release)
        row = quotas.row_need + (hidden & ~fixed).sum(axis=1) - counted.sum(axis=1)
        column = quotas.column_need + hidden.sum(axis=0) - counted.sum(axis=0)
        if discounted is not None:  # about as many of the next release's will be deducible
            column += discounted[: len(countable)].sum(axis=0)
        return targets._replace(
            row=row * (quotas.row_need > 0),
            column=column * (quotas.column_need > 0),
            countable=countable,
        ), quotas.shortfall(counted)


class Rewards(NamedTuple):
    shortfall: float  # for each hidden cell that a target lacks
    first: float  # for each cell of a column that is hidden first
    fade: float  # the cells past a column's target over which its reward fades, so that rows trade


@inline
def row_reward(
    targets: Targets, rewards: Rewards, per_row: float, index: int, hidden: int
) -> float:
    """What the search earns for a row in which it has hidden that many cells."""
    for_first = per_row * (hidden > 0 and not targets.floor_hides[index])
    return float(rewards.shortfall * min(hidden, targets.row[index]) + for_first)


@inline
def fill_cell_rewards(
    targets: Targets,
    rewards: Rewards,
    sets: AllowedSets,
    hidden: Ints,
    index: int,
    row: Row,
    earned: Floats,
) -> None:
    """What hiding each cell earns. A cell that settles a hidden one earns that one's reward too."""
    for column in range(len(earned)):
        earned[column] = 0
    for column in range(targets.countable.shape[1]):
        lacking = targets.column[column] - 1 - hidden[column] + is_hidden(row, column)
        share = min(max(1.0 + lacking / rewards.fade, 0.0), 1.0) if targets.column[column] else 0.0
        reward = rewards.shortfall * share + rewards.first * targets.hidden_first[column]
        if reward and targets.countable[index, column]:
            earned[column] += reward
            for other in range(len(earned) if is_hidden(row, column) else 0):
                earned[other] += reward * targets.settles[sets.true_value[index, other], column]
