"""Slow, obvious versions of the definitions. They share no code with the product.

A table is a list of rows, each a tuple of frozensets, with the decision last. An implication is
(condition, decision), where a condition is a frozenset of (column index, value).
"""

from fractions import Fraction
from itertools import combinations, product


def random_rows(random, rows, sizes, wide=0.0):
    """Rows over domains of the given sizes, with about a share `wide` of cells as sets."""

    def cell(size):
        members = random.randint(2, size) if size > 1 and random.random() < wide else 1
        return frozenset(random.sample([str(value) for value in range(size)], members))

    return [tuple(cell(size) for size in sizes) for _ in range(rows)]


def domains(table):
    return [sorted(frozenset().union(*column)) for column in zip(*table, strict=True)]


def derived_tables(table):
    return product(*(product(*map(sorted, row)) for row in table))


def implications(table, max_length=None):
    *conditions, decisions = domains(table)
    for length in range(1, (max_length or len(conditions)) + 1):
        for columns in combinations(range(len(conditions)), length):
            for *values, decision in product(*(conditions[c] for c in columns), decisions):
                yield frozenset(zip(columns, values, strict=True)), decision


def tally(derived, implication):
    """Hits, misses, and rows with the decision."""
    condition, decision = implication
    matched = [row for row in derived if all(row[c] == value for c, value in condition)]
    hits = sum(row[-1] == decision for row in matched)
    return hits, len(matched) - hits, sum(row[-1] == decision for row in derived)


def passes(derived, implication, support, accuracy, min_z=None):
    hits, misses, decided = tally(derived, implication)
    if hits < 1 or hits < support * len(derived) or hits < accuracy * (hits + misses):
        return False
    if min_z is None:
        return True
    prior = Fraction(decided, len(derived))
    lead = Fraction(hits, hits + misses) - prior
    return lead > 0 and lead**2 * (hits + misses) >= min_z**2 * prior * (1 - prior)


def minimal(found):
    return {(c, d) for c, d in found if not any(e == d and other < c for other, e in found)}


def rules(table, support, accuracy, min_z=None, max_length=None, quantifier=any):
    """The minimal possible rules or, with `all` as the quantifier, the minimal certain ones."""
    tables = list(derived_tables(table))
    return minimal(
        {
            implication
            for implication in implications(table, max_length)
            if quantifier(passes(t, implication, support, accuracy, min_z) for t in tables)
        }
    )
