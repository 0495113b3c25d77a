"""Blocks for given descriptors, intervals among them, on any table that has their columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mining.blocks import Blocks, pack
from mining.compiled import Flags
from mining.rule import Interval
from mining.rules import Rules, describe
from mining.table import Column, Table

# For each ordered column, where its values lie on a line. Values outside the order are left out.
Positions = Mapping[str, Mapping[str, float]]


def match_blocks(
    table: Table, domains: Mapping[str, Sequence[str]], positions: Positions
) -> Blocks:
    """Blocks with the given values as descriptors. The decision comes last in `domains`.

    Intervals may overlap, so the columns of the result name the descriptors but hold no cells.
    """
    inf, sup = [], []
    for name, values in domains.items():
        column = table[name]
        for accepted in _accepted(column, values, positions.get(name, {})):
            inf.append(pack(~_may_hold(column, ~accepted)))
            sup.append(pack(_may_hold(column, accepted)))
    no_cells = np.full(len(table), -1, np.int32)
    columns = tuple(Column.plain(name, values, no_cells) for name, values in domains.items())
    return Blocks(columns, np.array(inf), np.array(sup))


def hold_out(rules: Rules, table: Table, positions: Positions) -> Rules:
    """The same rules, each also scored on the rows of `table`."""
    domains = {column.name: column.domain for column in rules.blocks.columns}
    blocks = match_blocks(table, domains, positions)
    scored = describe(blocks, rules.implications, rules.thresholds)
    # Here the only implications tested are the rules themselves.
    return replace(rules, held_out=replace(scored, tested=len(rules)))


def _accepted(
    column: Column, values: Sequence[str], position: Mapping[str, float]
) -> Iterator[Flags]:
    """For each of `values`, which values of the column's domain satisfy it."""
    texts = np.array(column.domain, object)
    line = np.array([position.get(value, np.nan) for value in column.domain])

    def satisfying(value: str) -> Flags:
        if not isinstance(value, Interval):
            return np.asarray(texts == np.array(value, object))
        low = -np.inf if value.low is None else position[value.low]
        high = np.inf if value.high is None else position[value.high]
        return (low <= line) & (line <= high)

    return map(satisfying, values)


def _may_hold(column: Column, values: Flags) -> Flags:
    by_code = np.concatenate([values, column.sets @ values, [values.any()]])
    return np.asarray(by_code[column.codes])
