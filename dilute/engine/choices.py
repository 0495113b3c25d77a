"""A cell's menu written out, for the solver."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from dilute.engine.menus import CELLS, worth
from dilute.engine.problem import Problem
from mining.blocks import Blocks
from mining.compiled import Bits

Cell = tuple[int, int]  # row and column
Decoys = tuple[int, ...]  # descriptors, rising


class Option(NamedTuple):
    decoys: Decoys
    score: float


def decoys_held(problem: Problem, release: Blocks, cell: Cell) -> Decoys:
    original = _in_cell(problem, problem.original.sup, cell)
    return tuple(value for value in _in_cell(problem, release.sup, cell) if value not in original)


def menu(problem: Problem, cell: Cell) -> Iterator[Decoys]:
    """Every set of decoys that an optimum might need, the smallest first."""
    menus, allowed = problem.menus, _in_cell(problem, problem.menus.allowed, cell)
    if menus.shaped[cell[1]]:
        true = menus.anchor[cell]
        for shape in range(menus.first_shape[true], menus.first_shape[true + 1]):
            decoys = menus.shape_decoys[menus.first_decoy[shape] : menus.first_decoy[shape + 1]]
            if set(allowed).issuperset(decoys.tolist()):
                yield tuple(decoys.tolist())
        return
    least = menus.least_decoys if _original_size(problem, cell) == 1 else 1
    only_least = menus.objective == CELLS and not problem.budget
    for size in range(least, (least if only_least else len(allowed)) + 1):
        yield from combinations(allowed, size)


def option(problem: Problem, cell: Cell, decoys: Decoys) -> Option:
    menus = problem.menus
    odds = sum(float(menus.odds[menus.profile[cell] + decoy]) for decoy in decoys)
    score = worth.py_func(menus, cell[1], _original_size(problem, cell), odds)  # type: ignore[attr-defined]
    return Option(decoys, score)


def _original_size(problem: Problem, cell: Cell) -> int:
    return len(_in_cell(problem, problem.original.sup, cell))


def _in_cell(problem: Problem, bits: Bits, cell: Cell) -> Decoys:
    row, span = cell[0], problem.original.span(cell[1])
    words = bits[span, row >> 6].tolist()
    return tuple(span.start + i for i, word in enumerate(words) if word >> (row & 63) & 1)
