"""Finding a pairing of rows under which every group is diverse.

The files do not say which original row a released row came from, so neither do they say a group's
true values or its people. A group that is short of them under one pairing gets another by a cycle:
one of its rows takes an original row with a new label, whose holder takes another, and so on until
someone takes the row that was freed. Any two pairings differ by such cycles, so a group that has
none is short under every pairing. Groups can also compete for too few rows, which no cycle proves.
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from dilute.releases.pairing import RowPairs
from mining.compiled import Ints

# Work is counted in original rows looked at. The limit is for searches that cannot succeed.
_LEAST_WORK, _WORK_PER_ROW = 300_000, 50
# Most cycles are short, so a group's first search gives up early, and each later one looks further.
_FIRST_REACH, _REACH_GROWTH = 256, 2
_TURN_COST = 1 / 16  # in cells off: a row with many candidates must let other rows have a turn

_Cycle = list[tuple[int, int]]  # released rows, each with its new original row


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
        self.rng = np.random.default_rng(0)
        self.tally = cache(self._count_labels)

    def mend(self, short: list[tuple[int, int]]) -> ShortGroup | None:
        queue, attempts = deque(short), Counter[int]()
        while queue:
            group, demand = queue.popleft()
            labels, rows = len(self.tally(group, demand)), self._rows(group)
            if labels >= self.demands[demand].least:
                continue
            proved = len(rows) < self.demands[demand].least
            if proved or self.work_left < 0:
                return ShortGroup(demand, int(rows[0]), labels, proved)
            reach = _FIRST_REACH * _REACH_GROWTH ** attempts[group]
            attempts[group] += 1
            cycle, is_complete = self._find_cycle(group, demand, reach)
            if not cycle and is_complete:
                return ShortGroup(demand, int(rows[0]), labels, proved=True)
            self._rotate(cycle)
            touched = {group, *(int(self.groups[row]) for row, _ in cycle)}
            queue.extend((g, d) for g in sorted(touched) for d in range(len(self.demands)))
        return None

    def _find_cycle(self, group: int, demand: int, reach: int) -> tuple[_Cycle, bool]:
        """A cycle, if possible one that harms no group. With none, whether the search was whole."""
        rows = self.rng.permutation(self._rows(group)).tolist()
        for harmless in (True, False):
            is_complete = True
            for root in rows:
                if harmless and self._is_needed(root, demand):
                    continue
                stop = max(self.work_left - reach, -1)
                if cycle := self._cycle_from(root, demand, harmless, stop):
                    return cycle, True
                is_complete &= self.work_left > stop
        return [], is_complete

    def _cycle_from(self, root: int, demand: int, harmless: bool, stop: int) -> _Cycle:
        """Search until the work left falls to `stop`, from the rows nearest to closing a cycle."""
        freed = int(self.partners[root])
        freed_bits = self.pairs.inner[freed]
        labels, present = self.demands[demand].labels, self.tally(int(self.groups[root]), demand)
        takers = {root: root}  # for each row that was reached, who takes its partner
        turns = [(0.0, root, self._candidates(root))]
        while turns and self.work_left > stop:
            self.work_left -= 1
            priority, row, candidates = heappop(turns)
            if (candidate := next(candidates, None)) is None:
                continue
            heappush(turns, (priority + _TURN_COST, row, candidates))
            holder = int(self.holders[candidate])
            is_new = row != root or (labels[candidate] >= 0 and labels[candidate] not in present)
            if holder in takers or not is_new or (harmless and self._harms(row, candidate)):
                continue
            takers[holder] = row
            cells_off = int(np.bitwise_count(freed_bits & ~self.pairs.outer[holder]).sum())
            if not cells_off and not (harmless and self._harms(holder, freed)):
                cycle = [(holder, freed)]
                while holder != root:
                    cycle.append((takers[holder], int(self.partners[holder])))
                    holder = takers[holder]
                return cycle
            heappush(turns, (cells_off, holder, self._candidates(holder)))
        return []

    def _candidates(self, row: int) -> Iterator[int]:
        """The original rows that a released row may take."""
        for identical in self.pairs.within(row):
            first = int(self.rng.integers(len(identical)))  # or every search tries the same few
            yield from map(int, identical[first:])
            yield from map(int, identical[:first])

    def _is_needed(self, row: int, demand: int) -> bool:
        """Would its group be short, or shorter, without this row's label?"""
        labels, least = self.demands[demand]
        tally = self.tally(int(self.groups[row]), demand)
        return len(tally) <= least and tally[labels[self.partners[row]]] == 1

    def _harms(self, row: int, candidate: int) -> bool:
        for demand, (labels, _) in enumerate(self.demands):
            label = labels[candidate]
            if label != labels[self.partners[row]] and self._is_needed(row, demand):
                if label < 0 or label in self.tally(int(self.groups[row]), demand):
                    return True
        return False

    def _rotate(self, cycle: _Cycle) -> None:
        for row, partner in cycle:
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
