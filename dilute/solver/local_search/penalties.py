"""What exceeding the pool's cuts costs, as the kernels see it.

The cost of a cut with price p that is exceeded by g is the augmented Lagrangian
`max(0, p + stiffness g)^2 / (2 stiffness)`, plus the exact penalty `exact (1 + g)` if g is above 0.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.cut_pool import CutPool
from dilute.solver.linearisation import FIELDS, OVER_LINE, OVER_SUPPORT, PER_HIT, PER_MISS
from mining.compiled import Reals, inline

# Two more columns of `lines`. A price reaches as far under its cut as price over stiffness.
REACH, HALF_STIFFNESS = FIELDS, FIELDS + 1
# The rows of `marginals`: the cost of one more hit and the worth of one more miss, each followed
# by that of the last one, for a row that has it already.
HIT, MISS = 0, 2

_ZERO, _UNIT, _STEEP = np.float32(0), np.float32(1), np.float32(1e6)


class Penalties(NamedTuple):
    lines: Reals
    marginals: Reals  # [HIT or MISS, cut]
    z_tested: bool
    exact: np.float32 = _ZERO
    threads: int = 1  # each counts its changes that many times, as a forecast of the others'

    @classmethod
    def of(cls, pool: CutPool) -> Penalties:
        lines = np.zeros((len(pool.lines), 8), np.float32)
        lines[:, :FIELDS] = pool.lines
        return cls(lines, np.zeros((4, len(lines)), np.float32), pool.problem.cutoffs.z_top > 0)


@inline
def penalty_rise(
    penalties: Penalties, cut: int, before: np.float32, after: np.float32
) -> np.float32:
    """How much a cut's cost rises when its excess goes from `before` to `after`."""
    reach = penalties.lines[cut, REACH]
    old, new = max(reach + before, _ZERO), max(reach + after, _ZERO)
    was_over = min(max(before, _ZERO) * _STEEP, _UNIT + abs(before))
    is_over = min(max(after, _ZERO) * _STEEP, _UNIT + abs(after))
    rise: np.float32 = (new - old) * (new + old) * penalties.lines[cut, HALF_STIFFNESS]
    return rise + penalties.exact * (is_over - was_over)


@inline
def update_marginals(penalties: Penalties, cut: int) -> None:
    support, line = penalties.lines[cut, OVER_SUPPORT], penalties.lines[cut, OVER_LINE]
    per_hit, per_miss = penalties.lines[cut, PER_HIT], penalties.lines[cut, PER_MISS]
    now, marginals = min(support, line), penalties.marginals
    more_hits, fewer_hits = (
        min(support + _UNIT, line + per_hit),
        min(support - _UNIT, line - per_hit),
    )
    marginals[HIT, cut] = penalty_rise(penalties, cut, now, more_hits)
    marginals[HIT + 1, cut] = penalty_rise(penalties, cut, fewer_hits, now)
    marginals[MISS, cut] = penalty_rise(penalties, cut, min(support, line - per_miss), now)
    marginals[MISS + 1, cut] = penalty_rise(penalties, cut, now, min(support, line + per_miss))


@inline
def shift_cost(penalties: Penalties, cut: int, hits: np.float32, rise: np.float32) -> float:
    """What it costs for a cut to have so many more hits, and for its line to rise so far."""
    support, line = penalties.lines[cut, OVER_SUPPORT], penalties.lines[cut, OVER_LINE]
    return float(penalty_rise(penalties, cut, min(support, line), min(support + hits, line + rise)))


@inline
def shift(penalties: Penalties, cut: int, hits: np.float32, rise: np.float32) -> None:
    penalties.lines[cut, OVER_SUPPORT] += np.float32(penalties.threads) * hits
    penalties.lines[cut, OVER_LINE] += np.float32(penalties.threads) * rise
    update_marginals(penalties, cut)
