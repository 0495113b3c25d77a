"""Counting a column's values, and mapping them to others, by distinct cell rather than by row."""

from collections.abc import Sequence

import numpy as np

from dilute.tables.cells import spelling_key
from mining.compiled import Ints
from mining.table import UNKNOWN, Column

OTHER = "(other)"


def count_values(column: Column) -> Ints:
    """How many rows name each value of the domain, alone or in a set."""
    size = len(column.domain)
    by_code = np.bincount(column.codes + 1, minlength=1 + size + len(column.sets))[1:]
    return np.asarray(by_code[:size] + by_code[size:] @ column.sets, np.int64)


def count_people(column: Column, people: Ints | None) -> Ints:
    """How many people have each value of the domain. Without `people`, each row is a person."""
    if people is None:
        return count_values(column)
    size, single = max(len(column.domain), 1), column.single
    pairs = np.sort(people[single] * size + column.codes[single])
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=len(column.domain))


def recode(column: Column, domain: Sequence[str], targets: Ints) -> Column:
    """The column with value i turned into `domain[targets[i]]`, or into `UNKNOWN`."""
    sets: dict[tuple[int, ...], int] = {}
    set_codes = []
    for flags in column.sets:
        members = tuple(np.unique(targets[flags]).tolist())
        if len(members) == 1 or members[0] == UNKNOWN:
            set_codes.append(members[0])
        else:
            set_codes.append(len(domain) + sets.setdefault(members, len(sets)))
    new_sets = np.zeros((len(sets), len(domain)), np.bool_)
    for members, index in sets.items():
        new_sets[index, members] = True
    lookup = np.concatenate([targets, [*set_codes, UNKNOWN]]).astype(np.int32)
    return Column(column.name, tuple(domain), lookup[column.codes], new_sets)


def reorder(column: Column, domain: Sequence[str]) -> Column:
    """The same cells, with the domain in another order."""
    position = {value: index for index, value in enumerate(domain)}
    return recode(column, domain, np.array([position[v] for v in column.domain], np.int64))


def conform(column: Column, domain: tuple[str, ...], bins: Ints | None, *, pooled: bool) -> Column:
    """The column over `domain`, given the bin of each of its values, or -1.

    This one mapping serves preparing and rebuilding alike. A value with no bin and no namesake
    becomes `(other)` in a pooled column, and else unknown.
    """
    if bins is None and column.domain == domain:
        return column
    targets = np.full(len(column.domain), -1) if bins is None else bins.copy()
    exact = {value: index for index, value in enumerate(domain)}
    folded = {spelling_key(value): index for value, index in exact.items()}
    rest = exact.get(OTHER, UNKNOWN) if pooled else UNKNOWN
    for index in np.flatnonzero(targets < 0).tolist():
        value = column.domain[index]
        targets[index] = exact[value] if value in exact else folded.get(spelling_key(value), rest)
    return recode(column, domain, targets)
