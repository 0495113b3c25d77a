"""Which decoys could have been the true value, for all that the published rules say."""

from itertools import product

import numpy as np

from mining.apriori import minimal_rules
from mining.blocks import NONE, Blocks, pack
from mining.compiled import Bits, Codes, Flags
from mining.counts import count
from mining.thresholds import Thresholds, judge

_NO, _MAYBE, _SURE = range(3)

# What a row adds to the best-case counts, by how it matches the condition and the decision.
_ADDS = np.array(
    [
        [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]],
        [[0, 0, 0, 0], [1, 0, 0, 1], [1, 0, 0, 0]],
        [[0, 1, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]],
    ]
)


def deniable_decoys(blocks: Blocks, thresholds: Thresholds) -> Bits:
    """For each descriptor, the rows in which it is a deniable decoy.

    The table with that one cell swapped for the decoy must still pass all of its rules, and keep
    its domains: a value that occurs only once cannot be denied.
    """
    decoys = np.zeros_like(blocks.sup)
    for column in range(len(blocks.columns)):
        span = blocks.span(column)
        inf, sup = blocks.inf[span], blocks.sup[span]
        recurs = np.bitwise_count(sup & pack(blocks.columns[column].known)).sum(axis=1) > 1
        decoys[span] = np.bitwise_or.reduce(inf[recurs], axis=0) & ~sup
    rules = minimal_rules(blocks, thresholds)
    survives = _survival(blocks, thresholds, rules)
    for rule in np.flatnonzero(~survives.all(axis=(1, 2, 3, 4))):
        _strike_fatal_swaps(blocks, rules[rule], survives[rule], decoys)
    return decoys


def _survival(blocks: Blocks, thresholds: Thresholds, rules: Codes) -> Flags:
    """`[rule, c, d, new c, new d]`: does the rule pass after one row changes how it matches?"""
    changes = _ADDS[None, None] - _ADDS[:, :, None, None]
    counts, limits = count(blocks, rules), thresholds.cutoffs(blocks.rows)
    verdicts = [judge(limits, np.maximum(counts + c, 0), False) for c in changes.reshape(-1, 4)]
    return np.stack(verdicts, axis=1).reshape(len(rules), 3, 3, 3, 3)


def _matches(blocks: Blocks, descriptors: Codes) -> tuple[Bits, Bits, Bits]:
    inf = np.bitwise_and.reduce(blocks.inf[descriptors], axis=0)
    sup = np.bitwise_and.reduce(blocks.sup[descriptors], axis=0)
    return ~sup, sup & ~inf, inf


def _strike_fatal_swaps(blocks: Blocks, rule: Codes, survives: Flags, decoys: Bits) -> None:
    def strike(descriptor: int, rows: Bits, may_leave: bool, may_join: bool) -> None:
        if not may_leave:
            decoys[blocks.span(blocks.column_of[descriptor])] &= ~(rows & blocks.inf[descriptor])
        if not may_join:
            decoys[descriptor] &= ~rows

    decision, condition = rule[0], rule[1:][rule[1:] != NONE]
    for c, rows in enumerate(_matches(blocks, condition)):
        strike(decision, rows, survives[c, _SURE, c, _NO], survives[c, _NO, c, _SURE])
    by_decision = _matches(blocks, rule[:1])
    for descriptor in condition:
        by_rest = _matches(blocks, condition[condition != descriptor])
        for c, d in product((_MAYBE, _SURE), range(3)):
            rows = by_rest[c] & by_decision[d]
            strike(descriptor, rows, survives[c, d, _NO, d], survives[_NO, d, c, d])
