"""Pairs of columns of which one gives the other away, for all of its values or for some."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from dilute.audits.hiding import Hiding
from dilute.audits.quiz import sample_rows
from mining.compiled import Floats, Ints
from mining.table import Column

_LEAST_RATE, _LEAST_COVERAGE = 0.9, 0.1
_ERRORS_LEFT = 0.25  # at most, of those that the same guess makes without the clue
_LUCK = 1e-4  # the chance of so many agreeing rows, above which a value proves nothing
_ROWS_BY_PAIRS, _MOST_ROWS = 20_000_000, 50_000


@dataclass(frozen=True)
class Link:
    """In a share `coverage` of rows, the value of `source` points to one value of `target`.

    That guess is right at `rate`, and at `baseline` in rows at large. `exposed_cells` are hidden in
    the target while such a value is shown plainly beside them.
    """

    source: str
    target: str
    coverage: float
    rate: float
    baseline: float
    exposed_cells: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class _Clues(NamedTuple):
    """Telling values of a column: their rows, right guesses, and the guess's share of all rows."""

    values: Ints
    rows: Ints
    hits: Ints
    prior: Floats


def find_links(hiding: Hiding, rng: np.random.Generator) -> tuple[Link, ...]:
    """The links among the columns of the original, those that expose the most first."""
    links = _links(hiding, rng)
    return tuple(sorted(links, key=lambda link: (-link.exposed_cells, -link.coverage)))


def _links(hiding: Hiding, rng: np.random.Generator) -> Iterator[Link]:
    columns = range(len(hiding.hidden))
    most = min(_ROWS_BY_PAIRS // len(columns) ** 2, _MOST_ROWS)
    sample = hiding.original.take(sample_rows(np.ones(len(hiding.original), np.bool_), most, rng))
    for s, t in permutations(columns, 2):
        source, target = sample.columns[s], sample.columns[t]
        clues = _telling_values(source, target)
        rows = int(clues.rows.sum())
        if rows >= _LEAST_COVERAGE * len(sample):
            beside = hiding.widened.columns[s].codes[hiding.hidden[t]]
            yield Link(
                source.name,
                target.name,
                coverage=rows / len(sample),
                rate=int(clues.hits.sum()) / rows,
                baseline=float(np.average(clues.prior, weights=clues.rows)),
                exposed_cells=int(np.isin(beside, clues.values).sum()),
            )


def _telling_values(source: Column, target: Column) -> _Clues:
    both, size = source.single & target.single, len(target.domain)
    clues, answers = source.codes[both].astype(np.int64), target.codes[both]
    pairs, hits = np.unique(clues * size + answers, return_counts=True)
    values, guesses = np.divmod(pairs, size)
    rows, prior = np.bincount(clues)[values], np.bincount(answers)[guesses] / len(answers)
    telling = hits >= np.maximum(_LEAST_RATE, 1 - _ERRORS_LEFT * (1 - prior)) * rows
    # The first row only sets the guess, so a column of unique values tells nothing.
    telling &= prior ** (hits - 1) < _LUCK
    return _Clues(values[telling], rows[telling], hits[telling], prior[telling])
