"""Readers who have only the release and its manifest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dilute.audits.datasets import Dataset, code_counts
from dilute.audits.hiding import Hiding
from dilute.audits.rates import Credits
from dilute.audits.timing import Allowance
from dilute.releases.manifest import Manifest
from dilute.witnesses import draw_witness, member_weights
from mining.blocks import Blocks
from mining.compiled import Floats, Ints
from mining.table import Column, Table

_MOST_DRAWS = 5
_TIME_SHARE = 0.25  # of what the audit has left, for draws after the first
_SECONDS_PER_DRAW, _SECONDS_PER_CELL = 0.01, 6e-7  # as on long tables whose rules are tight
_SECONDS_PER_CALIBRATED_CELL, _MOST_CALIBRATED_ROWS = 3e-6, 100_000
_MOST_WEIGHTS = 50_000_000  # rows times values, for memory's sake


@dataclass(frozen=True)
class RangeEnds:
    """Of an ordered column's hidden `cells` with `size` members, the shares true at each end."""

    column: str
    size: int
    cells: int
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class PublicReaders:
    """What they go by. All tables are in the release's row order.

    `ordered` has the number of ordered values of each such column. `sample` is a table such as an
    analyst draws, and `likeliest` has each cell's likeliest member, given the published counts.
    """

    ordered: Mapping[str, int]
    witnesses: Sequence[Table] = ()
    sample: Table | None = None
    likeliest: Table | None = None

    @classmethod
    def of(
        cls, release: Blocks, manifest: Manifest, rng: np.random.Generator, time: Allowance
    ) -> PublicReaders:
        """Draw as many witnesses as fit into a share of the time, which may be none."""
        promises, counts, columns = manifest.promises(), manifest.counts, len(release.columns)
        cost = _SECONDS_PER_DRAW + _SECONDS_PER_CELL * release.rows * columns
        reserve = (1 - _TIME_SHARE) * time.left
        witnesses: list[Table] = []
        while len(witnesses) < _MOST_DRAWS and time.left - cost > (reserve if witnesses else cost):
            with time.spending(cost):
                witnesses.append(draw_witness(release, promises, rng).table)
        if counts is None:
            return cls(manifest.recipe.ranked, witnesses, witnesses[0] if witnesses else None)
        cost += _SECONDS_PER_CALIBRATED_CELL * min(release.rows, _MOST_CALIBRATED_ROWS) * columns
        if time.left < 2 * cost:
            return cls(manifest.recipe.ranked, witnesses)
        with time.spending(2 * cost):
            sample = likeliest = draw_witness(release, promises, rng, counts).table
            if release.rows * len(release.sup) <= _MOST_WEIGHTS:
                likeliest = _likeliest(release, member_weights(release, promises, counts))
        return cls(manifest.recipe.ranked, witnesses, sample, likeliest)

    def scores(self, released: Column, cells: Dataset) -> dict[str, Credits]:
        """Each reader's scores on some hidden cells of a column."""
        values = np.arange(len(released.domain), dtype=np.float64)
        preferences = {"commonest_shown": _shown_counts(released)}
        if ordered := self.ordered.get(released.name):
            preferences["low_end"] = -values
            preferences["high_end"] = np.where(values < ordered, values, -1)
        if self.witnesses:
            preferences["witness"] = _votes(self.witnesses, released, cells.rows)
        if self.likeliest:
            picked = self.likeliest[released.name].codes[cells.rows]
            preferences["with_counts"] = 1.0 * (picked[:, None] == values)
        return {reader: cells.score_values(liked) for reader, liked in preferences.items()}


def find_range_ends(hiding: Hiding, ordered: Mapping[str, int]) -> Iterator[RangeEnds]:
    """Size by size, since a habit in sets of three is lost among the many sets of two."""
    for old, new, hidden in zip(
        hiding.original.columns, hiding.widened.columns, hiding.hidden, strict=True
    ):
        if not (count := ordered.get(old.name)):
            continue
        ranked, sets = new.sets[:, :count], new.codes[hidden] - len(new.domain)
        is_range = ~new.sets[:, count:].any(axis=1)
        sizes = np.where(is_range, ranked.sum(axis=1), 0)[sets]
        ends = ranked.argmax(axis=1), count - 1 - ranked[:, ::-1].argmax(axis=1)
        cells = np.bincount(sizes)
        low, high = (np.bincount(sizes, end[sets] == old.codes[hidden]) for end in ends)
        for size in np.unique(sizes[sizes > 0]).tolist():
            shares = float(low[size] / cells[size]), float(high[size] / cells[size])
            yield RangeEnds(old.name, size, int(cells[size]), *shares)


def _likeliest(release: Blocks, weights: Floats) -> Table:
    return Table(
        tuple(
            Column.plain(column.name, column.domain, weights[:, release.span(index)].argmax(axis=1))
            for index, column in enumerate(release.columns)
        )
    )


def _shown_counts(released: Column) -> Floats:
    """How common each value looks, when a set is shared out evenly among its members."""
    values, sets = np.split(code_counts(released), [len(released.domain)])
    return np.asarray(values + (sets / released.sets.sum(axis=1)) @ released.sets)


def _votes(witnesses: Sequence[Table], released: Column, rows: Ints) -> Floats:
    """`[row, value]`: how often the witnesses have it, there and in cells with the same set."""
    drawn = np.array([table[released.name].codes[rows] for table in witnesses])
    own = (drawn[..., None] == np.arange(len(released.domain))).mean(axis=0)
    sets = np.unique(released.codes[rows], return_inverse=True)[1]
    alike = np.zeros((sets.max() + 1, len(released.domain)))
    np.add.at(alike, sets, own)
    # A few draws of one cell are mostly chance, so they count only where they all agree.
    agreed = own == 1 if len(witnesses) >= _MOST_DRAWS else 0
    return np.asarray(agreed + alike[sets] / np.bincount(sets)[sets, None])
