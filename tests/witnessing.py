"""Witnesses by enumeration, sharing no code with the product, and tiny releases to try it on.

Rows are those of `oracles`, but that an unknown cell is None.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

from tests import oracles


@dataclass
class Case:
    """A release and its promises. Columns are given by their index."""

    rows: list
    support: Fraction
    accuracy: Fraction
    min_z: Fraction | None = None
    max_length: int = 2
    budget: int = 0
    least: dict = field(default_factory=dict)  # by (column, value)
    quasi: tuple = ()
    sensitive: tuple = ()
    diversity: int = 1

    def domains(self):
        return [sorted(set().union(*filter(None, cells))) for cells in zip(*self.rows, strict=True)]

    def rules(self, rows):
        """The minimal possible rules of a table over this release's domains."""
        tables = self._derived(rows)
        every = oracles.implications([tuple(map(frozenset, self.domains()))], self.max_length)
        return oracles.minimal({rule for rule in every if self._is_possible(tables, rule)})

    def narrowings(self):
        return product(*(product(*map(_narrowings, row)) for row in self.rows))

    def witnesses(self):
        rules = self.rules(self.rows)
        return [table for table in self.narrowings() if self.is_witness(table, rules)]

    def is_witness(self, table, rules):
        counts = Counter((c, min(cell)) for row in table for c, cell in enumerate(row) if cell)
        values = ((c, value) for c, domain in enumerate(self.domains()) for value in domain)
        if any(counts[value] < self.least.get(value, 1) for value in values):
            return False
        seen = defaultdict(set)
        for released, row in zip(self.rows, table, strict=True):
            for column in self.sensitive:
                seen[column, *(released[q] for q in self.quasi)] |= row[column] or set()
        if self.diversity > 1 and any(len(found) < self.diversity for found in seen.values()):
            return False
        tables = self._derived(table)
        return sum(not self._is_possible(tables, rule) for rule in rules) <= self.budget

    def deducible(self):
        """The (row, column) of each set on which all witnesses agree."""
        rules, first = self.rules(self.rows), None
        cells = product(range(len(self.rows)), range(len(self.rows[0])))
        agreed = {(r, c) for r, c in cells if len(self.rows[r][c] or ()) > 1}
        for table in self.narrowings():
            differing = {(r, c) for r, c in agreed if first and table[r][c] != first[r][c]}
            if (differing or not first) and self.is_witness(table, rules):
                first, agreed = first or table, agreed - differing
            if not agreed:
                break
        return agreed

    def _derived(self, rows):
        domains = self.domains()
        filled = [[cell or domains[c] for c, cell in enumerate(row)] for row in rows]
        return list(oracles.derived_tables(filled))

    def _is_possible(self, tables, rule):
        return any(oracles.passes(t, rule, self.support, self.accuracy, self.min_z) for t in tables)


def released_rows(frame):
    """The rows of a release whose values need no escapes."""
    return [
        [None if cell == "?" else frozenset(cell.strip("{}").split("|")) for cell in row]
        for row in frame.to_numpy()
    ]


def _narrowings(cell):
    return [None] if cell is None else [frozenset([value]) for value in sorted(cell)]


def random_case(random, features=(), sets=6):
    """A widening of a random table, with promises that the table keeps, and the table.

    `features` may hold "z", "unknown", "pooling" and "groups". The budget is what the widening
    needs; without "budget" among them, it needs none.
    """
    while True:
        original = oracles.random_rows(random, random.randint(6, 8), [2, 3, random.randint(2, 3)])
        original = [list(row) for row in original]
        if "unknown" in features:
            for _ in range(2):
                random.choice(original)[random.randrange(3)] = None
        case = Case(
            [list(row) for row in original],
            random.choice([Fraction(1, 10), Fraction(1, 4)]),
            random.choice([Fraction(1, 2), Fraction(2, 3), Fraction(1)]),
            random.choice([Fraction(1, 2), Fraction(1)]) if "z" in features else None,
        )
        true_rules = case.rules(original)
        if true_rules and min(map(len, case.domains())) > 1:
            break
    for _ in range(sets):
        row, column = random.choice(case.rows), random.randrange(3)
        if before := row[column]:
            row[column] = before | {
                random.choice(sorted(set(case.domains()[column]) - before or before))
            }
            rules = case.rules(case.rows)
            if not (rules >= true_rules if "budget" in features else rules == true_rules):
                row[column] = before
    case.budget = len(case.rules(case.rows) - true_rules)
    if "pooling" in features:
        counts = Counter((1, min(row[1])) for row in original if row[1])
        case.least = {value: random.randint(count - 1, count) for value, count in counts.items()}
    if "groups" in features:
        groups = defaultdict(set)
        for released, row in zip(case.rows, original, strict=True):
            groups[released[0]] |= row[1] or set()
        case.quasi, case.sensitive, case.diversity = (0,), (1,), min(map(len, groups.values()))
    return case, original


def skewed_release(random, rows=3000):
    """A table in which each column leans on the one before, and a widening that hides every `1`
    and only some of the rest, so that even draws are far off. `c2` has some unknown cells."""
    original = []
    for _ in range(rows):
        row = [random.choices("012", [6, 1, 3])[0]]
        for _ in range(3):
            row.append(row[-1] if random.random() < 0.6 else random.choice("012"))
        original.append([frozenset(value) for value in row])
        if random.random() < 0.05:
            original[-1][2] = None

    def widen(cell):
        return cell | set("01") if cell and ("1" in cell or random.random() < 0.6) else cell

    return original, [[widen(cell) for cell in row] for row in original]
