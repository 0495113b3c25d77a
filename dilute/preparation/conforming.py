"""The one mapping from raw values to released ones, for preparing and for rebuilding alike."""

import numpy as np

from dilute.preparation.recoding import OTHER, recode
from dilute.tables.cells import spelling_key
from mining.compiled import Ints
from mining.table import UNKNOWN, Column


def conform(column: Column, domain: tuple[str, ...], bins: Ints | None, *, pooled: bool) -> Column:
    """The column over `domain`, given the bin of each of its values, or -1.

    A value with no bin and no namesake becomes `(other)` in a pooled column, and else unknown.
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
