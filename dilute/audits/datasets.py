"""Cells to guess, as a learner takes them: features from the released row, and true labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dilute.audits.hiding import Hiding, members_among
from dilute.audits.rates import Credits
from dilute.problem.objectives.logistic import Matrix
from mining.compiled import Flags, Floats, Ints
from mining.table import UNKNOWN, Column, Table

_MOST_CLASSES = 48  # rarer values share one class
_MOST_FEATURES = 600  # about; rarer values give no feature of their own
_COMMON_ROW = 20  # a row published more often is a pattern to learn, not a person to remember


@dataclass(frozen=True, eq=False)
class Dataset:
    """Some cells of one column, and the `rows` that they are in.

    `members` and `truth` are over the column's domain. `allowed` and `labels` are the same over
    the learners' classes, and a right label earns `label_credit`, which is below 1 only for rare
    values that share a class. Copies of a released row form one of the `clusters`.
    """

    rows: Ints
    members: Flags
    truth: Ints
    features: Matrix
    allowed: Flags
    labels: Ints
    label_credit: Floats
    clusters: Ints

    def cross_validate(self, learner: Learner, trainable: Flags | None = None) -> Floats:
        """Each half of the clusters, predicted from the `trainable` cells of the other half."""
        half = np.unique(self.clusters, return_inverse=True)[1] % 2 == 1
        predicted = np.ones(self.allowed.shape)
        for test in (half, ~half):
            train = ~test if trainable is None else ~test & trainable
            if train.any() and test.any():
                predicted[test] = learner(self, train, test)
        return predicted

    def score_classes(self, predicted: Floats) -> Credits:
        """For picking the likeliest of the classes that each cell allows."""
        credit = _credit(predicted, self.allowed, self.labels) * self.label_credit
        return Credits(credit, self.clusters, self.rows)

    def score_values(self, preference: NDArray[np.number]) -> Credits:
        """For picking the member with the highest preference, by value or by cell and value."""
        return Credits(_credit(preference, self.members, self.truth), self.clusters, self.rows)


# Given the cells whose labels it may see and those that it is asked: `[asked cell, class]` weights.
Learner = Callable[[Dataset, Flags, Flags], NDArray[np.floating]]


@dataclass(frozen=True, eq=False)
class Encoder:
    """Makes datasets from one release. `counts` are how often each column's true values occur."""

    hiding: Hiding
    counts: tuple[Ints, ...]
    salt: Ints

    @classmethod
    def of(cls, hiding: Hiding, rng: np.random.Generator) -> Encoder:
        columns = hiding.original.columns
        counts = tuple(code_counts(column)[: len(column.domain)] for column in columns)
        return cls(hiding, counts, rng.integers(1 << 62, size=len(columns) + 1) * 2 + 1)

    @property
    def feature_count(self) -> int:
        return sum(min(len(counts), self._features_per_column) + 1 for counts in self.counts)

    @property
    def _features_per_column(self) -> int:
        return min(max(_MOST_FEATURES // len(self.counts), 2), _MOST_CLASSES)

    def dataset(self, column: int, rows: Ints, among: int, *, blank: bool = False) -> Dataset:
        """The cells in `rows`, a sample of `among` rows. With `blank`, the column shows nothing."""
        shown, counts = self.hiding.widened.take(rows), self.counts[column]
        if blank:
            own = shown.columns[column]
            unknown = np.full(len(rows), UNKNOWN)
            shown = shown.replacing([Column.plain(own.name, own.domain, unknown)])
        members = members_among(shown.columns[column], np.arange(len(counts)))
        truth = self.hiding.original.columns[column].codes[rows].astype(np.int64)
        order = np.argsort(-counts, kind="stable")
        last = min(len(counts), _MOST_CLASSES) - 1
        ranks, ranked = np.argsort(order)[truth], members[:, order]
        rare = ranks >= last
        label_credit = np.ones(len(rows))
        label_credit[rare] = _credit(counts[order[last:]], ranked[rare, last:], ranks[rare] - last)
        return Dataset(
            rows,
            members,
            truth,
            features=self._features(shown, column),
            allowed=np.column_stack([ranked[:, :last], ranked[:, last:].any(axis=1)]),
            labels=np.minimum(ranks, last),
            label_credit=label_credit,
            clusters=self._clusters(shown, rows, among),
        )

    def _features(self, shown: Table, target: int) -> Matrix:
        """Whether each cell is plain, and its members. Outside the target these share out 1."""
        parts = [table[c.codes] for table, c in zip(self._by_code, shown.columns, strict=True)]
        parts[target] = self._encode(target, _MOST_CLASSES)[shown.columns[target].codes]
        features = np.hstack(parts)
        varying = (features != features[0]).any(axis=0)
        varying[0] = True  # learners need a feature, even one that says nothing
        return features.compress(varying, axis=1)

    @cached_property
    def _by_code(self) -> list[Matrix]:
        tables = [self._encode(c, self._features_per_column) for c in range(len(self.counts))]
        for table in tables:
            table[:, :-1] /= np.maximum(table[:, :-1].sum(axis=1, keepdims=True), 1)
        return tables

    def _encode(self, column: int, most: int) -> Matrix:
        """For each code, `?` last: which of the commonest values it has, and if it is not plain."""
        released = self.hiding.widened.columns[column]
        codes = np.append(np.arange(len(released.domain) + len(released.sets)), UNKNOWN)
        cells = replace(released, codes=codes)
        members = members_among(cells, np.argsort(-self.counts[column], kind="stable")[:most])
        return np.column_stack([members, ~cells.single]).astype(np.float32)

    def _clusters(self, shown: Table, rows: Ints, among: int) -> Ints:
        """A random number for each row, shared by copies of a released row that is not common."""
        hashes = np.column_stack([column.codes for column in shown.columns]) @ self.salt[:-1]
        _, inverse, copies = np.unique(hashes, return_inverse=True, return_counts=True)
        common = (copies[inverse] - 1) * among / len(rows) >= _COMMON_ROW
        return np.where(common, hashes + (rows + 1) * self.salt[-1], hashes)


def code_counts(column: Column) -> Ints:
    """How many rows have each value, and then each set."""
    return np.bincount(column.codes + 1, minlength=1 + len(column.domain) + len(column.sets))[1:]


def _credit(preference: NDArray[np.number], allowed: Flags, truth: Ints) -> Floats:
    """1 where the allowed choice that is preferred is the truth, shared out among ties."""
    offered = np.where(allowed, preference, -np.inf)
    best = offered == offered.max(axis=1, keepdims=True)
    return np.asarray(best[np.arange(len(truth)), truth] / best.sum(axis=1))
