"""CP-SAT's variables: one for each option of each free cell, and counts of rows in those terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from ortools.sat.python.cp_model import CpModel

from dilute.problem.allowed_sets import in_cell
from dilute.problem.problem import Problem
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Bits

Cell = tuple[int, int]  # row and column
Decoys = tuple[int, ...]  # descriptors, rising


def decoys_held(problem: Problem, release: Blocks, cell: Cell) -> Decoys:
    row, span = cell[0], problem.floor.span(cell[1])
    given = in_cell(problem.floor.sup, span, row)
    return tuple(value for value in in_cell(release.sup, span, row) if value not in given)


@dataclass(frozen=True)
class Rows:
    """A set of free rows, as bits: those `sure` to be in it, and those that `may` be.

    Each row in between has a literal, by CP-SAT's numbering: variable i is negated as -i - 1.
    """

    sure: int
    may: int
    literals: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Count:
    least: int
    literals: Sequence[int]

    @property
    def most(self) -> int:
        return self.least + len(self.literals)


class Variables:
    """A cell takes at most one of its options, and stays as in the floor with none."""

    def __init__(
        self, model: CpModel, problem: Problem, around: Blocks, free: Mapping[Cell, list[Decoys]]
    ) -> None:
        self.model, self.problem, self.free = model, problem, free
        self.rows = sorted({row for row, _ in free})
        self._hints: list[bool] = []
        self._conjunctions: dict[tuple[int, ...], int] = {}
        self.picks = {cell: self._new_picks(around, cell) for cell in free}
        self.base = problem.widened(around.sup & ~self._bits(self._every_decoy()))
        kept = pack(~np.isin(np.arange(around.rows), self.rows))
        self.outside = replace(self.base, inf=self.base.inf & kept, sup=self.base.sup & kept)
        self._position = {row: position for position, row in enumerate(self.rows)}
        self._cells_in: dict[int, list[Cell]] = {}
        for cell in free:
            self._cells_in.setdefault(cell[1], []).append(cell)
        self.sup, self.inf = cache(self._sup), cache(self._inf)
        self.not_sup = cache(lambda descriptor: self._complement(self.sup(descriptor)))
        self.not_inf = cache(lambda descriptor: self._complement(self.inf(descriptor)))

    def new(self, hint: bool) -> int:
        """A new literal, with its value in the release that the model is built around."""
        variable = self.model.new_bool_var("")
        self.model.add_hint(variable, hint)
        self._hints += [False] * (variable.index + 1 - len(self._hints))
        self._hints[variable.index] = hint
        return variable.index

    def hint(self, literal: int) -> bool:
        return self._hints[literal] if literal >= 0 else not self._hints[~literal]

    def hinted(self, count: Count) -> int:
        return count.least + sum(map(self.hint, count.literals))

    def all_of(self, literals: Iterable[int]) -> int:
        key = tuple(sorted(literals))
        if len(key) == 1:
            return key[0]
        if key not in self._conjunctions:
            both = self._conjunctions[key] = self.new(all(map(self.hint, key)))
            implied = self.model.proto.constraints.add()
            implied.enforcement_literal.append(both)
            implied.bool_and.literals.extend(key)
            self.require_any([both, *(~literal for literal in key)])
        return self._conjunctions[key]

    def any_of(self, literals: Iterable[int]) -> int:
        return ~self.all_of(~literal for literal in literals)

    def require_any(self, literals: Iterable[int]) -> None:
        self.model.proto.constraints.add().bool_or.literals.extend(list(literals))

    def require_at_most(
        self, terms: Iterable[tuple[int, Count]], bound: int, when: Sequence[int] = ()
    ) -> None:
        """The weighted sum of counts is at most `bound`, if all the `when` literals hold."""
        weights: dict[int, int] = {}
        for weight, count in terms:
            bound -= weight * count.least
            for literal in count.literals:
                variable, signed = (literal, weight) if literal >= 0 else (~literal, -weight)
                weights[variable] = weights.get(variable, 0) + signed
                bound -= weight * (literal < 0)
        constraint = self.model.proto.constraints.add()
        constraint.enforcement_literal.extend(list(when))
        constraint.linear.vars.extend(list(weights))
        constraint.linear.coeffs.extend(list(weights.values()))
        constraint.linear.domain.extend([-(2**60), bound])

    def count(self, outside: int, sets: Sequence[Rows]) -> Count:
        """The free rows that are in all the sets, plus a constant for the other rows."""
        sure = may = -1
        for rows in sets:
            sure, may = sure & rows.sure, may & rows.may
        literals = [
            self.all_of(rows.literals[position] for rows in sets if position in rows.literals)
            for position in _positions(may & ~sure)
        ]
        return Count(int(outside) + sure.bit_count(), literals)

    def hidden(self, cell: Cell) -> int:
        """The literal that says that a free cell is widened."""
        return self.any_of(self.picks[cell])

    def release(self, values: Sequence[int]) -> Blocks:
        """The release in which the variables have these values."""
        decoys = (
            (row, decoy)
            for (row, column), picks in self.picks.items()
            for pick, option in zip(picks, self.free[row, column], strict=True)
            if values[pick]
            for decoy in option
        )
        return self.problem.widened(self.base.sup | self._bits(decoys))

    def _new_picks(self, around: Blocks, cell: Cell) -> list[int]:
        held = decoys_held(self.problem, around, cell)
        picks = [self.new(option == held) for option in self.free[cell]]
        if len(picks) > 1:
            self.model.proto.constraints.add().at_most_one.literals.extend(picks)
        return picks

    def _every_decoy(self) -> Iterator[tuple[int, int]]:
        for (row, _), options in self.free.items():
            yield from ((row, decoy) for option in options for decoy in option)

    def _bits(self, members: Iterable[tuple[int, int]]) -> Bits:
        rows, descriptors = np.array(list(members), np.int64).reshape(-1, 2).T
        bits = np.zeros_like(self.problem.original.sup)
        np.bitwise_or.at(
            bits, (descriptors, rows >> 6), np.uint64(1) << (rows & 63).astype(np.uint64)
        )
        return bits

    def _among_free(self, bits: Bits) -> int:
        flags = unpack(bits, self.base.rows)[self.rows]
        return int.from_bytes(pack(flags).tobytes(), "little")

    def _sup(self, descriptor: int) -> Rows:
        sure, literals = self._among_free(self.base.sup[descriptor]), {}
        for cell in self._cells_in.get(int(self.base.column_of[descriptor]), ()):
            options = zip(self.picks[cell], self.free[cell], strict=True)
            if picks := [pick for pick, option in options if descriptor in option]:
                literals[self._position[cell[0]]] = self.any_of(picks)
        return Rows(sure, sure | sum(1 << position for position in literals), literals)

    def _inf(self, descriptor: int) -> Rows:
        may, literals = self._among_free(self.base.inf[descriptor]), {}
        for cell in self._cells_in.get(int(self.base.column_of[descriptor]), ()):
            if may >> self._position[cell[0]] & 1:
                literals[self._position[cell[0]]] = ~self.any_of(self.picks[cell])
        return Rows(may & ~sum(1 << position for position in literals), may, literals)

    def _complement(self, rows: Rows) -> Rows:
        everyone = (1 << len(self.rows)) - 1
        negated = {position: ~literal for position, literal in rows.literals.items()}
        return Rows(everyone & ~rows.may, everyone & ~rows.sure, negated)


def _positions(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
