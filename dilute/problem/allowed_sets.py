"""The sets that each cell may be widened to."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import numpy as np

from dilute.problem.formulation import Formulation
from mining.blocks import Blocks, pack
from mining.compiled import Bits, Codes, Flags, Ints

WIDEST_RANGE = 16  # a cell has about half the square of this many ranges to choose from


class AllowedSets(NamedTuple):
    """A cell may take any `least_decoys` or more of its `allowed` decoys.

    In a `shaped` column it may only take a *shape*: a run of `listing`, so that a long range needs
    no list of its own. The shapes that hold descriptor t are those in `shapes[first_shape[t] :
    first_shape[t + 1]]`.
    """

    starts: Ints  # each column's first descriptor
    true_value: Codes  # [row, column]: the descriptor of the first original member
    allowed: Bits  # [descriptor]: the rows in which it may be a decoy
    least_decoys: int
    shaped: Flags  # [column]
    listing: Codes  # descriptors
    listing_starts: Ints  # [column]
    first_shape: Ints
    shapes: Codes  # [shape]: its start and end in the column's part of `listing`
    complete: bool  # false if wide ranges were left out, so that a solver's optimum proves nothing

    @classmethod
    def of(cls, formulation: Formulation, *, wide_sets: bool, growing_sets: bool) -> AllowedSets:
        """Without `wide_sets` ranges are the least. `growing_sets` lets the original's grow."""
        original, min_set = formulation.original, formulation.min_set
        widest = max(WIDEST_RANGE, min_set) if wide_sets else min_set
        allowed, listings, holders, shapes = ~original.sup, [], [], []
        for place, column in enumerate(original.columns):
            span = original.span(place)
            listed, runs = _shapes(formulation, place, widest)
            listings.append(listed + span.start)
            if formulation.grouped[place]:  # labels may be the whole domain, and cover any set
                allowed[span] &= pack(
                    column.known if len(column.domain) >= min_set else column.wide
                )
            elif place in formulation.ordered or place in formulation.hierarchies:
                allowed[span] &= _sharing_a_shape(formulation, place)
            elif len(column.domain) >= min_set:
                allowed[span] &= pack(column.known if growing_sets else column.single)
            else:
                allowed[span] &= pack(column.wide & growing_sets)
            if formulation.kept[place]:
                allowed[span] = 0
            holders += [listings[-1][start:end] for start, end in runs]
            shapes.append(np.repeat(runs, runs[:, 1] - runs[:, 0], axis=0))
        holder = np.concatenate([np.empty(0, np.int32), *holders])
        by_holder = np.argsort(holder, kind="stable")
        return cls(
            original.starts,
            _true_values(original),
            allowed,
            min(min_set, len(allowed)) - 1,
            np.array([len(listed) > 0 for listed in listings]),
            np.concatenate(listings),
            np.cumsum([0, *map(len, listings)]),
            np.searchsorted(holder[by_holder], np.arange(len(allowed) + 1)),
            np.concatenate(shapes)[by_holder],
            not wide_sets or all(size <= widest for size in formulation.ordered.values()),
        )

    def decoy_sets(
        self, row: int, column: int, members: int, wide_sets: bool
    ) -> Iterator[tuple[int, ...]]:
        """The decoys of each set allowed in a cell of so many members, the smallest first."""
        allowed = in_cell(self.allowed, slice(*self.starts[column : column + 2]), row)
        if not allowed:
            return
        if self.shaped[column]:
            true, listed = self.true_value[row, column], self.listing[self.listing_starts[column] :]
            for start, end in self.shapes[self.first_shape[true] : self.first_shape[true + 1]]:
                yield tuple(value for value in listed[start:end].tolist() if value != true)
            return
        least = self.least_decoys if members == 1 else 1
        for size in range(least, (len(allowed) if wide_sets else least) + 1):
            yield from combinations(allowed, size)


def in_cell(bits: Bits, span: slice, row: int) -> tuple[int, ...]:
    """The descriptors of a column whose bit sets have the row."""
    words = bits[span, row >> 6].tolist()
    return tuple(int(span.start) + i for i, word in enumerate(words) if word >> (row & 63) & 1)


def _shapes(formulation: Formulation, place: int, widest: int) -> tuple[Codes, Codes]:
    """A listing of the column's values, and the runs of it that are its shapes."""
    if place in formulation.hierarchies:
        groups = [g for g in formulation.hierarchies[place] if len(g) >= formulation.min_set]
        ends = np.cumsum([0, *map(len, groups)])
        listed, runs = list(chain(*groups)), list(pairwise(ends))
    else:
        size = formulation.ordered.get(place, 0)
        widths = range(formulation.min_set, min(widest, size) + 1)
        listed = list(range(size))
        runs = [(first, first + width) for width in widths for first in range(size - width + 1)]
    return np.array(listed, np.int32), np.array(runs, np.int32).reshape(-1, 2)


def _sharing_a_shape(formulation: Formulation, place: int) -> Bits:
    """For each value, the rows whose own value shares a group with it, or a range of any width."""
    inf = formulation.original.inf[formulation.original.span(place)]
    sharing = np.zeros_like(inf)
    for shape in formulation.hierarchies.get(place, [range(formulation.ordered.get(place, 0))]):
        if len(shape) >= formulation.min_set:
            sharing[list(shape)] |= np.bitwise_or.reduce(inf[list(shape)], axis=0)
    return sharing


def _true_values(original: Blocks) -> Codes:
    true_value = np.empty((original.rows, len(original.columns)), np.int32)
    for place, column in enumerate(original.columns):
        first_members = np.r_[: len(column.domain), column.sets.argmax(axis=1), 0]
        true_value[:, place] = (original.starts[place] + first_members)[column.codes]
    return true_value
