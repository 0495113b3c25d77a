"""Cells to guess: what a reader sees, the true answers, and who may learn from which rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dilute.audits.hiding import Hiding, members_among
from dilute.audits.rates import Marks
from mining.compiled import Flags, Floats, Ints
from mining.table import UNKNOWN, Column, Table

Clues = NDArray[np.float32]

_MOST_ANSWERS = 48  # rarer values share one answer
_MOST_CLUES = 600  # about; rarer values give no clue of their own
_COMMON_ROW = 20  # a row published more often is a pattern to learn, not a person to remember


@dataclass(frozen=True, eq=False)
class Quiz:
    """Cells of one column. Each offers some `choices`, and its `answer` is one of them.

    A right answer earns `worth`, which is below 1 only for rare values that share an answer.
    `commonest` is the credit for picking the member that is commonest in the original, and
    `chance` for picking at random. Copies of a released row form a group.
    """

    clues: Clues
    choices: Flags
    answer: Ints
    worth: Floats
    commonest: Marks
    chance: Marks
    groups: Ints

    def cross_validate(self, learner: Learner, teachers: Flags | None = None) -> Floats:
        """Beliefs about each half of the groups, learnt from the `teachers` in the other half."""
        half = np.unique(self.groups, return_inverse=True)[1] % 2 == 1
        beliefs = np.ones(self.choices.shape)
        for asked in (half, ~half):
            taught = ~asked if teachers is None else ~asked & teachers
            if taught.any() and asked.any():
                beliefs[asked] = learner(self, taught, asked)
        return beliefs

    def mark(self, beliefs: Floats) -> Marks:
        """The credit for picking the likeliest choice of each cell."""
        return Marks(_credit(beliefs, self.choices, self.answer) * self.worth, self.groups)


# Given a quiz, the cells whose answers it may see and those it is asked: a belief in each choice.
Learner = Callable[[Quiz, Flags, Flags], Floats]


@dataclass(frozen=True, eq=False)
class Examiner:
    """Sets quizzes on one release. `counts` are the frequencies of each column's true values."""

    hiding: Hiding
    counts: tuple[Ints, ...]
    salt: Ints

    @classmethod
    def of(cls, hiding: Hiding, rng: np.random.Generator) -> Examiner:
        columns = hiding.original.columns
        counts = tuple(np.bincount(c.codes[c.single], minlength=len(c.domain)) for c in columns)
        return cls(hiding, counts, rng.integers(1 << 62, size=len(columns) + 1) * 2 + 1)

    @property
    def clue_count(self) -> int:
        return sum(min(len(counts), self._clues_per_column) + 1 for counts in self.counts)

    @property
    def _clues_per_column(self) -> int:
        return min(max(_MOST_CLUES // len(self.counts), 2), _MOST_ANSWERS)

    def quiz(self, column: int, rows: Ints, among: int, *, blank: bool = False) -> Quiz:
        """A quiz on `rows`, a sample of `among` rows. With `blank`, the column shows nothing."""
        shown, counts = self.hiding.widened.take(rows), self.counts[column]
        if blank:
            own = shown.columns[column]
            shown = shown.replacing(
                [Column.plain(own.name, own.domain, np.full(len(rows), UNKNOWN))]
            )
        order = np.argsort(-counts, kind="stable")
        members = members_among(shown.columns[column], order)
        truth = np.argsort(order)[self.hiding.original.columns[column].codes[rows]]
        frequency = np.broadcast_to(counts[order].astype(np.float32), members.shape)
        last = min(len(counts), _MOST_ANSWERS) - 1
        rare = truth >= last
        worth = np.ones(len(rows))
        worth[rare] = _credit(frequency[rare, last:], members[rare, last:], truth[rare] - last)
        groups = self._groups(shown, rows, among)
        return Quiz(
            clues=self._clues(shown, column),
            choices=np.column_stack([members[:, :last], members[:, last:].any(axis=1)]),
            answer=np.minimum(truth, last),
            worth=worth,
            commonest=Marks(_credit(frequency, members, truth), groups),
            chance=Marks(1 / members.sum(axis=1), groups),
            groups=groups,
        )

    def _clues(self, shown: Table, asked: int) -> Clues:
        """Whether each cell is plain, and its members. In other columns these share out 1."""
        parts = []
        for index, (column, counts) in enumerate(zip(shown.columns, self.counts, strict=True)):
            most = _MOST_ANSWERS if index == asked else self._clues_per_column
            members = members_among(column, np.argsort(-counts, kind="stable")[:most])
            sizes = 1 if index == asked else np.maximum(members.sum(axis=1, keepdims=True), 1)
            parts += [members / sizes, ~column.single]
        clues = np.column_stack(parts).astype(np.float32)
        varying = clues.min(axis=0) < clues.max(axis=0)
        varying[0] = True  # learners need a column, even one that says nothing
        return np.ascontiguousarray(clues[:, varying])

    def _groups(self, shown: Table, rows: Ints, among: int) -> Ints:
        """A random label for each row, shared by copies of a released row that is not common."""
        labels = np.column_stack([column.codes for column in shown.columns]) @ self.salt[:-1]
        _, inverse, copies = np.unique(labels, return_inverse=True, return_counts=True)
        common = (copies[inverse] - 1) * among / len(rows) >= _COMMON_ROW
        return np.where(common, labels + (rows + 1) * self.salt[-1], labels)


def sample_rows(flags: Flags, most: int, rng: np.random.Generator) -> Ints:
    """The flagged rows, or `most` of them at random."""
    rows = np.flatnonzero(flags)
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def _credit(beliefs: NDArray[np.floating], choices: Flags, answer: Ints) -> Floats:
    """1 where the likeliest choice is the answer, shared out among ties."""
    allowed = np.where(choices, beliefs, -1)
    best = allowed == allowed.max(axis=1, keepdims=True)
    return np.asarray(best[np.arange(len(answer)), answer] / best.sum(axis=1))
