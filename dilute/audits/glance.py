"""The quick figures of a release, for the summary of `optimize`."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dilute.audits.hiding import Hiding
from dilute.audits.linear import linear_beliefs
from dilute.audits.quiz import Examiner, sample_rows
from mining.table import Table

_MOST_COLUMNS, _MOST_CELLS_PER_QUIZ = 48, 3_000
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
        guess_rate = _guess_rate(hiding.narrowed(_MOST_COLUMNS, decision, rng), rng)
    return Glance(
        guess_rate,
        hiding.share(original.names.index(decision)),
        hiding.bare_columns(),
        hiding.rows_with_nothing_hidden(),
    )


def _guess_rate(hiding: Hiding, rng: np.random.Generator) -> float | None:
    if not hiding.hidden.any():
        return None
    examiner = Examiner.of(hiding, rng)
    cells = hiding.hidden_by_column()
    most = min(_CLUES_IN_ALL // (examiner.clue_count * len(cells)), _MOST_CELLS_PER_QUIZ)
    rates = []
    for column, count in cells.items():
        quiz = examiner.quiz(column, sample_rows(hiding.hidden[column], most, rng), count)
        learnt = quiz.mark(quiz.cross_validate(linear_beliefs))
        rates.append(max(learnt.mean, quiz.commonest.mean, quiz.chance.mean))
    return float(np.average(rates, weights=list(cells.values())))
