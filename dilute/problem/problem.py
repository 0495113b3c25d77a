"""A problem, and how any release of it is scored and checked without a solver."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np

from dilute.problem import implications
from dilute.problem.allowed_sets import AllowedSets
from dilute.problem.formulation import Formulation
from dilute.problem.quotas import Quotas
from dilute.problem.scores import Scores
from dilute.witnesses import Deductions, Promises, deduce
from mining.apriori import minimal_rules
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Bits, Codes, Flags, Floats
from mining.counts import count, count_rows
from mining.thresholds import Cutoffs, Thresholds, judge

if TYPE_CHECKING:
    from dilute.problem.constraints import Constraint, Unmet
    from dilute.problem.objectives import Objective

TOLERANCE = 1e-6  # scores closer than this are equal
_REMEMBERED = 4


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A release that keeps the guarantee. It may still be `shortfall` cells from the constraints.

    `hidden_first` is how many cells count in the columns that are to be hidden first.
    """

    release: Blocks
    scores: Scores
    objective: float
    hidden_cells: int
    shortfall: int
    hidden_first: int

    def beats(self, other: Solution) -> bool:
        mine = -self.shortfall, self.hidden_first, self.objective - TOLERANCE
        return mine > (-other.shortfall, other.hidden_first, other.objective)


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """Widen `floor` so that the constraints hold and the objective is greatest.

    The release must have the `rules` of `original`, and at most `budget` others. The fields after
    `constraints` are derived from those before, so start with `Problem.of`.
    """

    original: Blocks
    floor: Blocks
    thresholds: Thresholds
    budget: int
    objective: Objective
    constraints: tuple[Constraint, ...]
    rules: Codes
    formulation: Formulation
    sets: AllowedSets
    quotas: Quotas
    scores: Scores  # at the start of a search, during which the objective may refit them
    whole: Blocks | None = None  # the floor that this one is a sample of, if it is one
    _deductions: dict[bytes, Deductions] = field(default_factory=dict)  # shared with restrictions

    @classmethod
    def of(
        cls,
        original: Blocks,
        thresholds: Thresholds,
        objective: Objective,
        constraints: Iterable[Constraint] = (),
        budget: int = 0,
        least_counts: Mapping[str, Mapping[str, int]] | None = None,
    ) -> Problem:
        """`least_counts` has the rows that a reader knows each value of a column to have."""
        constraints = (*constraints, *objective.constraints)
        had_sets = any(column.wide.any() for column in original.columns)
        promises = Promises(thresholds, budget, least_counts or {}, had_sets=had_sets)
        formulation = Formulation.unconstrained(original, promises)
        for constraint in constraints:
            constraint.impose(formulation)
        scores, quotas = objective.scores(original), Quotas.of(formulation)
        sets = AllowedSets.of(
            formulation,
            wide_sets=_wants_wide_sets(scores, quotas, budget),
            growing_sets=scores.per_bit > 0 or budget > 0,
        )
        derived = minimal_rules(original, thresholds), formulation, sets, quotas, scores
        return cls(original, original, thresholds, budget, objective, constraints, *derived)

    def with_budget(self, budget: int) -> Problem:
        asked = [each for each in self.constraints if each not in self.objective.constraints]
        known = self.formulation.promises.least_counts
        return Problem.of(self.original, self.thresholds, self.objective, asked, budget, known)

    def above(self, floor: Blocks) -> Problem:
        """The problem of widening other cells than the floor's, and no grouped column."""
        fixed = self.widened_cells(floor) | self.formulation.grouped
        return replace(self.within(~fixed), floor=floor)

    def within(self, cells: Flags) -> Problem:
        """The problem of widening only these `[row, column]` cells."""
        allowed = self.sets.allowed & self._in_descriptors(cells)
        return replace(self, sets=self.sets._replace(allowed=allowed))

    @cached_property
    def cutoffs(self) -> Cutoffs:
        return self.thresholds.cutoffs(self.original.rows)

    @property
    def certain(self) -> Codes:
        """The rules that must stay certain, which a sample cannot tell."""
        return self.formulation.certain if self.whole is None else implications.none()

    @property
    def wants_wide_sets(self) -> bool:
        return _wants_wide_sets(self.scores, self.quotas, self.budget)

    # Releases

    def widened(self, sup: Bits) -> Blocks:
        """The release whose cells have the members that `sup` says."""
        decoys = self.original.by_column(sup & ~self.original.sup)
        inf = self.original.inf & ~decoys[self.original.column_of]
        return replace(self.original, inf=inf, sup=sup)

    def narrowed(self, release: Blocks, cells: Flags) -> Blocks:
        """The release with these `[row, column]` cells as in the original."""
        return self.widened(self.original.sup | (release.sup & ~self._in_descriptors(cells)))

    @cached_property
    def widest(self) -> Blocks:
        """Every cell with all of its decoys, whatever that does to the rules."""
        return self.widened(self.floor.sup | self.sets.allowed)

    # Cells, as `[row, column]` flags

    def cells_with(self, bits: Bits) -> Flags:
        """Is the row in the bit set of any of the column's descriptors?"""
        return unpack(self.original.by_column(bits), self.original.rows).T

    def widened_cells(self, release: Blocks) -> Flags:
        return self.cells_with(release.sup & ~self.original.sup)

    def hidden(self, release: Blocks) -> Flags:
        return self.cells_with(self.original.inf & ~release.inf)

    def unsettled(self, release: Blocks) -> Flags:
        """The hidden cells that no plain cell of their row settles."""
        return self.hidden(release) & ~unpack(self.quotas.settled(release.inf), release.rows).T

    def undenied(self, release: Blocks) -> Flags:
        """The hidden cells that are deducible, or could not be shown not to be."""
        hidden = self.hidden(release)
        return hidden & self.deductions(release).undenied if hidden.any() else hidden

    def counted(self, release: Blocks) -> Flags:
        """The hidden cells that count towards quotas."""
        return self.unsettled(release) & ~self.undenied(release)

    def deductions(self, release: Blocks) -> Deductions:
        """They follow from the members alone, so the last few are remembered by those."""
        known, members = self._deductions, sha256(release.sup.tobytes()).digest()
        if (found := known.get(members)) is None:
            found = known[members] = deduce(release, self.formulation.promises)
            for older in list(known)[:-_REMEMBERED]:
                known.pop(older, None)
        return found

    # The objective

    def solution(self, release: Blocks, scores: Scores) -> Solution:
        """Let the constraints mend a release that keeps the guarantee, and score it."""
        for constraint in self.constraints:
            release = constraint.mend(self, release)
        shortfall, hidden_first = sum(c.shortfall(self, release) for c in self.constraints), 0
        if self.formulation.forbids_deducible:  # those in groups cannot be mended
            shortfall += int(self.undenied(release).sum())
        if self.quotas.count_cells:
            counted = self.counted(release)
            shortfall += self.quotas.shortfall(counted)
            hidden_first = int(counted[:, self.quotas.hidden_first].sum())
        hidden = int(count_rows(self.original.inf & ~release.inf).sum())
        objective = self.score(release, scores)
        return Solution(release, scores, objective, hidden, shortfall, hidden_first)

    def score(self, release: Blocks, scores: Scores) -> float:
        earned = scores.of_cells(self.original, release.sup).sum()
        return float(earned + self._row_score(release, scores))

    def cell_ceilings(self, scores: Scores) -> Floats:
        """`[row, column]`: a score that no allowed set beats."""
        best = self.widest if scores.per_bit >= 0 else self.floor
        return scores.at_best().of_cells(self.original, best.sup)

    def ceiling(self, scores: Scores) -> float:
        """The trivial bound on the objective, which ignores the rules."""
        return float(self.cell_ceilings(scores).sum() + self._row_score(self.widest, scores))

    def _row_score(self, release: Blocks, scores: Scores) -> float:
        rows = np.bitwise_or.reduce(self.original.inf & ~release.inf, axis=0)
        return scores.per_row * int(count_rows(rows))

    # The guarantee

    def unexpected(self, release: Blocks) -> Codes:
        found = minimal_rules(release, self.thresholds)
        return found[implications.locate(found, self.rules) < 0]

    def possible(self, release: Blocks, candidates: Codes) -> Flags:
        return judge(self.cutoffs, count(release, candidates), False)

    def displacing(self, candidates: Codes) -> Flags:
        """Which implications are more general than a true rule, and so can never be allowed."""
        return implications.locate(candidates, self._generalisations) >= 0

    def accepts(self, release: Blocks) -> bool:
        """Does the guarantee hold within the budget, and are the certain rules still certain?"""
        unexpected = self.unexpected(release)
        certain = judge(self.cutoffs, count(release, self.certain, worst=True), True)
        if len(unexpected) > self.budget or not certain.all():
            return False
        return not (len(unexpected) and self.displacing(unexpected).any())

    # The constraints

    def faults(self, release: Blocks) -> Iterator[str]:
        """How a release that was read back, with its rows in order, breaks the constraints."""
        for constraint in self.constraints:
            yield from constraint.faults(self, release)

    def unmet(self, release: Blocks) -> list[Unmet]:
        return [unmet for each in self.constraints if (unmet := each.unmet(self, release))]

    def manifest_entries(self) -> dict[str, Any]:
        return {k: v for each in self.constraints for k, v in each.manifest_entry().items()}

    def _in_descriptors(self, cells: Flags) -> Bits:
        return np.asarray(pack(cells.T)[self.original.column_of])

    @cached_property
    def _generalisations(self) -> Codes:
        return implications.generalisations(self.rules)


def _wants_wide_sets(scores: Scores, quotas: Quotas, budget: int) -> bool:
    """Could an optimum need more than the least sets?

    Narrowing keeps the guarantee unless there is a budget, but it can make a cell deducible.
    """
    return scores.favour_wide_sets or budget > 0 or quotas.count_cells
