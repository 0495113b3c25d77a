"""The quick figures of a release, for the summary of `optimize`."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dilute.audits.hiding import Hiding
from dilute.audits.linear import linear_beliefs
from dilute.audits.quiz import Examiner, sample_rows
from mining.table import Table

_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS_PER_QUIZ = 20_000, 48, 3_000
_CLUES_IN_ALL = 1_500_000  # over every column's quiz, which sets the time taken


@dataclass(frozen=True)
class Glance:
    """`guess_rate` is the share of hidden cells that a quick reader gets right, if any are hidden.

    In each column that reader uses the best of three ways: a random member, the commonest member,
    or a logistic model taught the true values of the other half of a sample of rows. The full
    audit's reader is stronger.
    """

    guess_rate: float | None
    decision_hidden_share: float
    bare_columns: tuple[str, ...]
    rows_with_nothing_hidden: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"bare_columns": list(self.bare_columns)}


def glance(original: Table, widened: Table, decision: str, rng: np.random.Generator) -> Glance:
    """The quick figures of `widened`, whose rows are in the order of `original`."""
    hiding = Hiding.of(original, widened)
    with threadpool_limits(1):  # threads only slow such small products down
        guess_rate = _guess_rate(hiding, rng)
    return Glance(
        guess_rate,
        hiding.share(original.names.index(decision)),
        hiding.bare_columns(),
        hiding.rows_with_nothing_hidden(),
    )


def _guess_rate(whole: Hiding, rng: np.random.Generator) -> float | None:
    if not whole.hidden.any():
        return None
    # Of a very wide table, take some columns at random, those with hidden cells first.
    columns = np.argsort(rng.random(len(whole.hidden)) - whole.hidden.any(axis=1))[:_MOST_COLUMNS]
    cells = np.array([whole.hidden_cells(column) for column in columns])
    rows = sample_rows(np.logical_or.reduce(whole.hidden[columns]), _MOST_ROWS, rng)
    original = Table(tuple(whole.original.columns[column].take(rows) for column in columns))
    examiner = Examiner.of(Hiding.of(original, whole.widened.take(rows)), rng)
    asked = np.flatnonzero(examiner.hiding.hidden.any(axis=1)).tolist()
    most = min(_CLUES_IN_ALL // (examiner.clue_count * len(asked)), _MOST_CELLS_PER_QUIZ)
    rates = []
    for column in asked:
        sample = sample_rows(examiner.hiding.hidden[column], most, rng)
        quiz = examiner.quiz(column, sample, int(cells[column]))
        learnt = quiz.cross_validate(linear_beliefs, folds=2)
        rates.append(max(learnt.mean, quiz.commonest.mean, quiz.chance.mean))
    return float(np.average(rates, weights=cells[asked]))
