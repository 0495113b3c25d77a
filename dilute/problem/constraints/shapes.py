"""Which sets a hidden cell may become."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dilute.problem.constraints.constraint import Constraint
from dilute.problem.formulation import Formulation, Shape
from dilute.problem.problem import Problem
from mining.blocks import Blocks


@dataclass(frozen=True)
class MinSetSize(Constraint):
    members: int

    def __str__(self) -> str:
        return f"a hidden cell has at least {self.members:,} members"

    def impose(self, formulation: Formulation) -> None:
        formulation.min_set = self.members

    def faults(self, problem: Problem, release: Blocks) -> Iterator[str]:
        for place, column in enumerate(release.columns):
            if any(len(shape) < self.members for shape in _hiding_sets(problem, release, place)):
                yield f"a set in {column.name!r} is too small"


@dataclass(frozen=True)
class Ranges(Constraint):
    """Unbroken ranges of the `size` leading values of a column's domain."""

    column: str
    size: int

    def __str__(self) -> str:
        return f"{self.column!r} widens only to ranges"

    def impose(self, formulation: Formulation) -> None:
        formulation.ordered[formulation.place(self.column)] = self.size

    def faults(self, problem: Problem, release: Blocks) -> Iterator[str]:
        sets = _shaped_sets(problem, release, problem.formulation.place(self.column))
        if any(shape[-1] >= self.size or shape[-1] - shape[0] >= len(shape) for shape in sets):
            yield f"a set in {self.column!r} is not a range"


@dataclass(frozen=True)
class Hierarchy(Constraint):
    """Only the listed sets of values, less those values that the column lacks."""

    column: str
    nodes: tuple[frozenset[str], ...]

    def __str__(self) -> str:
        return f"{self.column!r} widens only to the sets of its hierarchy"

    def impose(self, formulation: Formulation) -> None:
        formulation.hierarchies[formulation.place(self.column)] = self._shapes(formulation)

    def faults(self, problem: Problem, release: Blocks) -> Iterator[str]:
        sets = _shaped_sets(problem, release, problem.formulation.place(self.column))
        if not set(sets) <= set(self._shapes(problem.formulation)):
            yield f"a set in {self.column!r} is not in its hierarchy"

    def _shapes(self, formulation: Formulation) -> list[Shape]:
        domain = formulation.original.columns[formulation.place(self.column)].domain
        position = {value: index for index, value in enumerate(domain)}
        shapes = {tuple(sorted(position[v] for v in node if v in position)) for node in self.nodes}
        return sorted(shapes, key=lambda shape: (len(shape), shape))


def _shaped_sets(problem: Problem, release: Blocks, place: int) -> list[Shape]:
    """A group may always take the whole domain, or some values could join no others."""
    sets, size = _hiding_sets(problem, release, place), len(release.columns[place].domain)
    return [s for s in sets if len(s) < size] if problem.formulation.grouped[place] else sets


def _hiding_sets(problem: Problem, release: Blocks, place: int) -> list[Shape]:
    """The distinct sets among a column's hidden cells."""
    after = release.columns[place]
    codes = after.codes[problem.original.columns[place].single & after.wide]
    used = after.sets[np.flatnonzero(np.bincount(codes)) - len(after.domain)]
    return [tuple(np.flatnonzero(members).tolist()) for members in used]
