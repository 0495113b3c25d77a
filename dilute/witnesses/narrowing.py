"""Members that no witness has, found by counting: one promise at a time, until none finds more."""

from dataclasses import replace

import numpy as np

from dilute.witnesses.promises import Conditions
from mining.blocks import NONE
from mining.compiled import Bits, Codes, Flags, Ints
from mining.counts import HITS, MISSES, count, count_rows
from mining.thresholds import Cutoffs, accuracy_surplus


def narrow(conditions: Conditions) -> Conditions | None:
    """The same witnesses with fewer members in the cells, or None if there is no witness."""
    while True:
        members = conditions.members.copy()
        if not (_apply_least_counts(conditions, members) and _apply_rules(conditions, members)):
            return None
        if np.array_equal(members, conditions.members):
            return conditions
        if not np.array_equal(
            _filled(conditions, members), _filled(conditions, conditions.members)
        ):
            return None
        conditions = replace(conditions, members=members)


def _filled(conditions: Conditions, members: Bits) -> Bits:
    """For each column, the rows whose cell has a member."""
    spans = map(conditions.release.span, range(len(conditions.unknown)))
    return np.array([np.bitwise_or.reduce(members[span]) for span in spans])


def _settle(conditions: Conditions, members: Bits, descriptor: int, rows: Bits) -> None:
    """Leave these rows no other member than the descriptor."""
    kept = members[descriptor].copy()
    members[conditions.release.span(conditions.release.column_of[descriptor])] &= ~rows
    members[descriptor] = kept


def _apply_least_counts(conditions: Conditions, members: Bits) -> bool:
    spare = count_rows(conditions.members) - conditions.quotas.caps[: len(members)]
    for descriptor in np.flatnonzero(spare == 0).tolist():
        _settle(conditions, members, descriptor, conditions.members[descriptor])
    return bool((spare >= 0).all())


def _may_pass(cutoffs: Cutoffs, hits: Ints, misses: Ints) -> Flags:
    """Leaves out the z-test, which only makes it allow more."""
    is_accurate: Flags = accuracy_surplus(cutoffs, hits, misses) >= 0
    return is_accurate & (hits >= cutoffs.least_hits)


def _apply_rules(conditions: Conditions, members: Bits) -> bool:
    if conditions.budget:  # any one rule may be among those that fail
        return True
    cutoffs, table, rules = conditions.cutoffs, conditions.widest, conditions.rules
    counts = count(table, rules, z=False)
    hits, misses = counts[:, HITS], counts[:, MISSES]
    for rule in rules[~_may_pass(cutoffs, hits - 1, misses)]:
        descriptors = rule[rule != NONE]
        possible_hits = np.bitwise_and.reduce(table.sup[descriptors])
        for descriptor in descriptors.tolist():
            _settle(conditions, members, descriptor, possible_hits)
    no_more_misses = rules[~_may_pass(cutoffs, hits, misses + 1)]
    for position in range(1, rules.shape[1]):
        _avoid_misses(conditions, members, no_more_misses, position)
    for rule in rules[~_may_pass(cutoffs, hits - 1, misses + 1)]:
        decision, *condition = rule[rule != NONE].tolist()
        matched = np.bitwise_and.reduce(table.inf[condition])
        _settle(conditions, members, decision, matched & table.sup[decision])
    return bool(_may_pass(cutoffs, hits, misses).all())


def _avoid_misses(conditions: Conditions, members: Bits, rules: Codes, position: int) -> None:
    """Remove the descriptor at a position of each rule where it alone would make a new miss."""
    table = conditions.widest
    for rule in rules[rules[:, position] != NONE].tolist():
        descriptor = rule.pop(position)
        rows = ~table.sup[rule[0]] & ~table.inf[descriptor]
        for other in rule[1:]:
            if other != NONE:
                rows &= table.inf[other]
        members[descriptor] &= ~rows
