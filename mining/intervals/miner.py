"""The digest of interval rules, and the most general ones that pass."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from mining.apriori import walk
from mining.blocks import NONE, Blocks
from mining.compiled import Codes, Flags, Ints
from mining.intervals.bounds import Goal, Rays
from mining.intervals.search import search
from mining.rule import Interval
from mining.rules import Rules, count_conditions, describe
from mining.table import Table
from mining.thresholds import Thresholds

MAX_STEPS = 20_000_000  # on a small table; longer ones get fewer, as each step costs more
_STEM_STEPS = 50  # what starting a search costs
_STEP_OVERHEAD = 64  # what a step costs besides counting, in words of rows


class TooManyIntervalsError(ValueError):
    """The search for interval rules went past its limit."""


@dataclass(frozen=True, eq=False)
class IntervalMiner:
    """`ordered` says, by column, how many leading values of its domain are in order.

    Such a value may itself be an `Interval`, when it stands for several neighbours.
    """

    table: Table
    decision: str
    ordered: Mapping[str, int]
    thresholds: Thresholds
    certain: bool = False
    then: str | None = None

    def digest(self, top: int) -> Rules:
        """The first `top` rules of the digest."""
        goal, steps = self._goal(True, min(top, MAX_STEPS)), self._allowance()
        roots = self._families(self._stems)
        boxes, _ = self._search(goal, roots, roots[:0], steps)
        return self._describe(boxes)

    def most_general(self) -> Rules:
        """The passing rules that lie within no other, the most valid first."""
        goal, steps = self._goal(False, MAX_STEPS), self._allowance()
        roots = self._families(self._stems)
        found = {(): roots[:0]}
        for index, stem in enumerate(self._stems.tolist()):
            shorter = [found[key] for key in _generalisations(stem) if key in found]
            known = np.concatenate([found[()], *shorter])
            boxes, steps = self._search(goal, roots[index : index + 1], known, steps)
            if len(boxes):
                found[tuple(n for n in stem if n != NONE)] = boxes.copy()
        return self._describe(np.concatenate(list(found.values()))).ranked()

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks.of(self.table, self.decision)

    @cached_property
    def _rays(self) -> Rays:
        return Rays.of(self._blocks)

    @cached_property
    def _ranked(self) -> list[int]:
        """By column, how many leading values an interval may span."""
        return [max(self.ordered.get(c.name, 1), 1) for c in self._blocks.columns[:-1]] + [1]

    @cached_property
    def _widest(self) -> Codes:
        """The widest intervals, as (first, last): an ordered run, or any other value alone."""
        spans = []
        for column, ranked in enumerate(self._ranked):
            span = self._blocks.span(column)
            firsts = range(span.start, span.stop)
            spans += [(first, first + ranked - 1) for first in firsts[:1]]
            spans += [(first, first) for first in firsts[ranked:]]
        return np.array(spans, np.int32)

    @cached_property
    def _stems(self) -> Codes:
        """The implications over the widest intervals that have enough hits, shortest first."""

        def everything(implications: Codes, _counts: Ints) -> tuple[Flags, Flags]:
            return (np.ones(len(implications), np.bool_),) * 2

        blocks, _ = self._blocks_of(self._widest)
        stems, _ = walk(blocks, self.thresholds, everything, worst=self.certain, then=self.then)
        return stems

    def _allowance(self) -> int:
        """The steps that are left for searching, once every stem has been paid for."""
        small_steps = _within_limit(MAX_STEPS - _STEM_STEPS * len(self._stems))
        return small_steps * _STEP_OVERHEAD // (_STEP_OVERHEAD + len(self.table) // 64)

    def _goal(self, by_validity: bool, top: int) -> Goal:
        return Goal(self.thresholds.cutoffs(len(self.table)), self.certain, by_validity, top)

    def _families(self, stems: Codes) -> Codes:
        """For each stem, the family of all boxes within it."""
        families = np.hstack([self._widest, self._widest[:, ::-1]])[stems]
        families[stems == NONE] = NONE
        return families

    def _search(self, goal: Goal, roots: Codes, known: Codes, steps: int) -> tuple[Codes, int]:
        boxes, steps = search(self._rays, goal, roots, known, steps)
        return boxes, _within_limit(steps)

    def _describe(self, boxes: Codes) -> Rules:
        present = boxes[..., 0] != NONE
        decisions = self._widest[self._widest[:, 0] >= self._blocks.starts[-2]]
        blocks, numbers = self._blocks_of(np.vstack([boxes[present][:, :2], decisions]))
        implications = np.full(present.shape, NONE, np.int32)
        implications[present] = numbers[: present.sum()]
        rules = describe(blocks, implications, self.thresholds)
        return replace(rules, tested=self._count_tested())

    def _count_tested(self) -> int:
        *conditions, decisions = (
            len(column.domain) + ranked * (ranked - 1) // 2 - (1 < ranked == len(column.domain))
            for column, ranked in zip(self._blocks.columns, self._ranked, strict=True)
        )
        return decisions * count_conditions(conditions, self.thresholds.max_length)

    def _blocks_of(self, spans: Codes) -> tuple[Blocks, Ints]:
        """Blocks with one descriptor for each distinct interval, and each interval's number.

        Intervals overlap, so the columns of these blocks only name the descriptors.
        """
        distinct, numbers = np.unique(spans, axis=0, return_inverse=True)
        owners = self._blocks.column_of[distinct[:, 0]]
        columns = tuple(
            replace(column, domain=self._labels(index, distinct[owners == index]))
            for index, column in enumerate(self._blocks.columns)
        )
        inf = self._rays.inf_from[distinct[:, 0]] & self._rays.inf_to[distinct[:, 1]]
        sup = [np.bitwise_or.reduce(self._blocks.sup[first : last + 1]) for first, last in distinct]
        return Blocks(columns, inf, np.array(sup)), numbers

    def _labels(self, column: int, spans: Codes) -> tuple[str, ...]:
        domain, ranked = self._blocks.columns[column].domain, self._ranked[column]
        return tuple(
            _interval(domain[:ranked], first, last) if last < ranked > 1 else domain[first]
            for first, last in (spans - self._blocks.starts[column]).tolist()
        )


def _within_limit(steps_left: int) -> int:
    if steps_left < 0:
        raise TooManyIntervalsError("the search for intervals reached its limit of work")
    return steps_left


def _interval(values: tuple[str, ...], first: int, last: int) -> Interval:
    """An end that leaves no value out is open, unless both would be."""
    low, high = values[first], values[last]
    has_low, has_high = first > 0, last < len(values) - 1
    return Interval.between(
        getattr(low, "low", low) if has_low or not has_high else None,
        getattr(high, "high", high) if has_high or not has_low else None,
    )


def _generalisations(stem: list[int]) -> list[tuple[int, ...]]:
    decision, *condition = (number for number in stem if number != NONE)
    lengths = range(1, len(condition))
    return [(decision, *part) for length in lengths for part in combinations(condition, length)]
