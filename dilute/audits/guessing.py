"""How often hidden cells are guessed right, by column and overall."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dilute.audits.datasets import Dataset, Encoder, Learner
from dilute.audits.forest import forest_votes
from dilute.audits.hiding import Hiding, sample_rows
from dilute.audits.public import PublicReaders
from dilute.audits.rates import Credits, Rate, best_of, pooled_rate
from dilute.audits.timing import Allowance
from dilute.problem.objectives.logistic import Matrix, fit_logistic
from mining.compiled import Flags, Floats

_TREES = 40
_NO_VOTE = 1e-4  # for the classes that no tree votes for
_FEWEST_COLUMNS = 6  # however late it is: an overall rate from fewer would mislead
_FEWEST_CELLS, _MOST_CELLS = 400, 30_000  # of one column
_MOST_MEMBERS = 2_000_000  # cells times values of the domain, which each reader weighs
_SECONDS_PER_COLUMN, _SECONDS_PER_FEATURE_AND_CELL = 0.015, 1.3e-7


@dataclass(frozen=True, kw_only=True)
class Guesses:
    """Each reader's rate on the hidden cells. docs/audit.md describes the readers.

    `public`, `public_with_counts` and `best` take the best of several readers in each column. The
    `blank` rates are for all of a column's cells, were nothing of it published. A rate is None
    where its reader has nothing to go on.
    """

    chance: Rate
    commonest_shown: Rate
    low_end: Rate | None = None
    high_end: Rate | None = None
    witness: Rate | None = None
    with_counts: Rate | None = None
    public: Rate
    public_with_counts: Rate | None = None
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


@dataclass(frozen=True)
class Disclosure:
    """The share of all of a column's values that a reader gets right, plain ones included:
    from the release, and had the column been left blank.
    """

    released: float
    blank: float

    @classmethod
    def of(cls, hiding: Hiding, column: int, scores: dict[str, Credits]) -> Disclosure:
        misses = hiding.hidden_cells(column) * (1 - scores["best"].mean) if "best" in scores else 0
        values = int(np.count_nonzero(hiding.original.columns[column].single))
        return cls(1 - misses / values, scores["blank_best"].mean)


def score_columns(
    hiding: Hiding,
    first: Collection[str],
    public: PublicReaders,
    rng: np.random.Generator,
    time: Allowance,
) -> dict[int, dict[str, Credits]]:
    """The readers' scores in the `first` columns and, while time lasts, in those that hide."""
    encoder, learner = Encoder.of(hiding, rng), partial(forest_and_logistic, rng=rng)
    wanted = hiding.columns_with_values(first)
    columns = [*wanted, *(c for c in rng.permutation(hiding.hiding_columns()) if c not in wanted)]
    per_cell, scores = _SECONDS_PER_FEATURE_AND_CELL * encoder.feature_count, {}
    with threadpool_limits(1):  # threads only slow such small products down
        for done, column in enumerate(map(int, columns)):
            if done >= len(wanted) + _FEWEST_COLUMNS and not time.left:
                break
            seconds = time.left / (len(columns) - done) - _SECONDS_PER_COLUMN
            most = int(np.clip(seconds / per_cell, _FEWEST_CELLS, _MOST_CELLS))
            with time.spending(_SECONDS_PER_COLUMN + per_cell * min(most, len(hiding.original))):
                scores[column] = score_column(encoder, column, learner, public, most, rng)
    return scores


def score_column(
    encoder: Encoder,
    column: int,
    learner: Learner,
    public: PublicReaders,
    most: int,
    rng: np.random.Generator,
    *,
    blank: bool = True,
) -> dict[str, Credits]:
    """By the names in `Guesses`: scores on `most` hidden cells, and on the column left `blank`."""
    hiding, counts = encoder.hiding, encoder.counts[column]
    most = min(most, max(_MOST_MEMBERS // len(counts), _FEWEST_CELLS))
    hidden_rows = sample_rows(hiding.hidden[column], most, rng)
    scores: dict[str, Credits] = {}
    learnt = []
    if blank:
        any_rows = sample_rows(hiding.original.columns[column].single, most // 2, rng)
        rows = np.union1d(hidden_rows, any_rows)
        cells = encoder.dataset(column, rows, counts.sum(), blank=True)
        is_any = np.isin(rows, any_rows)
        predicted = cells.cross_validate(learner, is_any)
        scores["blank_commonest"] = cells.score_values(counts).take(is_any)
        scores["blank_learner"] = cells.score_classes(predicted).take(is_any)
        scores["blank_best"] = best_of(*scores.values())
        learnt.append(predicted[np.isin(rows, hidden_rows)])
    if len(hidden_rows):
        cells = encoder.dataset(column, hidden_rows, hiding.hidden_cells(column))
        # The sets teach how decoys were chosen. Where they are few, the other rows teach more.
        learnt.append(cells.cross_validate(learner))
        scores |= _score_hidden(
            public.scores(hiding.widened.columns[column], cells),
            chance=cells.score_values(np.ones_like(counts)),
            commonest=cells.score_values(counts),
            learner=best_of(*map(cells.score_classes, learnt)),
        )
    return scores


def _score_hidden(
    public: dict[str, Credits], chance: Credits, commonest: Credits, learner: Credits
) -> dict[str, Credits]:
    # On few rows a reader can do worse than chance, which must not pass for safety.
    scores = public | {"chance": chance}
    scores["public"] = best_of(*(s for name, s in scores.items() if name != "with_counts"))
    if "with_counts" in scores:  # the counts also tell which value is the commonest
        scores["public_with_counts"] = best_of(commonest, *scores.values())
    scores |= {"commonest": commonest, "learner": learner}
    return scores | {"best": best_of(*scores.values())}


def summarise(scores: Sequence[dict[str, Credits]], cells: Sequence[int]) -> Guesses:
    """The rates over columns with these scores and so many hidden cells."""
    rates = {}
    for reader in set[str]().union(*scores):
        tried = [(s[reader], count) for s, count in zip(scores, cells, strict=True) if reader in s]
        rates[reader] = pooled_rate(*zip(*tried, strict=True))
    return Guesses(**rates, cells_asked=sum(len(s["best"].credit) for s in scores))


def logistic(cells: Dataset, train: Flags, test: Flags) -> Matrix:
    """A model of which member of a set is the true one."""
    classes, allowed = cells.allowed.shape[1], cells.allowed[train]
    model = fit_logistic(cells.features[train], cells.labels[train], classes, allowed=allowed)
    return model.probabilities(cells.features[test], cells.allowed[test])


def forest_and_logistic(
    cells: Dataset, train: Flags, test: Flags, rng: np.random.Generator
) -> Floats:
    """An equal vote. The forest finds interactions; the logistic model adds up faint signs."""
    present, whole = cells.features > 0, cells.features == 1
    flags = np.hstack([present, whole[:, (present != whole).any(axis=0)]])
    classes = cells.allowed.shape[1]
    votes = forest_votes(flags[train], cells.labels[train], flags[test], classes, _TREES, rng)
    votes = (votes + _NO_VOTE) * cells.allowed[test]
    return np.asarray(votes / votes.sum(axis=1, keepdims=True) + logistic(cells, train, test))
