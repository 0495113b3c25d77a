"""What analysts keep: the rules, and what a sample of the release tells them beyond those."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from dilute.audits.hiding import sample_rows
from dilute.problem.objectives.logistic import Matrix, fit_logistic
from dilute.releases.verdict import Verdict
from mining.compiled import Flags, Ints
from mining.table import Column, Table

_TRAINING_SHARE = 0.7
_MOST_PRODUCTS = 8_000_000  # rows times features times decisions, for one classifier
_FEWEST_ROWS = 1_000
_MOST_FEATURES = 1_000  # about; rarer values give none


@dataclass(frozen=True)
class Utility:
    """`crosstab_error` is the total variation distance between a sample's and the original's
    table of a column against the decision, averaged over columns. `auc` is that of a logistic
    model of the decision, trained on 70% of the sample's rows and tested on the original's other
    rows; `original_auc` is with the original in place of the sample. They are None where there
    was no time to draw a sample, or where the rows are too few.
    """

    rules: int
    rules_kept: int
    unexpected_rules: int
    crosstab_error: float | None = None
    auc: float | None = None
    original_auc: float | None = None


def measure_utility(
    original: Table, sample: Table | None, decision: str, verdict: Verdict, rng: np.random.Generator
) -> Utility:
    """`sample` is a derived table of the release, with its rows in the original's order."""
    rules = len(verdict.rules), len(verdict.rules) - len(verdict.lost), len(verdict.unexpected)
    if sample is None:
        return Utility(*rules)
    names = [name for name in original.names if name != decision]
    errors = [_crosstab_error(original, sample, name, decision) for name in names]
    with threadpool_limits(1):
        aucs = _aucs(original, sample, names, decision, rng)
    return Utility(*rules, float(np.mean(errors)), *aucs)


def _crosstab_error(original: Table, sample: Table, name: str, decision: str) -> float:
    """Over the rows where the original has one value in both columns."""
    rows = original[name].single & original[decision].single
    decisions, values = len(original[decision].domain), len(original[name].domain)
    true, drawn = (
        np.bincount(
            t[name].codes[rows] * decisions + t[decision].codes[rows], None, values * decisions
        )
        for t in (original, sample)
    )
    return float(np.abs(true - drawn).sum() / (2 * max(true.sum(), 1)))


def _aucs(
    original: Table, sample: Table, names: list[str], decision: str, rng: np.random.Generator
) -> tuple[float | None, float | None]:
    classes, per_column = len(original[decision].domain), max(_MOST_FEATURES // len(names), 2)
    features = sum(min(len(original[name].domain), per_column) for name in names)
    most = max(_MOST_PRODUCTS // max(features * classes, 1), _FEWEST_ROWS)
    rows = rng.permutation(sample_rows(original[decision].single, most, rng))
    train, test = np.split(rows, [round(_TRAINING_SHARE * len(rows))])
    truth = original[decision].codes[test]
    if len(present := np.unique(truth)) < 2:
        return None, None
    values = {name: _commonest(original[name].take(rows), per_column) for name in names}

    def one_hot(table: Table, chosen: Ints) -> Matrix:
        flags = [table[name].codes[chosen, None] == values[name] for name in names]
        return np.hstack(flags, dtype=np.float32)

    def auc(table: Table) -> float:
        model = fit_logistic(one_hot(table, train), table[decision].codes[train], classes)
        predicted = model.probabilities(one_hot(original, test))
        return float(np.mean([_auc(predicted[:, label], truth == label) for label in present]))

    return auc(sample), auc(original)


def _commonest(column: Column, most: int) -> Ints:
    counts = np.bincount(column.codes[column.single], minlength=len(column.domain))
    return np.argsort(-counts, kind="stable")[:most]


def _auc(scores: NDArray[np.floating], positive: Flags) -> float:
    """The chance that a positive row outscores a negative one, with ties counted as half."""
    negatives, positives = np.sort(scores[~positive]), scores[positive]
    below, not_above = (np.searchsorted(negatives, positives, side) for side in ("left", "right"))
    return float((below + not_above).mean() / (2 * len(negatives)))
