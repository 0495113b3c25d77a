from collections import Counter
from itertools import chain, permutations
from random import Random

import networkx as nx
import numpy as np
import pytest

from dilute.releases.pairing import RowPairs
from mining.table import Column, Table


def table(rows, sizes):
    """Rows of frozensets, in which the empty one is unknown."""
    columns = zip(zip(*rows, strict=True), sizes, strict=True)
    return Table(
        tuple(
            Column.of(f"c{index}", cells, [str(value) for value in range(size)])
            for index, (cells, size) in enumerate(columns)
        )
    )


def contains(outer, inner):
    return all(a <= b if a else not b for a, b in zip(inner, outer, strict=True))


def random_case(random, rows, sizes, untrue):
    """An original, and its shuffled widening with a share `untrue` of rows made up."""

    def values(size, count):
        return frozenset(map(str, random.sample(range(size), min(count, size))))

    def row():
        return tuple(values(size, random.choice([0, 2, *[1] * 10])) for size in sizes)

    def widen(row):
        cells = zip(row, sizes, strict=True)
        return tuple(cell and cell | values(size, random.randint(0, size)) for cell, size in cells)

    original = [row() for _ in range(rows)]
    release = [widen(row() if random.random() < untrue else true) for true in original]
    random.shuffle(release)
    return original, release


@pytest.mark.parametrize("seed", range(60))
def test_as_many_rows_are_paired_as_in_a_largest_matching(seed):
    random = Random(seed)
    sizes = [random.choice([1, 2, 3, 4, 70]) for _ in range(random.randint(1, 4))]
    original, release = random_case(random, random.randint(1, 50), sizes, random.choice([0, 0.2]))
    rows = range(len(release))
    graph = nx.empty_graph(rows)
    graph.add_edges_from((r, ~o) for r in rows for o in rows if contains(release[r], original[o]))
    largest = len(nx.bipartite.hopcroft_karp_matching(graph, rows)) // 2
    tables = table(original, sizes), table(release, sizes)
    rng = np.random.default_rng(seed) if seed % 3 == 0 else None
    pairs = [(r, o) for r, o in enumerate(RowPairs(*tables).pair_most(rng)) if o >= 0]
    assert all(contains(release[r], original[o]) for r, o in pairs)
    index, row = RowPairs(*tables), random.choice(rows)
    assert {*chain(*index.within(row))} == {o for o in rows if graph.has_edge(row, ~o)}
    assert {*chain(*index.around(row))} == {r for r in rows if graph.has_edge(r, ~row)}
    assert len(pairs) == len({o for _, o in pairs}) == largest


def test_a_large_shuffled_release_pairs_off():
    sizes = [6, 8, 3, 2, 5]
    original, release = random_case(Random(0), 5000, sizes, untrue=0)
    partners = RowPairs(table(original, sizes), table(release, sizes)).pair_most()
    assert sorted(partners) == list(range(5000))
    assert all(contains(row, original[o]) for row, o in zip(release, partners, strict=True))


def test_every_pairing_is_drawn_about_as_often():
    original = table([[{"0"}], [{"1"}], [{"2"}], [{"3"}]], [4])
    release = table([[{"3"}], *[[{"0", "1", "2"}]] * 3], [4])
    rng = np.random.default_rng(0)
    pairs = RowPairs(original, release)
    drawn = Counter(tuple(pairs.pair_most(rng)[1:]) for _ in range(180))
    assert drawn.keys() == set(permutations(range(3)))
    assert min(drawn.values()) >= 15
