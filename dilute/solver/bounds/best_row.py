"""The most that one row can earn against given prices, by branch and bound.

Each cell has *options*, numbered like its descriptors: the true value stands for showing the cell,
any other for hiding it with that one decoy. A priced implication of up to three conditions then
adds a *term*: a reward for showing some cells together, or a cost for having some decoys together.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mining.compiled import Codes, Floats, Ints, Octets, entry, inline

ABSENT, MEMBER, DECOY, TRUE = range(4)  # a descriptor's role in a row; MEMBER is of an original set
_OUT = -1e15


class Prices(NamedTuple):
    starts: Ints
    column_of: Ints
    scores: Floats  # [column]: for hiding a cell
    implications: Codes  # four wide
    per_hit: Floats
    per_miss: Floats


class Tree(NamedTuple):
    """Room for one row's search. Depth q decides column q."""

    terms: Codes  # [term]: the decision, whether it is a miss, then up to three options
    worth: Floats  # [term]
    following: Ints  # [term]: the next one with three options and the same first
    first_triple: Ints  # [option]
    leads: Octets  # [option]: does it come before another in some term?
    shown: Ints  # [column]: the option that leaves the cell as it is
    singles: Floats  # [depth, option]: its worth given the choices above
    pairs: Floats  # [option, later option]
    triple_bound: Floats  # [depth, column]: its share of the rewards for triples from there down
    upper: Floats  # [depth, option]: a bound on the row if it is taken next; _OUT once tried
    earned: Floats  # [depth]
    taken: Ints  # [depth]

    @classmethod
    def empty(cls, prices: Prices) -> Tree:
        options, columns, terms = prices.starts[-1], len(prices.scores), 2 * len(prices.per_hit)
        return cls(
            np.empty((terms, 5), np.int32),
            np.empty(terms),
            np.empty(terms, np.int64),
            np.empty(options, np.int64),
            np.empty(options, np.uint8),
            np.empty(columns, np.int64),
            np.empty((columns, options)),
            np.zeros((options, options)),
            np.empty((columns, columns)),
            np.empty((columns, options)),
            np.empty(columns),
            np.empty(columns, np.int64),
        )


@entry
def bound_rows(prices: Prices, roles: Octets, most_nodes: int, tree: Tree, bounds: Floats) -> int:
    """Bound each row: exactly, unless that takes over `most_nodes`. Return the steps taken."""
    decisions, steps = range(prices.starts[-2], prices.starts[-1]), 0
    for index in range(len(roles)):
        role, best = roles[index], _OUT
        terms = _list_terms(prices, role, tree)
        for option in decisions:
            if role[option] == DECOY or option == tree.shown[-1]:
                _lay_out(prices, role, option, terms, tree)
                best, nodes = _search(prices, best, most_nodes, tree)
                steps += 2 * terms + nodes * (len(role) + 20)
                for term in range(terms):
                    if tree.terms[term, 3] >= 0:
                        tree.pairs[tree.terms[term, 2], tree.terms[term, 3]] = 0
                        tree.pairs[tree.terms[term, 3], tree.terms[term, 4]] = 0
        bounds[index] = best
    return steps


@inline
def _list_terms(prices: Prices, role: Octets, tree: Tree) -> int:
    for option in range(len(role)):
        if role[option] == MEMBER or role[option] == TRUE:
            tree.shown[prices.column_of[option]] = option
    terms = 0
    for i in range(len(prices.implications)):
        for is_miss in range(2):
            filled, alive = 2, True
            tree.terms[terms, 2] = tree.terms[terms, 3] = tree.terms[terms, 4] = -1
            for k in range(1, 4):
                option = prices.implications[i, k]
                if option >= 0:
                    alive &= role[option] == TRUE if is_miss else role[option] != ABSENT
                    if is_miss or role[option] == DECOY:
                        tree.terms[terms, filled] = option
                        filled += 1
            if alive:
                tree.terms[terms, 0], tree.terms[terms, 1] = prices.implications[i, 0], is_miss
                tree.worth[terms] = prices.per_miss[i] if is_miss else -prices.per_hit[i]
                terms += 1
    return terms


@inline
def _lay_out(prices: Prices, role: Octets, decision: int, terms: int, tree: Tree) -> None:
    """Sum the terms that apply once the decision cell has taken its option."""
    column_of, columns = prices.column_of, len(prices.scores)
    tree.earned[0] = prices.scores[-1] if role[decision] == DECOY else 0.0
    for option in range(len(role)):
        unhidden = 0.0 if option == tree.shown[column_of[option]] else _OUT
        score = prices.scores[column_of[option]]
        tree.singles[0, option] = score if role[option] == DECOY else unhidden
        tree.first_triple[option], tree.leads[option] = -1, 0
    for depth in range(columns):
        for column in range(columns):
            tree.triple_bound[depth, column] = 0
    for term in range(terms):
        value, is_miss, worth = tree.terms[term, 0], tree.terms[term, 1], tree.worth[term]
        if (value == decision or role[value] == MEMBER or role[value] == TRUE) == is_miss:
            continue
        first, second, third = tree.terms[term, 2], tree.terms[term, 3], tree.terms[term, 4]
        if first < 0:
            tree.earned[0] += worth
        elif second < 0:
            tree.singles[0, first] += worth
        elif third < 0:
            tree.pairs[first, second] += worth
            tree.leads[first] = 1
        else:
            tree.following[term], tree.first_triple[first] = tree.first_triple[first], term
            tree.leads[first] = tree.leads[second] = 1
            for k in range(2, 5 if is_miss else 0):
                tree.triple_bound[column_of[first], column_of[tree.terms[term, k]]] += worth / 3
    for depth in range(columns - 2, -1, -1):
        for column in range(columns):
            tree.triple_bound[depth, column] += tree.triple_bound[depth + 1, column]


@inline
def _bound_options(prices: Prices, depth: int, tree: Tree) -> None:
    """Bound each option at a depth. Later cells ignore joint costs, and share out joint rewards."""
    last, singles, rest, joint_rewards = (
        len(prices.scores) - 2,
        tree.singles[depth],
        tree.earned[depth],
        0.0,
    )
    for column in range(last, depth - 1, -1):
        shown, joint_rewards = tree.shown[column], tree.triple_bound[depth, column]
        for other in range(depth, last + 1):
            beside = tree.shown[other]
            joint_rewards += tree.pairs[min(shown, beside), max(shown, beside)] / 2
        if column > depth:
            best = singles[shown] + joint_rewards
            for option in range(prices.starts[column], prices.starts[column + 1]):
                best = max(best, singles[np.uint64(option)])
            rest += best
    for option in range(prices.starts[depth], prices.starts[depth + 1]):
        tree.upper[depth, option] = rest + singles[option]
    tree.upper[depth, tree.shown[depth]] += joint_rewards


@inline
def _apply_triples(option: int, sign: float, tree: Tree) -> None:
    term = tree.first_triple[option]
    while term >= 0:
        tree.pairs[tree.terms[term, 3], tree.terms[term, 4]] += sign * tree.worth[term]
        term = tree.following[term]


@inline
def _search(prices: Prices, best: float, most_nodes: int, tree: Tree) -> tuple[float, int]:
    starts, last, depth, nodes, fresh = prices.starts, len(prices.scores) - 2, 0, 1, True
    while depth >= 0:
        if fresh:
            _bound_options(prices, depth, tree)
        upper, option, fresh = tree.upper[depth], starts[depth], False
        for other in range(starts[depth], starts[depth + 1]):
            if upper[other] > upper[option]:
                option = other
        if upper[option] <= best or depth == last or nodes >= most_nodes:
            best = max(best, upper[option])  # exact at the last depth, and a bound above it
            depth -= 1
            if depth >= 0:
                _apply_triples(tree.taken[depth], -1.0, tree)
            continue
        upper[option] = _OUT
        if option != tree.shown[depth] and not tree.leads[option]:
            for other in range(starts[depth], starts[depth + 1]):  # no dearer decoy can do better
                if other != tree.shown[depth]:
                    upper[other] = _OUT
        for later in range(np.uint64(starts[depth + 1]), np.uint64(starts[last + 1])):
            tree.singles[depth + 1, later] = tree.singles[depth, later] + tree.pairs[option, later]
        _apply_triples(option, 1.0, tree)
        tree.earned[depth + 1] = tree.earned[depth] + tree.singles[depth, option]
        tree.taken[depth], depth, nodes, fresh = option, depth + 1, nodes + 1, True
    return best, nodes
