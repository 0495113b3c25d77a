"""A change of the partition that can be taken back."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.groups.labels import Labelling, copy_label
from dilute.solver.groups.partition import NOBODY, Partition, Population, enter, leave, relabel
from mining.compiled import Bits, Codes, Floats, Ints, inline

ROWS, GROUPS = range(2)
MOST_GROUPS = 48  # that one trial may touch


class Trial(NamedTuple):
    """The rows that have moved, once each, and the groups that they touched, as those were."""

    counts: Ints  # of ROWS and of GROUPS
    rows: Codes
    origin: Codes  # [row]: the group that it left, or NOBODY
    groups: Codes  # [slot]
    slot: Codes  # [group], or NOBODY
    label: Bits  # [slot]
    decoys: Bits  # [slot]
    bits: Floats  # [slot]
    size: Codes  # [slot]

    @classmethod
    def empty(cls, partition: Partition) -> Trial:
        rows, (groups, words) = len(partition.group_of), partition.label.shape
        return cls(
            np.zeros(2, np.int64),
            np.empty(rows, np.int32),
            np.full(rows, NOBODY, np.int32),
            np.empty(MOST_GROUPS, np.int32),
            np.full(groups, NOBODY, np.int32),
            np.empty((MOST_GROUPS, words), np.uint64),
            np.empty((MOST_GROUPS, words), np.uint64),
            np.empty(MOST_GROUPS),
            np.empty(MOST_GROUPS, np.int32),
        )


@inline
def touch(trial: Trial, partition: Partition, group: int) -> None:
    """Remember a group before its first change."""
    if trial.slot[group] == NOBODY:
        slot = trial.counts[GROUPS]
        trial.counts[GROUPS] += 1
        trial.groups[slot], trial.slot[group] = group, slot
        trial.bits[slot], trial.size[slot] = partition.bits[group], partition.size[group]
        copy_label(trial.label[slot], partition.label[group])
        copy_label(trial.decoys[slot], partition.decoys[group])


@inline
def move(
    trial: Trial,
    population: Population,
    labelling: Labelling,
    partition: Partition,
    row: int,
    group: int,
) -> None:
    origin = partition.group_of[row]
    if trial.origin[row] == NOBODY:
        trial.origin[row], trial.rows[trial.counts[ROWS]] = origin, row
        trial.counts[ROWS] += 1
    touch(trial, partition, origin)
    touch(trial, partition, group)
    leave(population, labelling, partition, row)
    enter(population, labelling, partition, row, group)
    relabel(labelling, partition, origin)
    relabel(labelling, partition, group)


@inline
def added_bits(trial: Trial, partition: Partition) -> float:
    added = 0.0
    for slot in range(trial.counts[GROUPS]):
        group = trial.groups[slot]
        added += partition.size[group] * partition.bits[group] - trial.size[slot] * trial.bits[slot]
    return added


@inline
def take_back(
    trial: Trial, population: Population, labelling: Labelling, partition: Partition
) -> None:
    for row in trial.rows[: trial.counts[ROWS]]:
        leave(population, labelling, partition, row)
        enter(population, labelling, partition, row, trial.origin[row])
    for slot in range(trial.counts[GROUPS]):
        group = trial.groups[slot]
        partition.bits[group] = trial.bits[slot]
        copy_label(partition.label[group], trial.label[slot])
        copy_label(partition.decoys[group], trial.decoys[slot])


@inline
def close(trial: Trial, partition: Partition) -> None:
    """Forget the trial, and keep the stack of empty groups true. A new group was its top."""
    spare = partition.spare
    if partition.size[spare[spare[0]]]:
        spare[0] -= 1
    for slot in range(trial.counts[GROUPS]):
        group = trial.groups[slot]
        trial.slot[group] = NOBODY
        if trial.size[slot] and not partition.size[group]:
            spare[0] += 1
            spare[spare[0]] = group
    for row in trial.rows[: trial.counts[ROWS]]:
        trial.origin[row] = NOBODY
    trial.counts[ROWS] = trial.counts[GROUPS] = 0
