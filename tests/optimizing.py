"""Running the optimiser on the oracles' cases, and holding its answers against theirs."""

from itertools import compress

import numpy as np
import pandas as pd
import pytest

import dilute
from dilute.errors import RequirementError
from dilute.problem.objectives import OBJECTIVES
from dilute.problem.problem import Problem
from mining.blocks import NONE, Blocks, pack, unpack
from mining.table import Table
from mining.thresholds import Thresholds
from tests import widenings
from tests.bridge import to_rows

AMPLE_WORK = 20  # a tiny table is proved long before this is spent


def cells_of(case):
    """By column name, with None for an unknown cell."""
    return {
        name: [None if (i, c) in case.unknown else row[c] for i, row in enumerate(case.rows)]
        for c, name in enumerate(case.names)
    }


def frame_of(case):
    def written(cell):
        return (
            "?"
            if cell is None
            else min(cell)
            if len(cell) == 1
            else f"{{{'|'.join(sorted(cell))}}}"
        )

    return pd.DataFrame({name: list(map(written, cells)) for name, cells in cells_of(case).items()})


def problem_of(case, objective="cells", constraints=(), budget=0, weights=None):
    thresholds = Thresholds(case.support, case.accuracy, case.min_z, case.max_length)
    original = Blocks.of(Table.of(cells_of(case)), "d")
    return Problem.of(
        original, thresholds, OBJECTIVES[objective](weights or {}), constraints, budget
    )


def release_of(problem, case, rows):
    members = [
        [v in row[c] for row in rows] for c, values in enumerate(case.domains) for v in values
    ]
    return problem.widened(pack(np.array(members)))


def rows_of(release):
    members = unpack(release.sup, release.rows)
    columns = [
        [frozenset(compress(column.domain, cell)) for cell in members[release.span(index)].T]
        for index, column in enumerate(release.columns)
    ]
    return list(zip(*columns, strict=True))


def codes_of(problem, implications):
    """The oracles' implications, of up to three conditions, in the problem's numbering."""
    blocks = problem.original
    codes = np.full((len(implications), 4), NONE, np.int32)
    for row, (condition, decision) in zip(codes, implications, strict=True):
        for k, (column, value) in enumerate(
            [(len(blocks.columns) - 1, decision), *sorted(condition)]
        ):
            row[k] = blocks.starts[column] + blocks.columns[column].domain.index(value)
    return codes


def options_of(case, wishes):
    """`hidden_rows` and `shapes` have several spellings, so they are left to the caller."""
    return {
        "decision": "d",
        "as_is": True,
        "support": float(case.support),
        "accuracy": float(case.accuracy),
        "max_length": case.max_length or "all",
        **({"min_z": float(case.min_z)} if case.min_z else {}),
        **{name: dict(getattr(wishes, name)) for name in ("hide", "weight")},
        **{
            name: getattr(wishes, name)
            for name in ("objective", "budget", "keep", "min_set", "min_per_row", "keep_certain")
        },
        "seed": 0,
        "work_limit": AMPLE_WORK,
    }


def optimize(case, wishes, frame=None, **options):
    source = frame_of(case) if frame is None else frame
    return dilute.optimize(source, **options_of(case, wishes) | options)


def assert_sound(case, wishes, result):
    """The release is a widening that keeps the guarantee and the wishes, and its figures hold."""
    rows = to_rows(result.widened)
    for before_row, after_row in zip(case.rows, rows, strict=True):
        for name, before, after in zip(case.names, before_row, after_row, strict=True):
            assert before == after or (before < after and wishes.allows(name, before, after))
    for row, column in case.unknown:
        assert not result.widened.columns[column].known[row]
    true, found = case.rules(), case.rules(rows)
    assert true <= found
    assert len(found - true) == result.unexpected_rules <= wishes.budget
    assert result.rules == len(true)
    sizes = widenings.sizes_of(rows)[None]
    assert wishes.met(case, sizes, case.counts(rows).sum(axis=0)[None]).all()
    assert result.hidden_cells == widenings.Wishes().scores(case, sizes)[0]
    if wishes.objective != "uncertainty":
        assert result.objective == pytest.approx(wishes.scores(case, sizes)[0])
    assert (result.bound - result.objective) * (-1 if wishes.objective == "least" else 1) >= -1e-6
    assert result.status == "feasible" or result.bound == result.objective


def assert_agrees(case, wishes, frame=None, **options):
    """The optimum is reached and proved, or its absence is. Return it."""
    best = widenings.optimum(case, wishes)
    if best is None:
        with pytest.raises(RequirementError, match="proved impossible") as refusal:
            optimize(case, wishes, frame, **options)
        assert refusal.value.proved
    else:
        result = optimize(case, wishes, frame, **options)
        assert_sound(case, wishes, result)
        assert wishes.met_by(case, to_rows(result.widened))
        assert (result.objective, result.status) == (pytest.approx(best), "optimal")
    return best
