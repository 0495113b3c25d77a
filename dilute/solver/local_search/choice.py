"""One row while it is being decided, and each cell's best set given the costs of its decoys."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.problem.allowed_sets import AllowedSets
from dilute.problem.scores import Scores, cell_score, range_odds
from dilute.solver.bits import bit
from mining.compiled import Bits, Floats, Ints, Octets, Reals, inline

NO_CHOICE = -1e30
_LEAST_GAIN = 1e-3  # a further decoy must earn this share of the cell's weight


class Row(NamedTuple):
    """`member` and `sure` end with one more descriptor, which every row has."""

    member: Octets  # [descriptor]
    sure: Octets  # [descriptor]: is it the cell's only member?
    allowed: Octets  # [descriptor]
    given: Ints  # [column]: members in the floor's cell
    decoys: Ints  # [column]
    choices: Ints  # [column]: allowed decoys
    cost: Reals  # [descriptor]: of that decoy or, for the true value, of hiding the cell at all
    chosen: Octets  # [descriptor]: the decoys that `choose` picked
    sums: Floats  # [place in a column's listing, odds or cost]: of the decoys before it

    @classmethod
    def empty(cls, sets: AllowedSets) -> Row:
        descriptors, columns = len(sets.allowed), len(sets.shaped)
        member, sure = np.ones((2, descriptors + 1), np.uint8)
        allowed, chosen = np.zeros((2, descriptors), np.uint8)
        given, decoys, choices = np.zeros((3, columns), np.int64)
        cost, sums = np.zeros(descriptors, np.float32), np.zeros((len(sets.listing) + 1, 2))
        return cls(member, sure, allowed, given, decoys, choices, cost, chosen, sums)


@inline
def load(sets: AllowedSets, sup: Bits, index: int, row: Row) -> None:
    word = np.uint64(index >> 6)
    for column in range(len(row.given)):
        members = decoys = choices = 0
        for value in range(np.uint64(sets.starts[column]), np.uint64(sets.starts[column + 1])):
            member, allowed = bit(sup[value, word], index), bit(sets.allowed[value, word], index)
            row.member[value], row.sure[value], row.allowed[value] = member, 0, allowed
            members += member
            decoys += member & allowed
            choices += allowed
        row.given[column], row.decoys[column] = members - decoys, decoys
        row.choices[column], row.sure[sets.true_value[index, column]] = choices, members == 1


@inline
def is_hidden(row: Row, column: int) -> bool:
    return bool((row.given[column] == 1) & (row.decoys[column] > 0))


@inline
def held_score(sets: AllowedSets, scores: Scores, index: int, column: int, row: Row) -> float:
    """The score of a widened cell as it is."""
    true, profile = sets.true_value[index, column], scores.profile[index, column]
    odds, low, high = 0.0, true, true
    for value in range(sets.starts[column], sets.starts[column + 1]):
        if row.member[value] & row.allowed[value]:
            odds += 0.0 if scores.range_width[column] else scores.odds[profile + value]
            low, high = min(low, value), max(high, value)
    if scores.range_width[column]:
        odds = range_odds(scores, index, column, true - low, high - true)
    return cell_score(scores, column, row.given[column], odds)


@inline
def choose(sets: AllowedSets, scores: Scores, index: int, column: int, row: Row) -> float:
    """Put the best allowed decoys in `row.chosen`, and return their score less their costs."""
    for value in range(np.uint64(sets.starts[column]), np.uint64(sets.starts[column + 1])):
        row.chosen[value] = 0
    if sets.shaped[column]:
        return _choose_shape(sets, scores, index, column, row)
    return _choose_freely(sets, scores, index, column, row)


@inline
def _choose_shape(sets: AllowedSets, scores: Scores, index: int, column: int, row: Row) -> float:
    true, profile = sets.true_value[index, column], scores.profile[index, column]
    first, sums, by_range = sets.listing_starts[column], row.sums, scores.range_width[column] > 0
    for place in range(sets.listing_starts[column + 1] - first):
        value = sets.listing[first + place]
        is_decoy = row.allowed[value]
        odds = 0.0 if by_range else scores.odds[profile + value]
        sums[place + 1, 0] = sums[place, 0] + is_decoy * odds
        sums[place + 1, 1] = sums[place, 1] + is_decoy * (row.cost[value] + _LEAST_GAIN)
    best, best_gain = -1, NO_CHOICE
    for shape in range(sets.first_shape[true], sets.first_shape[true + 1]):
        start, end = sets.shapes[shape, 0], sets.shapes[shape, 1]
        odds, place = sums[end, 0] - sums[start, 0], true - sets.starts[column]
        if by_range:
            odds = range_odds(scores, index, column, place - start, end - 1 - place)
        gain = cell_score(scores, column, 1, odds) - (sums[end, 1] - sums[start, 1])
        if gain > best_gain:
            best, best_gain = shape, gain
    if best >= 0:
        for place in range(first + sets.shapes[best, 0], first + sets.shapes[best, 1]):
            row.chosen[sets.listing[place]] = row.allowed[sets.listing[place]]
    return best_gain


@inline
def _choose_freely(sets: AllowedSets, scores: Scores, index: int, column: int, row: Row) -> float:
    """Add the best decoy for as long as that pays, which is exact when all odds are equal."""
    given, profile = row.given[column], scores.profile[index, column]
    least = sets.least_decoys if given == 1 else 1
    if row.choices[column] < least:
        return NO_CHOICE
    first, end = sets.starts[column], sets.starts[column + 1]
    odds, cost, gain, taken = 0.0, 0.0, NO_CHOICE, 0
    if scores.per_bit > 0:  # in one pass, the decoys that would pay even as the last
        last_gain = scores.per_bit * scores.weights[column] / (given + row.choices[column])
        for value in range(first, end):
            if row.allowed[value] and row.cost[value] < last_gain:
                row.chosen[value] = 1
                odds, cost, taken = odds + 1.0, cost + row.cost[value], taken + 1
        gain = cell_score(scores, column, given, odds) - cost
    most = row.choices[column] if scores.per_bit > 0 or scores.per_miss > 0 else least
    while taken < most:
        best, best_key = first, NO_CHOICE
        for value in range(first, end):
            key = -row.cost[np.uint64(value)]
            if scores.per_miss > 0:
                key += cell_score(scores, column, 1, odds + scores.odds[np.uint64(profile + value)])
            if (row.allowed[np.uint64(value)] > row.chosen[np.uint64(value)]) & (key > best_key):
                best, best_key = value, key
        odds, cost = odds + scores.odds[profile + best], cost + row.cost[best]
        wider = cell_score(scores, column, given, odds) - cost
        if taken >= least and wider < gain + _LEAST_GAIN * scores.weights[column]:
            break
        row.chosen[best], gain, taken = 1, wider, taken + 1
    return gain
