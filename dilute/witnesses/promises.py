"""What the public files promise about the original, as conditions on a derived table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mining.apriori import minimal_rules
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Bits, Codes, Ints
from mining.counts import count, count_rows
from mining.thresholds import Cutoffs, Thresholds, judge

_Item = TypeVar("_Item", bound=np.generic)


@dataclass(frozen=True)
class Promises:
    """What a reader of the release and its manifest knows about the original.

    All but `budget` of the release's rules pass. Each value has as many rows as
    `least_counts[column][value]` says, or else one. Rows whose `quasi` cells are identical have
    `min_diversity` different values in each `sensitive` column. `had_sets` says that the original
    held sets itself, so that no one table need keep all of these at once.
    """

    thresholds: Thresholds
    budget: int = 0
    least_counts: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    quasi: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = ()
    min_diversity: int = 1
    had_sets: bool = False


class LeastCounts(NamedTuple):
    """The promises on how often values occur, in one form.

    Quota q counts each value of `column[q]` in the rows from `first[q]` up to `end[q]`, to at most
    its cap, and wants the sum to reach `need[q]`. The cap of descriptor d is `caps[offset[q] + d]`.
    Quota c holds the least counts of column c. A sensitive column c has one more for each group,
    numbered `diverse[c] + group[row]`; `diverse` is -1 for other columns.
    """

    column: Ints
    first: Ints
    end: Ints
    need: Ints
    offset: Ints
    caps: Ints
    diverse: Ints
    group: Ints


@dataclass(frozen=True, eq=False)
class Conditions:
    """A release and its promises, with the rows in an order that only their content decides.

    Row i is row `order[i]` of the release, and the same as the rows that share `kind[i]`. Groups
    and kinds are runs of rows. `members` are the `sup` blocks without the `unknown` cells. `rules`
    are those of the release that some derived table fails.
    """

    release: Blocks
    order: Ints
    kind: Ints
    members: Bits
    unknown: Bits
    cutoffs: Cutoffs
    rules: Codes
    budget: int
    quotas: LeastCounts

    @classmethod
    def of(cls, release: Blocks, promises: Promises) -> Conditions:
        names = [column.name for column in release.columns]
        # In a column of one value, the miner takes even `?` to be that value.
        unknown = np.array([pack(~c.known & (len(c.domain) != 1)) for c in release.columns])
        members = release.sup & ~unknown[release.column_of]
        is_diverse = promises.min_diversity > 1
        quasi = [i for i, name in enumerate(names) if is_diverse and name in promises.quasi]
        sensitive = [i for i, name in enumerate(names) if is_diverse and name in promises.sensitive]
        row_keys, group_keys = _fingerprints(release, members, quasi)
        order = np.lexsort((row_keys, group_keys)) if quasi else np.argsort(row_keys)
        cutoffs = promises.thresholds.cutoffs(release.rows)
        rules = minimal_rules(release, promises.thresholds)
        certain = judge(cutoffs, count(release, rules, worst=True, z=cutoffs.z_top > 0), True)
        least = _least_counts(release, promises, count_rows(members))
        group = _number_runs(group_keys[order])
        return cls(
            release,
            order,
            _number_runs(row_keys[order]),
            _reorder(members, order),
            _reorder(unknown, order),
            cutoffs,
            rules[~certain],
            promises.budget,
            _quotas(release, least, group, sensitive, promises.min_diversity),
        )

    @cached_property
    def wide(self) -> Bits:
        """For each column, the rows whose cell has several members."""
        wide = np.zeros_like(self.unknown)
        for column, several in enumerate(wide):
            some = np.zeros_like(several)
            for rows in self.members[self.release.span(column)]:
                several |= some & rows
                some |= rows
        return wide

    def blocks(self, chosen: Bits) -> Blocks:
        """The table whose cells have the `chosen` members, one each. Only its bits are true."""
        column_of = self.release.column_of
        return Blocks(self.release.columns, chosen, chosen | self.unknown[column_of])

    @cached_property
    def widest(self) -> Blocks:
        """The table whose cells have all their members. Only its bits are true."""
        sure = self.members & ~self.wide[self.release.column_of]
        return Blocks(self.release.columns, sure, self.blocks(self.members).sup)

    def in_release_order(self, by_row: NDArray[_Item]) -> NDArray[_Item]:
        restored = np.empty_like(by_row)
        restored[self.order] = by_row
        return restored


def _fingerprints(release: Blocks, members: Bits, quasi: list[int]) -> tuple[Bits, Bits]:
    """For each row, 64 bits that stand for all its cells, and 64 for its quasi-identifiers."""
    keys = np.random.PCG64(0).random_raw(len(members))
    whole, group = np.zeros((2, release.rows), np.uint64)
    for key, rows, column in zip(keys, members, release.column_of, strict=True):
        part = key * unpack(rows, release.rows)
        whole += part
        if column in quasi:
            group += part
    return whole, group


def _number_runs(keys: Bits) -> Ints:
    return np.concatenate([[0], np.cumsum(keys[1:] != keys[:-1])])


def _reorder(bits: Bits, order: Ints) -> Bits:
    return np.array([pack(unpack(rows, len(order))[order]) for rows in bits])


def _least_counts(release: Blocks, promises: Promises, most: Ints) -> Ints:
    """Each descriptor's least count. One that the release cannot reach was never promised."""
    least = np.array(
        [
            promises.least_counts.get(column.name, {}).get(value, 1)
            for column in release.columns
            for value in column.domain
        ]
    )
    return np.where(least <= most, least, 0)


def _quotas(
    release: Blocks, least: Ints, group: Ints, sensitive: list[int], diversity: int
) -> LeastCounts:
    columns, groups = len(release.columns), np.arange(group[-1] + 1)
    edges = np.searchsorted(group, np.arange(len(groups) + 1))
    parts = [
        np.array([[c, 0, release.rows, least[release.span(c)].sum(), 0] for c in range(columns)])
    ]
    diverse, caps = np.full(columns, -1), len(least)
    for index, column in enumerate(sensitive):
        diverse[column], size = columns + index * len(groups), len(release.columns[column].domain)
        offsets = caps + groups * size - release.starts[column]
        fields = np.broadcast_arrays(column, edges[:-1], edges[1:], diversity, offsets)
        parts.append(np.column_stack(fields))
        caps += len(groups) * size
    column, first, end, need, offset = np.concatenate(parts).T.copy()
    all_caps = np.concatenate([least, np.ones(caps - len(least), np.int64)])
    return LeastCounts(column, first, end, need, offset, all_caps, diverse, group)
