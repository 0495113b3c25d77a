"""Proposing a change: some rows leave a group, and every group left too small is filled again.

One row leaves, or all that share one of its values, or all. Each joins the group that suits it, or
they go together to a neighbour's or to a new one. That gives moves, swaps, chains of swaps, and
merging, dissolving and splitting groups. Candidates are judged by bits alone, a few at a time.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.bits import ONE, draw
from dilute.solver.groups.labels import Labelling, add_value, copy_label, cover
from dilute.solver.groups.neighbours import Neighbours, draw_neighbour
from dilute.solver.groups.partition import (
    NOBODY,
    Partition,
    Population,
    lacks_people,
    relabel,
    uniform_column,
)
from dilute.solver.groups.trial import GROUPS, MOST_GROUPS, Trial, move, touch
from mining.compiled import Bits, Codes, inline, lowest_bit

_ALONE_PERCENT, _SHARERS_PERCENT = 50, 35  # who leaves; otherwise all do
_APART_PERCENT, _NEW_PERCENT = 65, 20  # where to; otherwise to one neighbour's group
_DECOY_PERCENT = 15
_USELESS = 1e6


class GroupMover(NamedTuple):
    population: Population
    labelling: Labelling
    neighbours: Neighbours
    partition: Partition
    trial: Trial
    random: Bits
    leavers: Codes  # room for them
    label: Bits  # room for one
    uses_decoys: bool  # may a label take more than it must?
    unit: float  # a typical column's weight


@inline
def propose(mover: GroupMover, row: int) -> tuple[bool, int]:
    """Start a trial at a row. Return whether all groups are valid after it, and the steps taken."""
    population, labelling, _, partition, trial, random = mover[:6]
    group, tries = partition.group_of[row], 1 << (1 + draw(random, 4))
    waiting, target = _choose_leavers(mover, row), _choose_target(mover, row)
    if mover.uses_decoys and draw(random, 100) < _DECOY_PERCENT:
        if target == NOBODY or partition.size[target]:
            waiting, target = 0, group
        _change_decoys(mover, target)
    refills, steps = 2 * population.min_group + 2, 0
    while trial.counts[GROUPS] < MOST_GROUPS - 1:
        if waiting:
            waiting -= 1
            row = mover.leavers[waiting]
            group = _best_group(mover, row, tries) if target == NOBODY else target
        else:
            group, column = _invalid_group(mover)
            if group == NOBODY:
                return True, steps
            refills -= 1
            row = _best_row(mover, group, column, tries) if refills else NOBODY
        steps += 2 + tries
        if row == NOBODY or group == NOBODY:
            break
        move(trial, population, labelling, partition, row, group)
    return False, steps


@inline
def _choose_leavers(mover: GroupMover, row: int) -> int:
    """List them and return their number. A crowd leaves rarely, as each of it gets its turn."""
    population, labelling, _, partition, _, random = mover[:6]
    group, cells = partition.group_of[row], population.cells[population.kind[row]]
    dice, word, shared, count = draw(random, 100), 0, np.uint64(0), 1
    if dice >= _ALONE_PERCENT + _SHARERS_PERCENT:
        count = partition.size[group]
    elif dice >= _ALONE_PERCENT:
        word = draw(random, len(cells))
        for _ in range(len(cells)):
            if cells[word] and cells[word] != partition.union[group, word]:
                shared = cells[word] & ~(cells[word] - ONE)
                count = partition.holders[group, labelling.first_value[word] + lowest_bit(shared)]
                break
            word = (word + 1) % len(cells)
    if draw(random, count) >= 2 * population.min_group:
        count = 1
    found = 0
    while found < count:
        if not shared or population.cells[population.kind[row], word] & shared:
            mover.leavers[found] = row
            found += 1
        row = partition.following[row]
    return count


@inline
def _choose_target(mover: GroupMover, row: int) -> int:
    """The group for all leavers, or NOBODY if each is to find its own."""
    partition, dice = mover.partition, draw(mover.random, 100)
    if dice < _APART_PERCENT:
        return NOBODY
    if dice < _APART_PERCENT + _NEW_PERCENT:
        new = partition.spare[partition.spare[0]]
        for word in range(partition.decoys.shape[1]):
            partition.decoys[new, word] = 0
        return int(new)
    group = partition.group_of[
        draw_neighbour(mover.neighbours, mover.population, row, mover.random)
    ]
    return NOBODY if group == partition.group_of[row] else int(group)


@inline
def _change_decoys(mover: GroupMover, group: int) -> None:
    """Drop a column's decoys, or add one, or both."""
    labelling, partition, random = mover.labelling, mover.partition, mover.random
    column, dice = draw(random, len(labelling.sizes)), draw(random, 3)
    touch(mover.trial, partition, group)
    if dice < 2:
        for word in range(labelling.first_word[column], labelling.first_word[column + 1]):
            partition.decoys[group, word] = 0
    if dice > 0 and not labelling.fixed[column]:
        value = draw(random, labelling.sizes[column])
        add_value(labelling, partition.decoys[group], column, value)
    relabel(labelling, partition, group)


@inline
def _invalid_group(mover: GroupMover) -> tuple[int, int]:
    """A touched group that lacks something, and the sensitive column in which it does, or -1."""
    population, partition, trial = mover.population, mover.partition, mover.trial
    for group in trial.groups[: trial.counts[GROUPS]]:
        if partition.size[group]:
            column = uniform_column(population, partition, group)
            if column >= 0 or lacks_people(population, partition, group):
                return group, column
    return NOBODY, -1


@inline
def _best_group(mover: GroupMover, row: int, tries: int) -> int:
    """The group of a neighbour that the row can join most cheaply."""
    group_of, best, least = mover.partition.group_of, NOBODY, _USELESS
    for _ in range(tries):
        group = group_of[draw_neighbour(mover.neighbours, mover.population, row, mover.random)]
        if group != group_of[row] and group != best:
            cost = _bits_to_join(mover, row, group)
            if cost < least:
                best, least = group, cost
    return best


@inline
def _best_row(mover: GroupMover, group: int, column: int, tries: int) -> int:
    """A row to fill a group: a member's neighbour, or one from a group that has just changed."""
    population, _, neighbours, partition, trial, random = mover[:6]
    best, least = NOBODY, _USELESS
    reluctance = mover.unit * (1 + draw(random, 2 * population.min_group))
    for _ in range(tries):
        source = trial.groups[draw(random, trial.counts[GROUPS])]
        if draw(random, 2) or not partition.size[source]:
            source = group
        row = partition.head[source] = partition.following[partition.head[source]]
        if source == group:
            row = draw_neighbour(neighbours, population, row, random)
        if partition.group_of[row] == group or trial.origin[row] != NOBODY:
            continue
        if column >= 0:
            secret = population.secrets[row, column]
            if secret < 0 or partition.secret_holders[group, secret]:
                continue
        cost = _bits_to_join(mover, row, group) + _bits_to_leave(mover, row)
        cost += reluctance * _seems_needed(population, partition, row)
        if cost < least:
            best, least = row, cost
    return best


@inline
def _seems_needed(population: Population, partition: Partition, row: int) -> bool:
    """Might the row's group be invalid without it?"""
    group = partition.group_of[row]
    needed = partition.size[group] <= population.min_group
    for column in range(population.secrets.shape[1]):
        needed |= partition.secret_holders[group, population.secrets[row, column]] == 1
    return bool(needed)


@inline
def _bits_to_join(mover: GroupMover, row: int, group: int) -> float:
    partition, cells = mover.partition, mover.population.cells[mover.population.kind[row]]
    for word in range(len(cells)):
        mover.label[word] = partition.union[group, word] | cells[word]
    return _bits_added(mover, group, 1)


@inline
def _bits_to_leave(mover: GroupMover, row: int) -> float:
    partition, cells = mover.partition, mover.population.cells[mover.population.kind[row]]
    group = partition.group_of[row]
    copy_label(mover.label, partition.union[group])
    for word in range(len(cells)):
        if cells[word]:
            value = mover.labelling.first_value[word] + lowest_bit(cells[word])
            if partition.holders[group, value] == 1:
                mover.label[word] ^= cells[word] & ~(cells[word] - ONE)
    return _bits_added(mover, group, -1)


@inline
def _bits_added(mover: GroupMover, group: int, step: int) -> float:
    """If the group had `step` more members, and `mover.label` were their union."""
    partition, label = mover.partition, mover.label
    for word in range(len(label)):
        label[word] |= partition.decoys[group, word]
    bits = cover(mover.labelling, label, partition.singles[group], partition.salt[group])
    size = partition.size[group]
    return float((size + step) * bits - size * partition.bits[group])
