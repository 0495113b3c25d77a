"""Rows that are alike, found by sorting their kinds in many orders of the columns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.bits import draw
from dilute.solver.groups.partition import Population
from mining.compiled import Bits, Codes, Flags, inline

_MOST_ORDERS, _MOST_ENTRIES = 64, 16_000_000


class Neighbours(NamedTuple):
    """Kinds that stand close in one of the orders differ only in its last columns."""

    orders: Codes  # [order, place]: a kind
    places: Codes  # [kind, order]
    first_row: Codes  # [kind]: where it starts in `rows`
    rows: Codes

    @classmethod
    def of(
        cls, population: Population, codes: Codes, ordered: Flags, rng: np.random.Generator
    ) -> Neighbours:
        """`codes[column, kind]` number the cells from 0. Only `ordered` ones keep their order."""
        columns, kinds = codes.shape
        count = max(min(_MOST_ORDERS, _MOST_ENTRIES // kinds), columns)
        orders, places = np.empty((count, kinds), np.int32), np.empty((kinds, count), np.int32)
        for index in range(count):
            last, keys = index % columns, []
            for column in [last, *rng.permutation(np.delete(np.arange(columns), last))]:
                size = int(codes[column].max()) + 1
                ranks = np.arange(size) if ordered[column] else rng.permutation(size)
                keys.append(ranks.astype(np.min_scalar_type(size))[codes[column]])
            orders[index] = np.lexsort([*keys, population.stratum])
            places[orders[index], index] = np.arange(kinds)
        first_row = np.r_[0, np.cumsum(np.bincount(population.kind))].astype(np.int32)
        rows = np.argsort(population.kind, kind="stable").astype(np.int32)
        return cls(orders, places, first_row, rows)


@inline
def draw_neighbour(neighbours: Neighbours, population: Population, row: int, random: Bits) -> int:
    """A row of the same stratum: mostly a near one, now and then one further off."""
    kind, order = population.kind[row], draw(random, len(neighbours.orders))
    reach = 1 << (draw(random, 4) * draw(random, 3))
    place = neighbours.places[kind, order] + draw(random, 2 * reach + 1) - reach
    if 0 <= place < len(neighbours.places):
        other = neighbours.orders[order, place]
        if population.stratum[other] == population.stratum[kind]:
            kind = other
    first = neighbours.first_row[kind]
    return int(neighbours.rows[first + draw(random, neighbours.first_row[kind + 1] - first)])
