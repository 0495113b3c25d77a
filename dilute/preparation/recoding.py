"""Counting a column's values, and mapping them to others, by distinct cell rather than by row."""

from collections.abc import Sequence

import numpy as np

from mining.compiled import Ints
from mining.table import UNKNOWN, Column

OTHER = "(other)"


def count_values(column: Column) -> Ints:
    """How many rows name each value of the domain, alone or in a set."""
    size = len(column.domain)
    by_code = np.bincount(column.codes + 1, minlength=1 + size + len(column.sets))[1:]
    return np.asarray(by_code[:size] + by_code[size:] @ column.sets, np.int64)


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
