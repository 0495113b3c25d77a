"""Pairs of columns of which one gives the other away."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import permutations
from typing import Any

import numpy as np

from dilute.audits.hiding import Hiding
from dilute.audits.quiz import sample_rows
from mining.compiled import Ints
from mining.table import Column

_ERRORS_REMOVED = 0.75  # of those made by always guessing the commonest value
_FEWEST_ERRORS = 10  # with fewer to remove, a link may be luck
_ROWS_BY_PAIRS, _MOST_ROWS = 20_000_000, 50_000


@dataclass(frozen=True)
class Link:
    """Knowing `source`, a reader is right about `target` at `rate`, and otherwise at `baseline`.

    `exposed_cells` are hidden in the target while the source is shown plainly in the same row.
    """

    source: str
    target: str
    rate: float
    baseline: float
    exposed_cells: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def find_links(
    hiding: Hiding, columns: Sequence[int], rng: np.random.Generator
) -> tuple[Link, ...]:
    """The strong links among `columns` of the original, those that expose the most first."""
    most = min(_ROWS_BY_PAIRS // max(len(columns) ** 2, 1), _MOST_ROWS)
    sample = hiding.original.take(sample_rows(np.ones(len(hiding.original), np.bool_), most, rng))
    links = []
    for s, t in permutations(columns, 2):
        source, target = sample.columns[s], sample.columns[t]
        if rates := _strong_rates(source, target):
            exposed = np.count_nonzero(hiding.hidden[t] & hiding.widened.columns[s].single)
            links.append(Link(source.name, target.name, *rates, int(exposed)))
    return tuple(sorted(links, key=lambda link: (-link.exposed_cells, -link.rate)))


def _strong_rates(source: Column, target: Column) -> tuple[float, float] | None:
    both = source.single & target.single
    clues, answers = source.codes[both].astype(np.int64), target.codes[both].astype(np.int64)
    errors = len(answers) - int(np.bincount(answers, minlength=1).max())
    if errors < _FEWEST_ERRORS:
        return None
    errors_left = len(answers) - _right_from_other_rows(clues, answers, len(target.domain))
    if errors_left > (1 - _ERRORS_REMOVED) * errors:
        return None
    return 1 - errors_left / len(answers), 1 - errors / len(answers)


def _right_from_other_rows(clues: Ints, answers: Ints, size: int) -> int:
    """Rows whose answer is the commonest among the *other* rows with their clue.

    Leaving the row out keeps a column of nearly unique values from seeming to reveal everything.
    """
    pairs, counts = np.unique(clues * size + answers, return_counts=True)
    order = np.lexsort((-counts, pairs // size))
    clue, counts = np.append(pairs[order] // size, -1), np.append(counts[order], 0)
    first = np.flatnonzero(np.diff(clue, prepend=-1)[:-1])
    runner_up = np.where(clue[first + 1] == clue[first], counts[first + 1], 0)
    return int(counts[first][counts[first] - 1 > runner_up].sum())
