"""CP-SAT on every cell at once, which can prove a small table's optimum."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice, product

import numpy as np

from dilute.engine.clock import Clock
from dilute.engine.encoding import Encoding, Outcome
from dilute.engine.options import Cell, Option, decoys_held, menu, option
from dilute.engine.problem import Problem, Solution
from mining.compiled import Codes

_MOST_OPTIONS_PER_CELL = 128


def solve_whole_table(
    problem: Problem, incumbent: Solution, watched: Codes, clock: Clock, rng: np.random.Generator
) -> Outcome:
    """The outcome's proof and bound hold for the problem itself, not only for the model."""
    free: dict[Cell, list[Option]] = {}
    exact = problem.complete_menus
    for cell in product(range(problem.original.rows), range(len(problem.original.columns))):
        listed = list(islice(menu(problem, cell), _MOST_OPTIONS_PER_CELL))
        exact &= len(listed) < _MOST_OPTIONS_PER_CELL
        if (held := decoys_held(problem, incumbent.release, cell)) and held not in listed:
            listed.append(held)
        if listed:
            free[cell] = [option(problem, cell, decoys) for decoys in listed]
    waived = None
    if problem.budget and problem.thresholds.min_z:  # no cut can say that a z-test passes
        waived, exact = problem.unexpected(incumbent.release), False
    encoding = Encoding(problem, incumbent, free, waived)
    outcome = encoding.solve(watched, clock, int(rng.integers(2**31)), workers=2)
    return outcome if exact else replace(outcome, proved=False, bound=float("inf"))
