"""Pairs of columns of which one gives the other away, for all of its values or for some."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from dilute.audits.hiding import Hiding, sample_rows
from dilute.audits.timing import Allowance
from mining.compiled import Floats, Ints
from mining.table import Column, Table

_LEAST_RATE, _LEAST_COVERAGE = 0.9, 0.1
_ERRORS_LEFT = 0.25  # at most, of those that the same guess makes without the source
_LUCK = 1e-4  # the chance of so many agreeing rows, above which a value proves nothing
_FEWEST_ROWS, _MOST_ROWS = 500, 50_000
_TIME_SHARE = 0.1  # of what the audit has left
_SECONDS_PER_PAIR, _SECONDS_PER_PAIR_AND_ROW = 4e-5, 2e-8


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


class _TellingValues(NamedTuple):
    """Telling values of a column: their rows, right guesses, and the guess's share of all rows."""

    values: Ints
    rows: Ints
    hits: Ints
    prior: Floats


def find_links(hiding: Hiding, rng: np.random.Generator, time: Allowance) -> tuple[Link, ...]:
    """The links among the columns of the original, those that expose the most first."""
    pairs = len(hiding.hidden) ** 2
    most = (_TIME_SHARE * time.left / pairs - _SECONDS_PER_PAIR) / _SECONDS_PER_PAIR_AND_ROW
    everyone = np.ones(len(hiding.original), np.bool_)
    rows = sample_rows(everyone, int(np.clip(most, _FEWEST_ROWS, _MOST_ROWS)), rng)
    with time.spending(pairs * (_SECONDS_PER_PAIR + _SECONDS_PER_PAIR_AND_ROW * len(rows))):
        links = list(_links(hiding, hiding.original.take(rows)))
    return tuple(sorted(links, key=lambda link: (-link.exposed_cells, -link.coverage)))


def _links(hiding: Hiding, sample: Table) -> Iterator[Link]:
    for s, t in permutations(range(len(sample.columns)), 2):
        source, target = sample.columns[s], sample.columns[t]
        telling = _telling_values(source, target)
        rows = int(telling.rows.sum())
        if rows >= _LEAST_COVERAGE * len(sample):
            beside = hiding.widened.columns[s].codes[hiding.hidden[t]]
            yield Link(
                source.name,
                target.name,
                coverage=rows / len(sample),
                rate=int(telling.hits.sum()) / rows,
                baseline=float(np.average(telling.prior, weights=telling.rows)),
                exposed_cells=int(np.isin(beside, telling.values).sum()),
            )


def _telling_values(source: Column, target: Column) -> _TellingValues:
    both, size = source.single & target.single, len(target.domain)
    sources, answers = source.codes[both].astype(np.int64), target.codes[both]
    pairs, hits = np.unique(sources * size + answers, return_counts=True)
    values, guesses = np.divmod(pairs, size)
    rows, prior = np.bincount(sources)[values], np.bincount(answers)[guesses] / len(answers)
    telling = hits >= np.maximum(_LEAST_RATE, 1 - _ERRORS_LEFT * (1 - prior)) * rows
    # The first row only sets the guess, so a column of unique values tells nothing.
    telling &= prior ** (hits - 1) < _LUCK
    return _TellingValues(values[telling], rows[telling], hits[telling], prior[telling])
