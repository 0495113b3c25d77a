"""Which cuts each descriptor is in, and so what a change of one cell costs.

A cut's *outcome* is its decision value or, for a rule that must stay certain, the opposite of one.
A row that may have the outcome can only be a hit, and any other can only be a miss, so each
descriptor's cuts are listed by outcome and a row reads only one side of each.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.cut_pool import CutPool
from dilute.solver.linearisation import PER_DECIDED, PER_HIT, PER_MISS
from dilute.solver.local_search.penalties import HIT, MISS, Penalties, shift, shift_cost
from mining.blocks import NONE
from mining.compiled import Bits, Codes, Ints, Octets, Reals, entry, inline

NO, MAYBE, SURE = range(3)  # whether a row has an outcome

# An entry holds a cut and two of its other descriptors, so that one load does for most rules.
_FIELD, _MASK = np.uint64(21), np.uint64(2**21 - 1)  # enough for 1,000 columns of 2,000 values
_NOTHING = np.float32(0)


class Incidence(NamedTuple):
    """The entries of descriptor v and outcome o start at `first_entry[v * outcomes + o]`.

    The descriptor after the last pads short conditions, and every row has it.
    """

    outcomes: int
    conditions: Codes  # [cut, at least 3]
    first_entry: Ints
    entries: Bits
    first_cut: Ints  # [outcome]
    cuts: Ints  # by outcome

    @classmethod
    def of(cls, pool: CutPool) -> Incidence:
        blocks, implications = pool.problem.original, pool.implications
        decisions, padding = len(blocks.columns[-1].domain), len(blocks.sup)
        outcomes = decisions * (1 if len(implications) == len(pool.watched) else 2)
        outcome = (implications[:, 0] - blocks.starts[-2]).astype(np.int64)
        outcome[len(pool.watched) :] += decisions
        conditions = np.full((len(outcome), max(implications.shape[1] - 1, 3)), padding, np.int32)
        given = implications[:, 1:]
        np.copyto(conditions[:, : given.shape[1]], given, where=given != NONE)
        lists = conditions.astype(np.int64) * outcomes + outcome[:, None]
        sizes = np.bincount(lists.ravel(), minlength=(padding + 1) * outcomes)
        first_entry = np.concatenate([[0], np.cumsum(sizes)])
        entries = np.empty(first_entry[-1], np.uint64)
        _list_entries(conditions, lists, first_entry.copy(), entries)
        first_cut = np.concatenate([[0], np.cumsum(np.bincount(outcome, minlength=outcomes))])
        cuts = np.argsort(outcome, kind="stable")
        return cls(outcomes, conditions, first_entry, entries, first_cut, cuts)


@entry
def _list_entries(conditions: Codes, lists: Ints, cursors: Ints, entries: Bits) -> None:
    for cut in range(len(conditions)):
        for place in range(conditions.shape[1]):
            first = conditions[cut, 1 if place == 0 else 0]
            second = conditions[cut, 2 if place <= 1 else 1]
            packed = (np.uint64(cut) << _FIELD | np.uint64(first)) << _FIELD | np.uint64(second)
            entries[cursors[lists[cut, place]]] = packed
            cursors[lists[cut, place]] += 1


@inline
def entries_of(incidence: Incidence, value: int, outcome: int) -> range:
    place = np.uint64(value * incidence.outcomes + outcome)
    first_entry = incidence.first_entry
    return range(np.uint64(first_entry[place]), np.uint64(first_entry[place + np.uint64(1)]))


@inline
def cut_of(packed: np.uint64) -> int:
    return packed >> _FIELD >> _FIELD  # type: ignore[return-value]


@inline
def others_hold(incidence: Incidence, packed: np.uint64, value: int, holds: Octets) -> int:
    """Does the row have the rest of the condition, by the flags that `holds` gives it?"""
    held = np.int64(holds[packed >> _FIELD & _MASK] & holds[packed & _MASK])
    if incidence.conditions.shape[1] > 3 and held:
        for place in range(2, incidence.conditions.shape[1]):
            other = incidence.conditions[cut_of(packed), place]
            held &= holds[other] | (other == value)
    return held  # type: ignore[return-value]


@inline
def price(
    incidence: Incidence, entries: range, value: int, holds: Octets, marginals: Reals
) -> float:
    """The summed marginals of the cuts in which only this descriptor is in question."""
    total = _NOTHING
    for place in entries:
        packed = incidence.entries[place]
        total += marginals[cut_of(packed)] * np.float32(
            others_hold(incidence, packed, value, holds)
        )
    return float(total)


@inline
def apply(
    incidence: Incidence,
    penalties: Penalties,
    entries: range,
    value: int,
    holds: Octets,
    side: int,
    widens: bool,
    found: Ints,
) -> tuple[float, int]:
    """Add or remove the row's hits or misses in those cuts. Return the cost, and their number."""
    touched = 0
    for place in entries:  # listed first, since no branch could be predicted
        found[np.uint64(touched)] = cut_of(incidence.entries[place])
        touched += others_hold(incidence, incidence.entries[place], value, holds)
    sign, total = np.float32(1 if widens else -1), _NOTHING
    had_it = widens == (side == MISS)
    for place in range(touched):
        cut = np.uint64(found[place])
        total += penalties.marginals[side + had_it, cut]
        step = penalties.lines[cut, PER_HIT if side == HIT else PER_MISS]
        shift(penalties, cut, sign if side == HIT else _NOTHING, sign * step)  # type: ignore[arg-type]
    return float(sign * total), touched


@inline
def change_outcome(
    incidence: Incidence,
    penalties: Penalties,
    outcome: int,
    before: int,
    after: int,
    member: Octets,
    sure: Octets,
    commit: bool,
) -> float:
    """The cost of a row's having an outcome going from `before` to `after`, and maybe the change.

    Under a z-test, a row that stops being sure of it raises z wherever it misses the condition.
    """
    opened = np.float32((after != NO) - (before != NO))
    unsure = np.float32(((before == SURE) - (after == SURE)) * penalties.z_tested)
    conditions, lines, total = incidence.conditions, penalties.lines, 0.0
    first, end = incidence.first_cut[outcome], incidence.first_cut[outcome + 1]
    for place in range(first, end if opened or unsure else first):
        cut = np.uint64(incidence.cuts[place])
        may = must = 1
        for k in range(conditions.shape[1]):
            may &= member[np.uint64(conditions[cut, k])]
            must &= sure[np.uint64(conditions[cut, k])]
        if opened if may else unsure:
            rise = unsure * lines[cut, PER_DECIDED]
            if may:
                rise = opened * (lines[cut, PER_HIT] + np.float32(must) * lines[cut, PER_MISS])
            total += shift_cost(penalties, cut, opened * np.float32(may), rise)  # type: ignore[arg-type]
            if commit:
                shift(penalties, cut, opened * np.float32(may), rise)  # type: ignore[arg-type]
    return total
