"""Learning prices on a sample of the rows, where a sweep is cheap, before meeting the rest.

Without prices, the first rows of a long table take all the room in the limits, and the few sweeps
that there is time for go on taking it back.
"""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from dilute.engine import implications
from dilute.engine.annealing import Schedule, anneal
from dilute.engine.clock import Clock
from dilute.engine.local_search import LocalSearch
from dilute.engine.pool import Pool
from dilute.engine.problem import Problem
from mining.blocks import Blocks, pack

R = dict(factor=8, rows=320, hits=12, share=0.2, sweeps=40, until=0.5, at=0.2, inner=0.5, open=10)


def rehearse(search: LocalSearch, schedule: Schedule, clock: Clock) -> None:
    """Make the first sweep of a search from the original follow a sample, if one is telling."""
    problem = search.pool.problem
    rows = problem.original.rows // R["factor"] // 64 * 64
    if rows < R["rows"] or problem.limits.least_hits < R["hits"] * R["factor"]:
        _open_gradually(search, schedule, clock)
        return
    sample = _sample(problem, search, rows)
    trial = LocalSearch(Pool.empty(sample), sample.original, search.rng, search.clock)
    trial.second_core = search.second_core
    rehearse(trial, schedule, clock.part(R["inner"]))
    anneal(trial, clock.part(1), schedule, most_sweeps=R["sweeps"], until=R["until"])
    search.follow(trial.pool, schedule.at(problem, R["at"]))


def _open_gradually(search: LocalSearch, schedule: Schedule, clock: Clock) -> None:
    """Let more and more cells widen, so that limits get their prices before they are overrun."""
    problem, menus = search.pool.problem, search.menus
    turns = search.rng.integers(R["open"], size=menus.anchor.shape[::-1], dtype=np.int8)
    setting = schedule.at(problem, R["at"])
    for turn in range(R["open"] - 1):
        opened = pack(turns <= turn)[problem.original.column_of]
        search.menus, until = menus._replace(allowed=menus.allowed & opened), search.sweeps + 1
        while search.sweeps < until and clock.left:
            search.advance(setting, 0.25)
    search.menus = menus


def _sample(problem: Problem, search: LocalSearch, rows: int) -> Problem:
    """The leading rows, which are in random order."""
    original, menus, quotas = problem.original, search.menus, problem.quotas
    inf, sup, allowed = (
        np.ascontiguousarray(bits[:, : rows // 64])
        for bits in (original.inf, original.sup, menus.allowed)
    )
    return replace(
        problem,
        original=Blocks(tuple(c.take(np.arange(rows)) for c in original.columns), inf, sup),
        whole=problem.whole or original,
        certain=implications.none(),
        menus=menus._replace(
            anchor=menus.anchor[:rows], allowed=allowed, profile=menus.profile[:rows]
        ),
        quotas=quotas._replace(
            row_need=quotas.row_need[:rows],
            column_need=quotas.column_need * rows // original.rows,
            column_wish=quotas.column_wish * rows // original.rows,
        ),
        thresholds=replace(problem.thresholds, min_z=_scaled_z(problem, rows)),
    )


def _scaled_z(problem: Problem, rows: int) -> Fraction | None:
    """z grows with the root of the row count."""
    if problem.thresholds.min_z is None:
        return None
    scaled = float(problem.thresholds.min_z) * math.sqrt(rows / problem.original.rows)
    return Fraction(math.ceil(1000 * scaled), 1000)
