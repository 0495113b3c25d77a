"""Exact inference, row by row, in a model whose columns form a tree once the decision is given.

A row's chance of a choice of members is the product of one weight for each column and its parent,
and one for each column and the decision. Sums over the choices are passed from the leaves to the
roots (Pearl's belief propagation). A `?` is a value of its own, the last of its column.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dilute.witnesses.candidate import has_row
from mining.blocks import NONE
from mining.compiled import Bits, Codes, Floats, Ints, inline, leaf


class Tree(NamedTuple):
    """The weight of value v of column c with value u of its parent p is number
    `to_parent[c] + u * width[c] + v`, and likewise with the decision."""

    starts: Ints  # each column's first descriptor
    width: Ints  # its values, and `?`
    order: Ints  # the columns but the decision, parents first
    parent: Ints  # or NONE
    to_parent: Ints
    to_decision: Ints


class Scratch(NamedTuple):
    """Room for the work on one row, by column and member of its cell."""

    values: Ints
    sizes: Ints
    below: Floats  # for each member of the decision, the weight of all choices in the subtree
    chances: Floats
    decision_chances: Floats

    @classmethod
    def for_tree(cls, tree: Tree) -> "Scratch":
        shape, decisions = (len(tree.width), tree.width.max()), tree.width[-1]
        values, sizes = np.zeros(shape, np.int64), np.zeros(shape[0], np.int64)
        return cls(values, sizes, np.zeros((decisions, *shape)), *map(np.zeros, (shape, decisions)))


@inline
def _list_members(tree: Tree, members: Bits, row: int, work: Scratch) -> None:
    for column in range(len(tree.width)):
        size = 0
        for value in range(tree.width[column] - 1):
            work.values[column, size] = value
            size += has_row(members[tree.starts[column] + value], row)
        work.values[column, size] = tree.width[column] - 1
        work.sizes[column] = max(size, 1)


@inline
def _subtree_weight(weights: Floats, offset: int, work: Scratch, choice: int, column: int) -> float:
    total = 0.0
    for i in range(work.sizes[column]):
        total += weights[offset + work.values[column, i]] * work.below[choice, column, i]
    return total


@inline
def _sum_upwards(tree: Tree, weights: Floats, work: Scratch, choice: int) -> float:
    """Fill `below` for one member of the decision. Returns the log of its whole weight."""
    below, decision = work.below[choice], work.values[len(tree.order), choice]
    for column in tree.order:
        offset = tree.to_decision[column] + decision * tree.width[column]
        for i in range(work.sizes[column]):
            below[column, i] = weights[offset + work.values[column, i]]
    logarithm, factor = 0.0, 1.0
    for position in range(len(tree.order) - 1, -1, -1):
        column = tree.order[position]
        parent, total = tree.parent[column], 0.0
        scaled = column if parent == NONE else parent
        for j in range(work.sizes[scaled]):
            if parent != NONE:
                offset = tree.to_parent[column] + work.values[parent, j] * tree.width[column]
                below[parent, j] *= _subtree_weight(weights, offset, work, choice, column)
            total += below[scaled, j]
        for j in range(work.sizes[scaled]):
            below[scaled, j] /= total
        factor *= total
        if not 1e-100 < factor < 1e100:  # a logarithm for every column would be slow
            logarithm, factor = logarithm + math.log(factor), 1.0
    return logarithm + math.log(factor)


@leaf
def _weigh_row(tree: Tree, weights: Floats, members: Bits, row: int, work: Scratch) -> float:
    """Fill all of `work` but `chances`. Returns the log of the weight of all choices."""
    _list_members(tree, members, row, work)
    chances, choices = work.decision_chances, work.sizes[len(tree.order)]
    greatest, total = 0.0, 0.0
    for choice in range(choices):
        chances[choice] = _sum_upwards(tree, weights, work, choice)
        greatest = max(greatest, chances[choice]) if choice else chances[0]
    for choice in range(choices):
        chances[choice] = math.exp(chances[choice] - greatest)
        total += chances[choice]
    for choice in range(choices):
        chances[choice] /= total
    return greatest + math.log(total)


@inline
def _spread_downwards(
    tree: Tree, weights: Floats, work: Scratch, choice: int, expected: Floats
) -> None:
    """Fill `chances`, jointly with one member of the decision, and add them to `expected`."""
    below, chances = work.below[choice], work.chances
    for column in tree.order:
        parent, size = tree.parent[column], work.sizes[column]
        for i in range(size):
            is_root = parent == NONE
            chances[column, i] = below[column, i] * work.decision_chances[choice] * is_root
        for j in range(0 if parent == NONE else work.sizes[parent]):
            offset = tree.to_parent[column] + work.values[parent, j] * tree.width[column]
            share = chances[parent, j] / _subtree_weight(weights, offset, work, choice, column)
            for i in range(size):
                entry = offset + work.values[column, i]
                chance = share * weights[entry] * below[column, i]
                chances[column, i] += chance
                expected[entry] += chance
        decision = work.values[len(tree.order), choice]
        offset = tree.to_decision[column] + decision * tree.width[column]
        for i in range(size):
            expected[offset + work.values[column, i]] += chances[column, i]


@leaf
def expect(
    tree: Tree,
    weights: Floats,
    members: Bits,
    rows: Ints,
    work: Scratch,
    expected: Floats,
    by_member: Floats,
) -> float:
    """Add up how often each weight is expected to apply in these rows. Returns their log weight.

    Unless it is empty, `by_member` gains each descriptor's chance in each row.
    """
    logarithm, last = 0.0, len(tree.order)
    for row in rows:
        logarithm += _weigh_row(tree, weights, members, row, work)
        for choice in range(work.sizes[last]):
            _spread_downwards(tree, weights, work, choice, expected)
            for i in range(work.sizes[last]):
                work.chances[last, i] = work.decision_chances[choice] * (i == choice)
            for column in range(last + 1 if len(by_member) else 0):
                for i in range(work.sizes[column]):
                    value = work.values[column, i]
                    if value < tree.width[column] - 1:
                        by_member[row, tree.starts[column] + value] += work.chances[column, i]
    return logarithm


@inline
def _pick(odds: Floats, size: int, rng: Generator) -> int:
    left = 0.0
    for i in range(size):
        left += odds[i]
    left *= rng.random()
    for i in range(size - 1):
        left -= odds[i]
        if left < 0:
            return i
    return size - 1


@leaf
def draw_values(
    tree: Tree, weights: Floats, members: Bits, work: Scratch, rng: Generator, drawn: Codes
) -> None:
    """Fill `drawn`, by row and column, with the index of a value drawn from the model."""
    last = len(tree.order)
    for row in range(len(drawn)):
        _weigh_row(tree, weights, members, row, work)
        choice = _pick(work.decision_chances, work.sizes[last], rng)
        drawn[row, last] = work.values[last, choice]
        for column in tree.order:
            odds, parent = work.below[choice, column], tree.parent[column]
            for i in range(0 if parent == NONE else work.sizes[column]):
                offset = tree.to_parent[column] + drawn[row, parent] * tree.width[column]
                odds[i] *= weights[offset + work.values[column, i]]
            drawn[row, column] = work.values[column, _pick(odds, work.sizes[column], rng)]
