"""Whose each row is, in a table with several rows to a person."""

import numpy as np

from dilute.preparation.recoding import count_values
from mining.compiled import Ints
from mining.table import Column


def number_people(column: Column) -> Ints:
    """Each row's person, from 0. Rows with no identifier may all be one person's, so they are."""
    return np.unique(column.codes, return_inverse=True)[1].astype(np.int64)


def count_people(column: Column, people: Ints | None) -> Ints:
    """How many people have each value of the domain. Without `people`, each row is a person."""
    if people is None:
        return count_values(column)
    cells = len(column.domain) + len(column.sets) + 1
    pairs = np.sort(people * cells + column.codes + 1)
    codes = pairs[np.diff(pairs, prepend=-1) > 0] % cells - 1
    return np.bincount(codes[codes >= 0], minlength=cells)[: len(column.domain)]
