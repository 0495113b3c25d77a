"""Every released row hides in a group of people whose quasi-identifiers read the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dilute.problem.constraints.constraint import Constraint, Unmet
from dilute.problem.formulation import Formulation
from dilute.problem.problem import Problem
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Flags, Ints
from mining.table import Column


@dataclass(frozen=True, eq=False)
class Groups(Constraint):
    """k-anonymity and distinct l-diversity, with k `min_group` and l `min_diversity`.

    Only single true values count towards diversity, and a diversity of 1 asks nothing. `constants`
    are the quasi-identifiers that take no part in rules: they have one value, and perhaps `?`.
    """

    quasi: tuple[str, ...]
    min_group: int = 5
    sensitive: tuple[str, ...] = ()
    min_diversity: int = 1
    people: Ints | None = field(default=None, repr=False)  # each row's, if not itself
    constants: tuple[Column, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        stated = f"groups alike in {', '.join(map(repr, self.quasi))} have {self._size} or more"
        if self.diverse:
            names = ", ".join(map(repr, self.diverse))
            stated += f", and at least {self.min_diversity:,} values of {names}"
        return stated

    @property
    def diverse(self) -> tuple[str, ...]:
        """The columns in which groups must vary."""
        return self.sensitive if self.min_diversity > 1 else ()

    def impose(self, formulation: Formulation) -> None:
        names = [column.name for column in formulation.original.columns]
        formulation.grouped[:] = np.isin(names, self.quasi)
        formulation.promises = replace(
            formulation.promises,
            quasi=tuple(name for name in self.quasi if name in names),
            sensitive=tuple(name for name in self.sensitive if name in names),
            min_diversity=self.min_diversity,
        )

    def shortfall(self, problem: Problem, release: Blocks) -> int:
        return int(self.lacking(problem, self.group_of(problem, release)).sum())

    def unmet(self, problem: Problem, release: Blocks) -> Unmet | None:
        rows = release.rows
        reached = rows - self.shortfall(problem, release)
        words = f"{reached:,} of {rows:,} rows in groups of {self._size} or more"
        if self.diverse:
            words += f" with {self.min_diversity:,} or more sensitive values"
        if reached < rows and (obstacle := self.obstacle(problem)):
            words += f", because {obstacle}"
        return Unmet(self, reached, rows, words) if reached < rows else None

    def manifest_entry(self) -> dict[str, Any]:
        stated = {"quasi": list(self.quasi), "min_group": self.min_group}
        stated |= {"sensitive": list(self.sensitive), "min_diversity": self.min_diversity}
        return {"groups": stated | {"counts_people": self.people is not None}}

    def group_of(self, problem: Problem, release: Blocks) -> Ints:
        """Each row's group in a release, by the members of its cells and by which are `?`."""

        def keys() -> Iterator[Any]:
            yield from (column.known for column in self.constants)
            for place in np.flatnonzero(problem.formulation.grouped).tolist():
                yield release.columns[place].known
                yield from pack(unpack(release.sup[release.span(place)], release.rows).T).T

        return number_alike(keys(), release.rows)

    def lacking(self, problem: Problem, group_of: Ints, rows: Ints | slice = slice(None)) -> Flags:
        """Which of the rows, given their groups, are in one with too few people or values."""
        if self.people is None:
            short = np.bincount(group_of) < self.min_group
        else:
            short = _distinct(group_of, self.people[rows]) < self.min_group
        for secrets in self.secrets(problem):
            short |= _distinct(group_of, secrets[rows]) < self.min_diversity
        return np.asarray(short[group_of])

    def secrets(self, problem: Problem) -> list[Ints]:
        """For each diverse column, each row's true value, or -1."""
        columns = (problem.original.columns[problem.formulation.place(n)] for n in self.diverse)
        return [np.where(column.single, column.codes, -1).astype(np.int64) for column in columns]

    def strata(self, problem: Problem) -> Ints:
        """Each row's *stratum*. Rows of one can share a group, and rows of two cannot."""
        return number_alike(self._fixed_cells(problem).values(), problem.original.rows)

    def obstacle(self, problem: Problem) -> str | None:
        """Why no release at all has such groups, whatever it does to the rules."""
        rows, fixed = problem.original.rows, self._fixed_cells(problem)
        if self.lacking(problem, np.zeros(rows, np.int64)).any():
            return "the whole table is no such group"
        stuck = int(self.lacking(problem, self.strata(problem)).sum())
        if not stuck:
            return None
        alone = [r for r, cells in fixed.items() if self._strands(problem, cells)] or list(fixed)
        return f"{stuck:,} cannot join any: {' and '.join(alone)}"

    def _strands(self, problem: Problem, cells: Any) -> bool:
        return bool(self.lacking(problem, number_alike([cells], len(cells))).any())

    def _fixed_cells(self, problem: Problem) -> dict[str, Any]:
        """What widening cannot make alike, by the reason."""
        formulation, fixed = problem.formulation, dict[str, Any]()
        columns = {column.name: column for column in (*problem.original.columns, *self.constants)}
        for place in np.flatnonzero(formulation.grouped).tolist():
            column = problem.original.columns[place]
            if formulation.kept[place]:
                fixed[f"{column.name!r} is kept as it is"] = column.codes
            elif 1 < len(column.domain) < formulation.min_set:
                reason = f"{column.name!r} has too few values for a set of {formulation.min_set}"
                fixed[reason] = np.minimum(column.codes, len(column.domain))
        for name in self.quasi:
            if not columns[name].known.all():
                fixed[f"? stays ? in {name!r}"] = columns[name].known
        return fixed

    @property
    def _size(self) -> str:
        return f"{self.min_group:,} {'rows' if self.people is None else 'people'}"


def number_alike(keys: Iterable[Any], rows: int) -> Ints:
    """Number the rows from 0, alike where they agree in all of these arrays."""
    numbers = np.zeros(rows, np.int64)
    for key in keys:
        parts, distinct = pd.factorize(key)
        numbers = pd.factorize(numbers * len(distinct) + parts)[0]
    return numbers


def _distinct(group_of: Ints, values: Ints) -> Ints:
    """How many distinct values other than -1 each group has."""
    size = int(values.max()) + 2
    groups, found = np.divmod(pd.unique(group_of * size + values + 1), size)
    return np.bincount(groups[found > 0], minlength=int(group_of.max()) + 1)
