"""Each cell's menu: the sets that it may be widened to, and what each is worth."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from dilute.engine.kernels import Octets, Reals, bit, entry, inline
from mining.compiled import Bits, Codes, Flags, Floats, Ints

CELLS, BITS, UNCERTAINTY = range(3)
OBJECTIVES = {"cells": CELLS, "bits": BITS, "uncertainty": UNCERTAINTY}

NO_CHOICE = -1e30
_LEAST_GAIN = 1e-3  # a further decoy must earn this share of the cell's weight


class Menus(NamedTuple):
    """A menu is every set of the cell's `allowed` decoys with `least_decoys` or more of them.

    In a `shaped` column it is only the listed shapes: those of a cell whose true descriptor is t
    are numbered from `first_shape[t]`, and shape s has the decoys from `first_decoy[s]`.
    The odds of decoy v against the true value are `odds[profile[row, column] + v]`.
    """

    objective: int
    starts: Ints  # each column's first descriptor
    weights: Floats
    anchor: Codes  # [row, column]: the first original member
    allowed: Bits  # [descriptor]: the rows in which it may be a decoy
    least_decoys: int
    shaped: Flags
    first_shape: Ints
    first_decoy: Ints
    shape_decoys: Codes
    profile: Codes
    odds: Reals
    floor: float  # under `uncertainty`, what a cell earns just by being hidden


class Row(NamedTuple):
    """One row while it is being decided."""

    member: Octets  # [descriptor]
    allowed: Octets  # [descriptor]
    original: Ints  # [column]: members in the original cell
    decoys: Ints  # [column]
    choices: Ints  # [column]: allowed decoys
    cost: Reals  # [descriptor]: of that decoy or, for the true value, of hiding the cell at all
    chosen: Octets  # [descriptor]: the decoys that `choose` picked

    @classmethod
    def empty(cls, menus: Menus) -> Row:
        descriptors, columns = len(menus.allowed), len(menus.weights)
        member, allowed, chosen = np.zeros((3, descriptors), np.uint8)
        original, decoys, choices = np.zeros((3, columns), np.int64)
        cost = np.zeros(descriptors, np.float32)
        return cls(member, allowed, original, decoys, choices, cost, chosen)


@inline
def load(menus: Menus, sup: Bits, index: int, row: Row) -> None:
    word = np.uint64(index >> 6)
    for column in range(len(menus.weights)):
        members = decoys = choices = 0
        for value in range(np.uint64(menus.starts[column]), np.uint64(menus.starts[column + 1])):
            member, allowed = bit(sup[value, word], index), bit(menus.allowed[value, word], index)
            row.member[value], row.allowed[value] = member, allowed
            members += member
            decoys += member & allowed
            choices += allowed
        row.original[column], row.decoys[column] = members - decoys, decoys
        row.choices[column] = choices


@inline
def is_hidden(row: Row, column: int) -> bool:
    return bool((row.original[column] == 1) & (row.decoys[column] > 0))


@inline
def worth(menus: Menus, column: int, original: int, odds: float) -> float:
    """The score of a widened cell that had `original` members, given its decoys' summed odds."""
    if menus.objective == BITS:
        share = math.log2(1.0 + odds / original)
    elif original > 1:
        share = 0.0
    elif menus.objective == CELLS:
        share = 1.0
    else:
        share = menus.floor + (1.0 - menus.floor) * odds / (1.0 + odds)
    return float(menus.weights[column] * share)


@inline
def cell_score(menus: Menus, index: int, column: int, row: Row, decoys: Octets) -> float:
    """The score of a cell that holds those of `decoys` that are allowed in it."""
    profile, odds, found = menus.profile[index, column], 0.0, 0
    for value in range(menus.starts[column], menus.starts[column + 1]):
        if decoys[value] & row.allowed[value]:
            odds += menus.odds[profile + value]
            found += 1
    return worth(menus, column, row.original[column], odds) if found else 0.0


@inline
def choose(menus: Menus, index: int, column: int, row: Row) -> float:
    """Put the menu's best decoys in `row.chosen`, and return their worth less their costs."""
    for value in range(np.uint64(menus.starts[column]), np.uint64(menus.starts[column + 1])):
        row.chosen[value] = 0
    if menus.shaped[column]:
        return _choose_shape(menus, index, column, row)
    return _choose_freely(menus, index, column, row)


@inline
def _choose_shape(menus: Menus, index: int, column: int, row: Row) -> float:
    true, profile = menus.anchor[index, column], menus.profile[index, column]
    best, best_gain = -1, NO_CHOICE
    for shape in range(menus.first_shape[true], menus.first_shape[true + 1]):
        odds, cost, allowed = 0.0, 0.0, 1
        for position in range(menus.first_decoy[shape], menus.first_decoy[shape + 1]):
            value = menus.shape_decoys[position]
            odds += menus.odds[profile + value]
            cost += row.cost[value]
            allowed &= row.allowed[value]
        gain = worth(menus, column, row.original[column], odds) - cost
        if allowed and gain > best_gain:
            best, best_gain = shape, gain
    if best >= 0:
        for position in range(menus.first_decoy[best], menus.first_decoy[best + 1]):
            row.chosen[menus.shape_decoys[position]] = 1
    return best_gain


@inline
def _choose_freely(menus: Menus, index: int, column: int, row: Row) -> float:
    """Add the best decoy for as long as that pays, which is exact when all odds are equal."""
    original, profile = row.original[column], menus.profile[index, column]
    least = menus.least_decoys if original == 1 else 1
    if row.choices[column] < least:
        return NO_CHOICE
    first, end = menus.starts[column], menus.starts[column + 1]
    odds, cost, gain, taken = 0.0, 0.0, NO_CHOICE, 0
    if menus.objective == BITS:  # in one pass, the decoys that would pay even as the last
        last_gain = menus.weights[column] / (original + row.choices[column])
        for value in range(first, end):
            if row.allowed[value] and row.cost[value] < last_gain:
                row.chosen[value] = 1
                odds, cost, taken = odds + 1.0, cost + row.cost[value], taken + 1
        gain = worth(menus, column, original, odds) - cost
    while taken < (least if menus.objective == CELLS else row.choices[column]):
        best, best_key = first, NO_CHOICE
        for value in range(first, end):
            key = -row.cost[np.uint64(value)]
            if menus.objective == UNCERTAINTY:
                key += worth(menus, column, 1, odds + menus.odds[np.uint64(profile + value)])
            if (row.allowed[np.uint64(value)] > row.chosen[np.uint64(value)]) & (key > best_key):
                best, best_key = value, key
        odds, cost = odds + menus.odds[profile + best], cost + row.cost[best]
        wider = worth(menus, column, original, odds) - cost
        if taken >= least and wider < gain + _LEAST_GAIN * menus.weights[column]:
            break
        row.chosen[best], gain, taken = 1, wider, taken + 1
    return gain


@entry
def score_cells(menus: Menus, sup: Bits, row: Row, ceiling: bool, scores: Floats) -> None:
    """Each cell's score, or with `ceiling` a score that no set on its menu can beat."""
    for index in range(len(scores)):
        load(menus, sup, index, row)
        for column in range(len(menus.weights)):
            decoys = row.allowed if ceiling else row.member
            scores[index, column] = cell_score(menus, index, column, row, decoys)
