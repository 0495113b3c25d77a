"""Pricing the decoys of one cell, and changing it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.problem.allowed_sets import AllowedSets
from dilute.solver.bits import draw
from dilute.solver.local_search.choice import Row
from dilute.solver.local_search.incidence import (
    MAYBE,
    NO,
    SURE,
    Incidence,
    apply,
    change_outcome,
    cut_of,
    entries_of,
    others_hold,
    price,
)
from dilute.solver.local_search.penalties import HIT, MISS, Penalties
from mining.compiled import Bits, Ints, Octets, inline

_STEPS_PER_SHIFT, _STEPS_PER_LIST = 12, 8


class Mover(NamedTuple):
    """One thread's row and penalties, which always agree."""

    sets: AllowedSets
    incidence: Incidence
    penalties: Penalties
    row: Row
    has: Octets  # [outcome]: NO, MAYBE or SURE
    plain: Octets  # [descriptor]: as `row.sure` would be with no decoys
    found: Ints  # room for a list of cuts
    steps: Ints  # [0]: the work done

    @classmethod
    def empty(cls, sets: AllowedSets, incidence: Incidence, penalties: Penalties) -> Mover:
        row, has = Row.empty(sets), np.zeros(incidence.outcomes, np.uint8)
        found = np.empty(len(penalties.lines) + 1, np.int64)
        return cls(
            sets,
            incidence,
            penalties,
            row,
            has,
            row.sure.copy(),
            found,
            np.zeros(1, np.int64),
        )


@inline
def outcome_state(mover: Mover, outcome: int) -> int:
    """Whether the row has an outcome, by its decision cell."""
    first, decisions = mover.sets.starts[-2], mover.sets.starts[-1] - mover.sets.starts[-2]
    value = first + outcome % decisions
    state = SURE if mover.row.sure[value] else MAYBE if mover.row.member[value] else NO
    return state if outcome < decisions else SURE - state


@inline
def price_cell(mover: Mover, column: int, true: int) -> None:
    """Fill the cell's `row.cost`, as if it had no decoys."""
    sets, incidence, penalties, row, has, _, _, steps = mover
    values = range(sets.starts[column], sets.starts[column + 1])
    for value in values:
        row.cost[value] = 0
    if column == len(row.given) - 1:
        return _price_decision(mover, true)
    for outcome in range(len(has)):
        if has[outcome] != NO:
            for value in values:
                if row.allowed[value]:
                    entries = entries_of(incidence, value, outcome)
                    marginals = penalties.marginals[HIT + row.member[value]]
                    row.cost[value] += price(incidence, entries, value, row.member, marginals)
                    steps[0] += len(entries) + _STEPS_PER_LIST
        elif row.given[column] == 1:
            entries = entries_of(incidence, true, outcome)
            marginals = penalties.marginals[MISS + row.sure[true]]
            row.cost[true] += price(incidence, entries, true, row.sure, marginals)
            steps[0] += len(entries) + _STEPS_PER_LIST


@inline
def _price_decision(mover: Mover, true: int) -> None:
    """A decoy, or hiding at all for the true value, leaves that value's outcomes in doubt."""
    sets, incidence, penalties, row, has, _, _, steps = mover
    first, decisions = sets.starts[-2], sets.starts[-1] - sets.starts[-2]
    for outcome in range(len(has)):
        value = first + outcome % decisions
        if row.allowed[value] or (value == true and row.given[-1] == 1):
            shown = SURE if (value == true) == (outcome < decisions) else NO
            other = shown if has[outcome] == MAYBE else MAYBE
            cost = change_outcome(
                incidence, penalties, outcome, has[outcome], other, row.member, row.sure, False
            )
            row.cost[value] += cost if other == MAYBE else -cost
            if penalties.z_tested or shown == NO:
                steps[0] += 5 * (incidence.first_cut[outcome + 1] - incidence.first_cut[outcome])


@inline
def set_decoys(mover: Mover, column: int, true: int, decoys: Octets, wanted: bool) -> float:
    """Give a cell those of the `decoys` that it may have, or none. Return what that costs."""
    sets, incidence, penalties, row, has, _, _, steps = mover
    is_decision, cost, held = column == len(row.given) - 1, 0.0, 0
    for value in range(sets.starts[column], sets.starts[column + 1]):
        member = decoys[value] & wanted & row.allowed[value]
        held += member
        if row.allowed[value] and member != row.member[value]:
            row.member[value] = member
            cost += 0.0 if is_decision else _apply(mover, value, HIT, member > 0)
    row.decoys[column], sure = held, (row.given[column] == 1) & (held == 0)
    if sure != row.sure[true]:
        row.sure[true] = sure
        cost += 0.0 if is_decision else _apply(mover, true, MISS, not sure)
    for outcome in range(len(has) if is_decision else 0):
        before, has[outcome] = has[outcome], outcome_state(mover, outcome)
        if before != has[outcome]:
            cost += change_outcome(
                incidence, penalties, outcome, before, has[outcome], row.member, row.sure, True
            )
            steps[0] += 5 * (incidence.first_cut[outcome + 1] - incidence.first_cut[outcome])
    return cost


@inline
def _apply(mover: Mover, value: int, side: int, widens: bool) -> float:
    _, incidence, penalties, row, has, _, found, steps = mover
    holds, total = row.member if side == HIT else row.sure, 0.0
    for outcome in range(len(has)):
        if (has[outcome] == NO) == (side == MISS):
            entries = entries_of(incidence, value, outcome)
            cost, cuts = apply(incidence, penalties, entries, value, holds, side, widens, found)
            total += cost
            steps[0] += len(entries) + _STEPS_PER_LIST + _STEPS_PER_SHIFT * cuts
    return total


@inline
def draw_lost_miss(mover: Mover, index: int, random: Bits) -> tuple[int, int]:
    """A cut that the row missed before it was widened, drawn by its worth, and its outcome."""
    sets, incidence, penalties, row, has, plain, _, steps = mover
    true_values, last = sets.true_value[index], len(row.given) - 1
    for value in range(len(plain) - 1):
        plain[value] = 0
    for column in range(last + 1):
        plain[true_values[column]] = row.given[column] == 1
    first, decisions = sets.starts[-2], sets.starts[-1] - sets.starts[-2]
    drawn, drawn_outcome, total, drawn_worth = -1, -1, 0.0, 0.0
    for outcome in range(len(has)):
        value = first + outcome % decisions
        had = row.member[value] > row.allowed[value] if outcome < decisions else not plain[value]
        for column in range(0 if had else last):
            if not plain[true_values[column]] or (not row.decoys[column] and has[outcome] == NO):
                continue
            entries = entries_of(incidence, true_values[column], outcome)
            worths = penalties.marginals[MISS]
            worth = price(incidence, entries, true_values[column], plain, worths)
            total += worth
            steps[0] += len(entries) + _STEPS_PER_LIST
            if draw(random, 1 << 20) * total < worth * (1 << 20):
                drawn, drawn_outcome, drawn_worth = true_values[column], outcome, worth
    if drawn < 0:
        return -1, -1
    left = drawn_worth * draw(random, 1 << 20) / (1 << 20)
    for place in entries_of(incidence, drawn, drawn_outcome):
        packed = incidence.entries[place]
        if others_hold(incidence, packed, drawn, plain):
            left -= penalties.marginals[MISS, cut_of(packed)]
            if left <= 0:
                return np.int64(cut_of(packed)), drawn_outcome  # type: ignore[return-value]
    return -1, -1
