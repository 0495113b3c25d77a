"""Every grouped release of a tiny table, by enumeration that shares no code with the product."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from itertools import combinations, product

from tests import widenings, witnessing


@dataclass(frozen=True)
class Ask:
    """Columns go by index. `ordered` has how many leading values are in order."""

    quasi: tuple
    k: int = 2
    sensitive: tuple = ()
    diversity: int = 1
    people: tuple | None = None
    budget: int = 0
    weights: dict = field(default_factory=dict)
    keep: tuple = ()
    min_set: int = 2
    ordered: dict = field(default_factory=dict)
    hierarchies: dict = field(default_factory=dict)
    hide: dict = field(default_factory=dict)
    min_per_row: int = 0
    keep_certain: bool = False


def allows(case, ask, column, before, after):
    domain = case.domains[column]
    if before == after or column in ask.keep or not before < after:
        return before == after
    if len(before) > 1:
        return True
    if len(after) < ask.min_set or len(after) == len(domain):
        return len(after) >= ask.min_set
    if column in ask.hierarchies:
        return after in ask.hierarchies[column]
    return column not in ask.ordered or after in widenings.ranges(domain[: ask.ordered[column]])


def is_group(case, ask, members):
    people = {row if ask.people is None else ask.people[row] for row in members}
    cells = [{case.rows[row][column] for row in members} for column in ask.sensitive]
    diverse = all(sum(len(cell) == 1 for cell in found) >= ask.diversity for found in cells)
    return len(people) >= ask.k and (diverse or ask.diversity == 1)


def text(case, ask, rows, row):
    return tuple(None if (row, c) in case.unknown else rows[row][c] for c in ask.quasi)


def has_groups(case, ask, rows):
    groups = defaultdict(list)
    for row in range(len(rows)):
        groups[text(case, ask, rows, row)].append(row)
    return all(is_group(case, ask, members) for members in groups.values())


def keeps_rules(case, ask, rows):
    true, found = case.rules(), case.rules(rows)
    certain = case.rules(certain=True) if ask.keep_certain else set()
    kept = true <= found and certain <= case.passing(rows, certain=True)
    return kept and len(found - true) <= ask.budget


def hidden(case, rows):
    cells = product(range(len(rows)), range(len(case.names)))
    return {(r, c) for r, c in cells if len(case.rows[r][c]) == 1 < len(rows[r][c])}


def deducible(case, ask, rows):
    cells = [
        [None if (r, c) in case.unknown else cell for c, cell in enumerate(row)]
        for r, row in enumerate(rows)
    ]
    thresholds = case.support, case.accuracy, case.min_z, case.max_length
    groups = {"quasi": ask.quasi, "sensitive": ask.sensitive, "diversity": ask.diversity}
    return witnessing.Case(cells, *thresholds, ask.budget, **groups).deducible()


def hides_enough(case, ask, cells):
    singles = [[len(cell) == 1 for cell in row] for row in case.rows]
    by_row, by_column = Counter(r for r, _ in cells), Counter(c for _, c in cells)
    return all(
        by_column[c] >= share * sum(row[c] for row in singles) for c, share in ask.hide.items()
    ) and all(by_row[r] >= min(ask.min_per_row, sum(row)) for r, row in enumerate(singles))


def bits(case, ask, rows):
    return sum(
        ask.weights.get(column, 1) * math.log2(len(after) / len(before))
        for old, new in zip(case.rows, rows, strict=True)
        for column, (before, after) in enumerate(zip(old, new, strict=True))
    )


def grouped_releases(case, ask):
    """Every partition into valid groups, with every label for each. Other columns stay."""

    @cache
    def labels(members):
        def cells(column):
            for cell in widenings.supersets(case.rows[members[0]][column], case.domains[column]):
                if all(allows(case, ask, column, case.rows[r][column], cell) for r in members):
                    yield cell

        patterns = {tuple((r, c) in case.unknown for c in ask.quasi) for r in members}
        valid = len(patterns) == 1 and is_group(case, ask, members)
        return list(product(*map(cells, ask.quasi))) if valid else []

    def assignments(rest):
        if not rest:
            yield {}
        for size in range(len(rest)):
            for others in combinations(rest[1:], size):
                members = rest[0], *others
                left = tuple(row for row in rest if row not in members)
                for later in assignments(left) if labels(members) else ():
                    yield from (later | dict.fromkeys(members, label) for label in labels(members))

    def released(row, label):
        cells = dict(zip(ask.quasi, label, strict=True))
        return tuple(cells.get(column, cell) for column, cell in enumerate(case.rows[row]))

    everyone = tuple(range(len(case.rows)))
    return {tuple(released(row, each[row]) for row in everyone) for each in assignments(everyone)}


def fewest_bits(case, ask, *, deniable):
    """The least weighted bits of any such release, or None."""
    for rows in sorted(grouped_releases(case, ask), key=lambda rows: bits(case, ask, rows)):
        if keeps_rules(case, ask, rows) and not (
            deniable and deducible(case, ask, rows) & hidden(case, rows)
        ):
            return bits(case, ask, rows)
    return None


def tiny_case(seed, *, wide=False, **thresholds):
    """Six rows that lean on their last condition, so that the others can often be grouped."""
    rng = random.Random(seed)
    while True:
        sizes, rows = rng.choice([(3, 2), (2, 2), (3, 2)]), []
        for _ in range(6):
            decision = rng.choice("01")
            cells = [str(rng.randrange(size)) for size in sizes]
            cells.append(decision if rng.random() < 0.85 else rng.choice("01"))
            rows.append(tuple(frozenset([value]) for value in (*cells, decision)))
        support, accuracy = rng.choice(["0.3", "0.5", "0.5"]), rng.choice(["0.8", "1"])
        case = widenings.Case(tuple(rows), Fraction(support), Fraction(accuracy), 2)
        if tuple(map(len, case.domains)) == (*sizes, 2, 2):
            return replace(_with_sets(case) if wide else case, **thresholds)


def _with_sets(case):
    """The first row gets a set, and the next two `?`, where the others spell out the domain."""
    rows = [list(row) for row in case.rows]
    rows[0][0] |= rows[1][0] | rows[2][0]
    if len({row[1] for row in rows[3:]}) < 2:
        return replace(case, rows=tuple(map(tuple, rows)))
    rows[1][1] = rows[2][1] = frozenset("01")
    return replace(case, rows=tuple(map(tuple, rows)), unknown=frozenset([(1, 1), (2, 1)]))
