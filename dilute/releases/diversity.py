"""Finding a pairing of rows under which every group is diverse.

The files do not say which original row a released row came from, so neither do they say a group's
true values or its people. A group that is short of them under one pairing gets another by a cycle:
one of its rows takes an original row with a new label, whose holder takes another, and so on until
someone takes the row that was freed. Any two pairings differ by such cycles, so a group that has
none is short under every pairing. Groups can also compete for too few rows, which no cycle proves.
So the search gives up after looking at about 50 rows for each row.
"""

import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle as alternately
from typing import NamedTuple

import numpy as np

from dilute.releases.pairing import RowPairs
from mining.compiled import Ints

# Work is counted in rows looked at. The limit is for searches that cannot succeed.
_LEAST_WORK, _WORK_PER_ROW = 300_000, 50


class Demand(NamedTuple):
    """Every group needs `least` different labels. Each original row has one; below 0 is none."""

    labels: Ints
    least: int


@dataclass(frozen=True)
class ShortGroup:
    """A group that misses a demand: under every pairing if `proved`, and else under the last."""

    demand: int
    row: int
    labels: int
    proved: bool


def find_short_group(
    pairs: RowPairs, partners: Ints, groups: Ints, demands: Sequence[Demand]
) -> ShortGroup | None:
    """Change the pairing `partners` until it meets every demand, or name a group that stops it."""
    short = [(g, d) for d, demand in enumerate(demands) for g in _short(groups, partners, demand)]
    return _Search(pairs, partners, groups, demands).mend(short) if short else None


def _short(groups: Ints, partners: Ints, demand: Demand) -> list[int]:
    labels = demand.labels[partners].astype(np.int64)
    width = int(labels.max()) + 1
    found = np.unique((groups * width + labels)[labels >= 0]) // max(width, 1)
    distinct = np.bincount(found, minlength=groups.max() + 1)
    return [int(group) for group in np.flatnonzero(distinct < demand.least)]


class _Search:
    def __init__(
        self, pairs: RowPairs, partners: Ints, groups: Ints, demands: Sequence[Demand]
    ) -> None:
        self.pairs, self.partners, self.groups, self.demands = pairs, partners, groups, demands
        self.holders = np.argsort(partners)
        self.by_group = np.argsort(groups, kind="stable")
        self.starts = np.append(0, np.cumsum(np.bincount(groups)))
        self.work_left = _LEAST_WORK + _WORK_PER_ROW * len(groups)
        self.times_short = np.zeros(len(self.starts), np.int64)
        self.rng = np.random.default_rng(0)
        self.tally = cache(self._count_labels)

    def mend(self, short: list[tuple[int, int]]) -> ShortGroup | None:
        queue = deque(short)
        while queue:
            group, demand = queue.popleft()
            labels, rows = len(self.tally(group, demand)), self._rows(group)
            if labels >= self.demands[demand].least:
                continue
            proved = len(rows) < self.demands[demand].least
            if proved or self.work_left < 0:
                return ShortGroup(demand, int(rows[0]), labels, proved)
            cycle = self._find_cycle(group, demand)
            if not cycle:
                return ShortGroup(demand, int(rows[0]), labels, proved=self.work_left >= 0)
            self._rotate(cycle)
            touched = {int(self.groups[row]) for row in cycle}
            queue.extend((g, d) for g in sorted(touched) for d in range(len(self.demands)))
        return None

    def _find_cycle(self, group: int, demand: int) -> list[int]:
        """A cycle that harms no group or, failing that, one that passes the shortage on.

        It goes to groups that have had it least often, or two would pass it back and forth.
        """
        self.times_short[group] += 1
        rows = self.rng.permutation(self._rows(group)).tolist()
        for spared_from in sorted({0, 1, self.times_short[group], math.inf}):
            for root in rows:
                if not spared_from and self._is_needed(root, demand):
                    continue
                if cycle := self._cycle_through(root, demand, spared_from):
                    return cycle
        return []

    def _cycle_through(self, root: int, demand: int, spared_from: float) -> list[int]:
        """Released rows, each of which may take the next one's partner. The root's label is new.

        It harms no group that has been short `spared_from` times. The search runs both ways, since
        one of them often ends at once where the other would not.
        """
        labels, present = self.demands[demand].labels, self.tally(int(self.groups[root]), demand)

        def may_take(taker: int, giver: int) -> bool:
            partner = self.partners[giver]
            if taker == root and (labels[partner] < 0 or labels[partner] in present):
                return False
            is_spared = self.times_short[self.groups[taker]] >= spared_from
            return not (is_spared and self._harms(taker, partner))

        # Each side has its tree, and its rows take turns to offer one neighbour.
        trees = {root: root}, {root: root}
        neighbours = self._givers_to, self._takers_from
        turns = [deque([(root, find(root))]) for find in neighbours]
        for side in alternately((0, 1)):
            self.work_left -= 1
            if not turns[side] or self.work_left < 0:
                break
            row, offers = turns[side].popleft()
            if (other := next(offers, None)) is None:
                continue
            turns[side].append((row, offers))
            taker, giver = (other, row) if side else (row, other)
            meets = other in trees[1 - side]
            if (meets or other not in trees[side]) and may_take(taker, giver):
                if meets:
                    return _to_root(trees[0], taker)[::-1] + _to_root(trees[1], giver)[:-1]
                trees[side][other] = row
                turns[side].append((other, neighbours[side](other)))
        return []

    def _givers_to(self, row: int) -> Iterator[int]:
        return (int(self.holders[partner]) for partner in self._each(self.pairs.within(row)))

    def _takers_from(self, row: int) -> Iterator[int]:
        return map(int, self._each(self.pairs.around(self.partners[row])))

    def _each(self, runs: Iterator[Ints]) -> Iterator[np.int64]:
        for run in runs:
            first = self.work_left % len(run)  # anywhere, or every search tries the same few
            yield from run[first:]
            yield from run[:first]

    def _is_needed(self, row: int, demand: int) -> bool:
        """Would its group be short, or shorter, without this row's label?"""
        labels, least = self.demands[demand]
        tally = self.tally(int(self.groups[row]), demand)
        return len(tally) <= least and tally[labels[self.partners[row]]] == 1

    def _harms(self, row: int, candidate: int) -> bool:
        for demand, (labels, _) in enumerate(self.demands):
            label, tally = labels[candidate], self.tally(int(self.groups[row]), demand)
            adds_nothing = label < 0 or (label in tally and label != labels[self.partners[row]])
            if adds_nothing and self._is_needed(row, demand):
                return True
        return False

    def _rotate(self, cycle: list[int]) -> None:
        for row, partner in zip(cycle, np.roll(self.partners[cycle], -1), strict=True):
            for demand, (labels, _) in enumerate(self.demands):
                tally = self.tally(int(self.groups[row]), demand)
                tally -= Counter([labels[self.partners[row]]])
                tally.update([labels[partner]] if labels[partner] >= 0 else [])
            self.partners[row], self.holders[partner] = partner, row

    def _rows(self, group: int) -> Ints:
        return self.by_group[self.starts[group] : self.starts[group + 1]]

    def _count_labels(self, group: int, demand: int) -> Counter[int]:
        labels = self.demands[demand].labels[self.partners[self._rows(group)]]
        return Counter(labels[labels >= 0].tolist())


def _to_root(parents: dict[int, int], row: int) -> list[int]:
    path = [row]
    while parents[path[-1]] != path[-1]:
        path.append(parents[path[-1]])
    return path
