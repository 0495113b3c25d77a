"""A partition of the rows into groups, with the counts that make moving a row cheap."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.bits import ONE
from dilute.solver.groups.labels import Labelling, cover
from mining.compiled import Bits, Codes, Flags, Floats, Ints, entry, inline, lowest_bit

NOBODY = -1


class Population(NamedTuple):
    """The rows, as grouping sees them. Rows with the same quasi-identifiers are of one *kind*."""

    kind: Codes  # [row]
    cells: Bits  # [kind]: as a label
    single: Flags  # [kind, column]: has the cell one value?
    stratum: Codes  # [kind]: only rows of one stratum can share a label
    person: Codes  # [row], or empty if each row is a person
    secrets: Codes  # [row, sensitive column]: from `first_secret`, or -1 if not a single value
    first_secret: Ints
    min_group: int
    min_diversity: int


class Partition(NamedTuple):
    """Each group's members form a ring. Numbers of empty groups wait in `spare`."""

    group_of: Codes
    following: Codes  # [row]
    preceding: Codes  # [row]
    head: Codes  # [group]: any member
    size: Codes
    holders: Codes  # [group, value]: members whose cell has it
    singles: Codes  # [group, column]: members whose cell has one value
    secret_holders: Codes  # [group, secret]
    union: Bits
    decoys: Bits  # values that the label is to have beside the union
    label: Bits
    bits: Floats  # [group]: of the label
    salt: Ints  # [group]
    spare: Codes  # a stack, whose height is its first entry
    people: Codes  # room to count them

    @classmethod
    def of(
        cls,
        population: Population,
        labelling: Labelling,
        group_of: Codes,
        labels: Bits | None,
        rng: np.random.Generator,
    ) -> Partition:
        """The given groups, numbered from 0. Their labels are as given, or else the least."""
        rows, used = len(group_of), int(group_of.max()) + 1
        groups, words = rows // population.min_group + 2, population.cells.shape[1]
        union, decoys, label = np.zeros((3, groups, words), np.uint64)
        partition = cls(
            group_of.astype(np.int32),
            np.empty(rows, np.int32),
            np.empty(rows, np.int32),
            np.empty(groups, np.int32),
            np.zeros(groups, np.int32),
            np.zeros((groups, labelling.sizes.sum()), np.int32),
            np.zeros((groups, len(labelling.sizes)), np.int32),
            np.zeros((groups, population.first_secret[-1] + 1), np.int32),
            union,
            decoys,
            label,
            np.zeros(groups),
            rng.integers(2**62, size=groups),
            np.r_[groups - used, groups - 1 : used - 1 : -1, :used].astype(np.int32),
            np.empty(population.min_group, np.int32),
        )
        if labels is not None:
            decoys[:used] = labels
        _assemble(population, labelling, partition)
        return partition


@entry
def _assemble(population: Population, labelling: Labelling, partition: Partition) -> None:
    for row in range(len(partition.group_of)):
        enter(population, labelling, partition, row, partition.group_of[row])
    for group in range(len(partition.size)):
        if partition.size[group]:
            for word in range(partition.union.shape[1]):
                partition.decoys[group, word] &= ~partition.union[group, word]
            relabel(labelling, partition, group)


@inline
def enter(
    population: Population, labelling: Labelling, partition: Partition, row: int, group: int
) -> None:
    following, preceding = partition.following, partition.preceding
    if partition.size[group]:
        head = partition.head[group]
        following[row], preceding[row] = head, preceding[head]
        following[preceding[head]], preceding[head] = row, row
    else:
        partition.head[group] = following[row] = preceding[row] = row
    partition.group_of[row] = group
    _count(population, labelling, partition, row, 1)


@inline
def leave(population: Population, labelling: Labelling, partition: Partition, row: int) -> None:
    after, before = partition.following[row], partition.preceding[row]
    partition.following[before], partition.preceding[after] = after, before
    partition.head[partition.group_of[row]] = after
    _count(population, labelling, partition, row, -1)


@inline
def _count(
    population: Population, labelling: Labelling, partition: Partition, row: int, step: int
) -> None:
    group, kind = np.uint64(partition.group_of[row]), np.uint64(population.kind[row])
    partition.size[group] += step
    for word in range(population.cells.shape[1]):
        rest = population.cells[kind, word]
        while rest:
            value = np.uint64(labelling.first_value[word] + lowest_bit(rest))
            before = partition.holders[group, value]
            partition.holders[group, value] = before + step
            if before == 0 or before + step == 0:
                partition.union[group, word] ^= rest & ~(rest - ONE)
            rest &= rest - ONE
    for column in range(population.single.shape[1]):
        partition.singles[group, column] += step * population.single[kind, column]
    for column in range(population.secrets.shape[1]):
        partition.secret_holders[group, population.secrets[row, column]] += step


@inline
def relabel(labelling: Labelling, partition: Partition, group: int) -> None:
    label = partition.label[group]
    for word in range(len(label)):
        label[word] = partition.union[group, word] | partition.decoys[group, word]
    partition.bits[group] = cover(labelling, label, partition.singles[group], partition.salt[group])


@inline
def is_widened(labelling: Labelling, partition: Partition, group: int) -> bool:
    """Does the label have a value that some member lacks?"""
    for word in range(partition.label.shape[1]):
        rest = partition.label[group, word]
        while rest:
            value = labelling.first_value[word] + lowest_bit(rest)
            if partition.holders[group, value] < partition.size[group]:
                return True
            rest &= rest - ONE
    return False


@inline
def lacks_people(population: Population, partition: Partition, group: int) -> bool:
    if partition.size[group] < population.min_group or not len(population.person):
        return bool(partition.size[group] < population.min_group)
    found, row = 0, partition.head[group]
    for _ in range(partition.size[group]):
        known = False
        for earlier in range(found):
            known |= partition.people[earlier] == population.person[row]
        if not known:
            partition.people[found] = population.person[row]
            found += 1
            if found == population.min_group:
                return False
        row = partition.following[row]
    return True


@inline
def diversity(population: Population, partition: Partition, group: int, column: int) -> int:
    """How many distinct values of a sensitive column the group has."""
    found = 0
    for secret in range(population.first_secret[column], population.first_secret[column + 1]):
        found += partition.secret_holders[group, secret] > 0
    return found


@inline
def uniform_column(population: Population, partition: Partition, group: int) -> int:
    """A sensitive column in which the group has too few values, or -1."""
    for column in range(population.secrets.shape[1]):
        if diversity(population, partition, group, column) < population.min_diversity:
            return column
    return -1
