"""The quick figures of a release, for the summary of `optimize`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dilute.audits.datasets import Encoder
from dilute.audits.guessing import Disclosure, logistic, score_column
from dilute.audits.hiding import Hiding
from dilute.audits.public import PublicReaders
from mining.table import Table

_MOST_COLUMNS, _MOST_CELLS_PER_COLUMN = 48, 3_000
_FEATURES_IN_ALL = 1_500_000  # over every column's cells, which sets the time taken
_TARGET_EMPHASIS = 4  # the decision and sensitive columns have figures of their own


@dataclass(frozen=True)
class QuickFigures:
    """`guess_rate` is the share of hidden cells that a quick reader gets right, if any are hidden.

    In each column that reader uses the best of a random member, the commonest member, and a
    logistic model taught the true values of the other half of a sample of rows. The full audit's
    reader is stronger. `disclosure` has the decision and each sensitive column.
    """

    guess_rate: float | None
    decision_hidden_share: float
    bare_columns: tuple[str, ...]
    rows_with_nothing_hidden: int
    disclosure: dict[str, Disclosure]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"bare_columns": list(self.bare_columns)}


def quick_figures(
    original: Table,
    widened: Table,
    decision: str,
    sensitive: Sequence[str],
    rng: np.random.Generator,
) -> QuickFigures:
    """The quick figures of `widened`, whose rows are in the order of `original`."""
    hiding, targets = Hiding.of(original, widened), (decision, *sensitive)
    with threadpool_limits(1):
        guess_rate, disclosure = _guess(hiding.narrowed(_MOST_COLUMNS, targets, rng), targets, rng)
    return QuickFigures(
        guess_rate,
        hiding.share(original.names.index(decision)),
        hiding.bare_columns(),
        hiding.rows_with_nothing_hidden(),
        disclosure,
    )


def _guess(
    hiding: Hiding, names: Sequence[str], rng: np.random.Generator
) -> tuple[float | None, dict[str, Disclosure]]:
    encoder, targets = Encoder.of(hiding, rng), hiding.columns_with_values(names)
    hiding_columns = hiding.hiding_columns()
    most = _FEATURES_IN_ALL // (encoder.feature_count * max(len(hiding_columns), len(targets), 1))
    scores = {}
    for column in dict.fromkeys([*targets, *hiding_columns]):
        is_target = column in targets
        cells = min(most * (_TARGET_EMPHASIS if is_target else 1), _MOST_CELLS_PER_COLUMN)
        scores[column] = score_column(
            encoder, column, logistic, PublicReaders({}), cells, rng, blank=is_target
        )
    disclosure = {hiding.original.names[c]: Disclosure.of(hiding, c, scores[c]) for c in targets}
    rates = [scores[column]["best"].mean for column in hiding_columns]
    weights = [hiding.hidden_cells(column) for column in hiding_columns]
    return float(np.average(rates, weights=weights)) if rates else None, disclosure
