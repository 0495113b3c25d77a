"""The inner loop: at each widened row, propose a change, price it, and keep it or take it back."""

from __future__ import annotations

import math
from typing import NamedTuple

from dilute.solver.bits import draw
from dilute.solver.groups.demands import Demands, added_shortfall, finish_demands, tally_demands
from dilute.solver.groups.labels import copy_label, same_label, width
from dilute.solver.groups.matches import (
    Matches,
    added_penalty,
    finish_changes,
    match_label,
    tally,
    tally_decision,
)
from dilute.solver.groups.moves import GroupMover, propose
from dilute.solver.groups.partition import NOBODY, is_widened
from dilute.solver.groups.trial import GROUPS, ROWS, added_bits, close, take_back
from mining.compiled import Codes, Flags, Floats, entry, inline

UNKNOWN = -1.0  # a burden that is yet to be worked out
_STEPS_PER_COLUMN = 8  # of a candidate or a demand; a step is about the work on one word of a match
_MOST_TRIALS = 8  # at a row of a burdened group


class Sweep(NamedTuple):
    mover: GroupMover
    matches: Matches
    demands: Demands
    widened: Flags  # [group]
    burdens: Floats  # [group]: the penalties that would go if its rows were not widened
    usual_burden: float  # a row gets a trial for each of these that its group bears
    temperature: float
    shortfall_penalty: float  # the cost of each cell that the demands lack


@entry
def sweep(state: Sweep, route: Codes, first: int, rows: int) -> int:
    """Go round so many rows of the route, from its place `first`. Return the steps that took."""
    group_of, steps = state.mover.partition.group_of, rows
    for place in range(first, first + rows):
        row, trials = route[place % len(route)], 0
        while state.widened[group_of[row]] or state.demands.any_needs:
            if state.burdens[group_of[row]] == UNKNOWN:
                steps += _weigh(state, group_of[row])
            burden = state.burdens[group_of[row]]
            steps += _try_change(state, row)
            trials += 1
            if trials >= min(burden / state.usual_burden, _MOST_TRIALS):
                break
    return steps


@inline
def _try_change(state: Sweep, row: int) -> int:
    mover, matches, demands = state.mover, state.matches, state.demands
    population, labelling, _, partition, trial, random = mover[:6]
    accepted, tries = propose(mover, row)
    per_label = _STEPS_PER_COLUMN * len(labelling.sizes)
    steps, touched = per_label * tries, trial.groups[: trial.counts[GROUPS]]
    allowance = -state.temperature * math.log((draw(random, 1 << 20) + 1) / (1 << 20))
    allowance -= added_bits(trial, partition)
    most_relief = 0.0
    for group in touched:
        most_relief += max(state.burdens[group], 0.0)
    accepted &= demands.any_needs or allowance + most_relief > 0
    if accepted:
        faults, priced_steps = _tally_trial(state)
        cost = added_penalty(matches) + state.shortfall_penalty * (
            faults + added_shortfall(demands)
        )
        accepted, steps = cost < allowance, steps + priced_steps
        finish_changes(matches, accepted)
        finish_demands(demands, accepted)
    if accepted:
        for slot, group in enumerate(touched):
            state.widened[group] = is_widened(labelling, partition, group)
            if not same_label(trial.label[slot], partition.label[group]):
                state.burdens[group] = UNKNOWN
    else:
        take_back(trial, population, labelling, partition)
    close(trial, partition)
    return steps


@inline
def _tally_trial(state: Sweep) -> tuple[float, int]:
    """Tally every row whose label changes. Return the faults that adds, and the steps taken."""
    population, labelling, _, partition, trial, _ = state.mover[:6]
    matches, listed, count = state.matches, state.mover.leavers, trial.counts[ROWS]
    for place in range(count):
        listed[place] = trial.rows[place]
    for slot, group in enumerate(trial.groups[: trial.counts[GROUPS]]):
        match_label(matches, labelling, trial.label[slot], matches.before[slot])
        if same_label(trial.label[slot], partition.label[group]):
            copy_label(matches.after[slot], matches.before[slot])
            continue
        match_label(matches, labelling, partition.label[group], matches.after[slot])
        row = partition.head[group]
        for _ in range(partition.size[group]):
            if trial.origin[row] == NOBODY:
                listed[count] = row
                count += 1
            row = partition.following[row]
    faults, steps = 0.0, trial.counts[GROUPS] * _steps_per_label(state)
    for row in listed[:count]:
        group = partition.group_of[row]
        old = new = trial.slot[group]
        if trial.origin[row] != NOBODY:
            old = trial.slot[trial.origin[row]]
        steps += tally(matches, row, matches.before[old], matches.after[new])
        before, after = trial.label[old], partition.label[group]
        if matches.decision >= 0:
            steps += tally_decision(matches, labelling, row, before, after, matches.after[new])
        for sign in range(-1, 2 if state.demands.any_needs or state.demands.any_deduced else -1, 2):
            label = before if sign < 0 else after
            lacking, deduced = tally_demands(state.demands, population, labelling, row, label, sign)
            faults += sign * (lacking + deduced)
            steps += _STEPS_PER_COLUMN * len(labelling.sizes)
    return faults, steps


@inline
def _weigh(state: Sweep, group: int) -> int:
    """Work out a group's burden. No change of the group can relieve the penalties by more."""
    population, labelling, _, partition, _, _ = state.mover[:6]
    matches, row, steps, deduced = state.matches, partition.head[group], 0, 0.0
    match_label(matches, labelling, partition.label[group], matches.before[0])
    for _ in range(partition.size[group] if state.widened[group] else 0):
        match_label(matches, labelling, population.cells[population.kind[row]], matches.after[0])
        steps += tally(matches, row, matches.before[0], matches.after[0]) + _steps_per_label(state)
        for column in range(len(labelling.sizes) if state.demands.any_deduced else 0):
            if width(labelling, partition.label[group], column) > 1:
                deduced += state.demands.deduced[row, column]
        row = partition.following[row]
    state.burdens[group] = max(-added_penalty(matches), 0.0) + state.shortfall_penalty * deduced
    finish_changes(matches, False)
    return steps


@inline
def _steps_per_label(state: Sweep) -> int:
    return len(state.mover.labelling.sizes) * (10 + len(state.matches.changed))
