"""Slow, obvious versions of the validity paper's definitions, by enumerating derived tables.

A condition is a frozenset of (column index, frozenset of accepted values), so that one oracle
serves single values and intervals alike.
"""

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, product

from tests import oracles


@dataclass(frozen=True)
class Case:
    """A small table of sets with thresholds. The first `ordered[c]` values of column c line up."""

    rows: tuple
    support: Fraction
    accuracy: Fraction
    min_z: Fraction | None
    max_length: int | None
    coverage: Fraction
    ordered: tuple

    @property
    def limits(self):
        return self.support, self.accuracy, self.min_z, self.max_length, self.coverage


def random_case(seed, *, intervals=False):
    rng = random.Random(seed)
    conditions = rng.randint(1, 3 if intervals else 4)
    sizes = [rng.randint(1, 5 if intervals else 3) for _ in range(conditions)] + [rng.randint(2, 3)]
    wide = rng.choice([0, 0.1, 0.4])
    rows = oracles.random_rows(rng, rng.randint(2, 8 if wide else 25), sizes, wide)
    while len(rows) > 1 and math.prod(len(cell) for row in rows for cell in row) > 50:
        rows.pop()
    sizes = map(len, oracles.domains(rows)[:-1])
    return Case(
        tuple(rows),
        Fraction(rng.choice(["0", "0", "0.2"])),
        Fraction(rng.choice(["0", "0.5", "0.6", "0.85", "1"])),
        rng.choice([None, None, Fraction("0.5"), Fraction(1)]),
        rng.choice([1, 2, 2] if intervals else [None, 2, 3]),
        Fraction(rng.choice(["0", "0", "0.3", "0.6"])),
        tuple(rng.choice([0, size - 1, size, size]) if intervals else 0 for size in sizes),
    )


def implications(case):
    *domains, decisions = oracles.domains(case.rows)
    choices = [_descriptors(d, ranked) for d, ranked in zip(domains, case.ordered, strict=True)]
    for length in range(1, (case.max_length or len(domains)) + 1):
        for columns in combinations(range(len(domains)), length):
            for *accepted, decision in product(*(choices[c] for c in columns), decisions):
                yield frozenset(zip(columns, accepted, strict=True)), decision


def _descriptors(domain, ranked):
    runs = {frozenset(domain[a : b + 1]) for a, b in combinations(range(ranked), 2)}
    return [*(runs - {frozenset(domain)}), *(frozenset([value]) for value in domain)]


@cache
def tallies(rows, implication):
    """The (hits, misses, rows with the decision) of every derived table."""
    condition, decision = implication
    totals = {(0, 0, 0)}
    for row in rows:
        outcomes = {
            (all(values[c] in accepted for c, accepted in condition), values[-1] == decision)
            for values in product(*row)
        }
        totals = {
            (hits + (matches and decided), misses + (matches and not decided), total + decided)
            for hits, misses, total in totals
            for matches, decided in outcomes
        }
    return totals


def signed_z_squared(rows, hits, misses, decided):
    """Exact, and in the order of z."""
    if hits + misses == 0 or decided in (0, rows):
        return Fraction(0)
    prior = Fraction(decided, rows)
    lead = Fraction(hits, hits + misses) - prior
    return lead * abs(lead) * (hits + misses) / (prior * (1 - prior))


def verdicts(case, implication):
    """Whether the implication passes, in each derived table."""
    n = len(case.rows)
    return [
        hits >= max(1, case.support * n)
        and hits >= case.accuracy * (hits + misses)
        and hits + misses >= case.coverage * n
        and (not case.min_z or signed_z_squared(n, hits, misses, decided) >= case.min_z**2)
        for hits, misses, decided in tallies(case.rows, implication)
    ]


def passing(case, certain):
    return [i for i in implications(case) if (all if certain else any)(verdicts(case, i))]


def validity(case, implication):
    return min(signed_z_squared(len(case.rows), *t) for t in tallies(case.rows, implication))


def generalises(general, special):
    narrow = dict(special[0])
    return general[1] == special[1] and all(
        column in narrow and narrow[column] <= accepted for column, accepted in general[0]
    )


def most_general(found):
    return {i for i in found if not any(j != i and generalises(j, i) for j in found)}


def digest(case, found):
    """In falling validity, and the more general first on a tie."""
    kept = []
    for rule in sorted(found, key=lambda i: (-validity(case, i), *_narrowness(i))):
        if not any(generalises(rule, other) or generalises(other, rule) for other in kept):
            kept.append(rule)
    return kept


def _narrowness(implication):
    return len(implication[0]), -sum(len(accepted) for _, accepted in implication[0])


def as_implication(case, rule):
    """A rule of the product, on columns named c0, c1, ..., in the oracle's terms."""
    domains = oracles.domains(case.rows)

    def accepted(column, value):
        if not hasattr(value, "low"):
            return frozenset([value])
        run = domains[column][: case.ordered[column]]
        return frozenset(v for v in run if (value.low or v) <= v <= (value.high or v))

    numbered = ((int(name[1:]), value) for name, value in rule.condition.items())
    return frozenset((c, accepted(c, value)) for c, value in numbered), rule.decision
