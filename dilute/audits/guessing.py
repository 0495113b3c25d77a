"""How often hidden cells are guessed right, by column and overall."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from dilute.audits.hiding import Hiding
from dilute.audits.learner import StrongLearner
from dilute.audits.quiz import Examiner, sample_rows
from dilute.audits.rates import Marks, Rate, pooled_rate

# What the forest costs on one core, for turning seconds into sample sizes that repeat.
_SECONDS_PER_TREE, _SECONDS_PER_CLUE_AND_TREE = 6e-3, 3e-8
_FEWEST_TREES, _MOST_TREES = 10, 40
_FEWEST_CELLS, _MOST_CELLS = 400, 30_000


@dataclass(frozen=True)
class Guesses:
    """Rates on the hidden cells. `best` takes the best of the three readers in each column.

    The `blank` rates are for all of a column's cells, were nothing of it published.
    """

    chance: Rate
    commonest: Rate
    learner: Rate
    best: Rate
    blank_commonest: Rate
    blank_learner: Rate
    blank_best: Rate
    cells_asked: int

    def to_json(self) -> dict[str, Any]:
        figures = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: f.to_json() if isinstance(f, Rate) else f for name, f in figures.items()}


class _Readers(NamedTuple):
    chance: Marks
    commonest: Marks
    learner: Marks
    best: Marks


def guess(
    hiding: Hiding, rng: np.random.Generator, seconds: float
) -> tuple[Guesses | None, dict[str, Guesses]]:
    """The rates overall, and in each column that has hidden cells."""
    cells = hiding.hidden_by_column()
    if not cells:
        return None, {}
    examiner = Examiner.of(hiding, rng)
    trees, most = _effort(seconds / len(cells), examiner.clue_count)
    learner = StrongLearner(trees, int(rng.integers(2**31)))
    with threadpool_limits(1):
        marks = {column: _sit(examiner, column, learner, most, rng) for column in cells}
    names = hiding.original.names
    by_column = {names[column]: _summarise([marks[column]], [cells[column]]) for column in cells}
    return _summarise(list(marks.values()), list(cells.values())), by_column


def _effort(seconds: float, clues: int) -> tuple[int, int]:
    """How many trees, and how many cells of a column, fit into its share of the time."""
    trees = int(np.clip(seconds / 3 / _SECONDS_PER_TREE, _FEWEST_TREES, _MOST_TREES))
    cells = (seconds / trees - _SECONDS_PER_TREE) / (1.5 * clues * _SECONDS_PER_CLUE_AND_TREE)
    return trees, int(np.clip(cells, _FEWEST_CELLS, _MOST_CELLS))


def _sit(
    examiner: Examiner, column: int, learner: StrongLearner, most: int, rng: np.random.Generator
) -> tuple[_Readers, _Readers]:
    """The readers' marks on a column's hidden cells, and on the column left blank."""
    hiding = examiner.hiding
    plain = hiding.original.columns[column].single
    hidden_rows = sample_rows(hiding.hidden[column], most, rng)
    any_rows = sample_rows(plain, most // 2, rng)
    rows = np.union1d(hidden_rows, any_rows)
    is_hidden, is_any = np.isin(rows, hidden_rows), np.isin(rows, any_rows)
    blank = examiner.quiz(column, rows, int(plain.sum()), blank=True)
    hidden = examiner.quiz(column, hidden_rows, hiding.hidden_cells(column))
    from_rest = blank.cross_validate(learner, teachers=is_any)
    # The sets teach how decoys were chosen. Where they are few, the other rows teach more.
    learnt = _best(hidden.mark(hidden.cross_validate(learner)), hidden.mark(from_rest[is_hidden]))
    on_blank = (
        marks.take(is_any) for marks in (blank.chance, blank.commonest, blank.mark(from_rest))
    )
    return _readers(hidden.chance, hidden.commonest, learnt), _readers(*on_blank)


def _readers(chance: Marks, commonest: Marks, learner: Marks) -> _Readers:
    # On few rows a learner can do worse than chance, which must not pass for safety.
    return _Readers(chance, commonest, learner, _best(chance, commonest, learner))


def _best(*readers: Marks) -> Marks:
    return max(readers, key=lambda marks: marks.mean)


def _summarise(marks: Sequence[tuple[_Readers, _Readers]], cells: Sequence[int]) -> Guesses:
    hidden, blank = (
        [pooled_rate(reader, cells) for reader in zip(*readers, strict=True)]
        for readers in zip(*marks, strict=True)
    )
    chance, commonest, learner, best = hidden
    _, blank_commonest, blank_learner, blank_best = blank
    asked = sum(len(readers.best.credit) for readers, _ in marks)
    return Guesses(
        chance, commonest, learner, best, blank_commonest, blank_learner, blank_best, asked
    )
