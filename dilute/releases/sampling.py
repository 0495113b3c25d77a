"""Drawing a derived table."""

import numpy as np

from mining.table import UNKNOWN, Column, Table


def draw_table(table: Table, rng: np.random.Generator) -> Table:
    """One member of each cell, evenly and independently. Unknown cells draw from their domain."""
    return Table(tuple(_draw_column(column, rng) for column in table.columns))


def _draw_column(column: Column, rng: np.random.Generator) -> Column:
    size, codes = len(column.domain), column.codes.copy()
    if size:  # a column of nothing but `?` has nothing to draw from
        unknown = codes == UNKNOWN
        codes[unknown] = rng.integers(size, size=np.count_nonzero(unknown))
    sizes = column.sets.sum(axis=1)
    starts, members = np.cumsum(sizes) - sizes, np.nonzero(column.sets)[1]
    sets = codes[column.wide] - size
    codes[column.wide] = members[starts[sets] + rng.integers(sizes[sets])]
    return Column.plain(column.name, column.domain, codes)
