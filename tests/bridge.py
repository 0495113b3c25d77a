"""Conversions between the oracles' plain tables and the product's types."""

from dilute.witnesses import Promises
from mining.blocks import Blocks
from mining.table import Table
from mining.thresholds import Thresholds


def to_table(rows):
    """Columns are named c0, c1, ... and the last is the decision `d`."""
    columns = list(zip(*rows, strict=True))
    names = [f"c{index}" for index in range(len(columns) - 1)] + ["d"]
    return Table.of(dict(zip(names, columns, strict=True)))


def to_rows(table):
    columns = [[frozenset(c.cell(code) or c.domain) for code in c.codes] for c in table.columns]
    return list(zip(*columns, strict=True))


def to_implications(blocks, implications):
    def pair(number):
        return int(blocks.column_of[number]), blocks.descriptor(number)[1]

    return {
        (frozenset(pair(n) for n in condition if n >= 0), pair(decision)[1])
        for decision, *condition in implications
    }


def to_public(case):
    """The blocks and promises of a `witnessing.Case`."""
    table = to_table(case.rows)
    names, least = table.names, {}
    for (column, value), rows in case.least.items():
        least.setdefault(names[column], {})[value] = rows
    return Blocks.of(table, "d"), Promises(
        Thresholds(case.support, case.accuracy, case.min_z, case.max_length),
        case.budget,
        least,
        tuple(names[column] for column in case.quasi),
        tuple(names[column] for column in case.sensitive),
        case.diversity,
    )
