"""Readers who have only the release and its manifest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dilute.audits.datasets import Dataset, code_counts
from dilute.audits.rates import Scores
from dilute.audits.timing import Allowance
from dilute.releases.manifest import Manifest
from dilute.witnesses import draw_witness
from mining.blocks import Blocks
from mining.compiled import Floats, Ints
from mining.table import Column, Table

_MOST_DRAWS = 5
_TIME_SHARE = 0.3  # of what the audit has left
_SECONDS_PER_DRAW, _SECONDS_PER_CELL = 0.01, 5e-7


@dataclass(frozen=True, eq=False)
class PublicReaders:
    """`ordered` has the number of ordered values of each such column. The witnesses are in the
    release's row order, and those `with_counts` are calibrated to its published counts.
    """

    ordered: Mapping[str, int]
    witnesses: Sequence[Table] = ()
    with_counts: Sequence[Table] = ()

    @classmethod
    def of(
        cls, release: Blocks, manifest: Manifest, rng: np.random.Generator, time: Allowance
    ) -> PublicReaders:
        """Draw as many witnesses as fit into a share of the time, which may be none."""
        promises, counts = manifest.promises(), manifest.counts
        cost = _SECONDS_PER_DRAW + _SECONDS_PER_CELL * release.rows * len(release.columns)
        cost *= 2 if counts else 1
        reserve = (1 - _TIME_SHARE) * time.left
        plain: list[Table] = []
        calibrated: list[Table] = []
        while len(plain) < _MOST_DRAWS and time.left - cost > (reserve if plain else 0):
            with time.spending(cost):
                plain.append(draw_witness(release, promises, rng).table)
                if counts:
                    calibrated.append(draw_witness(release, promises, rng, counts).table)
        return cls(manifest.recipe.ranked, plain, calibrated)

    @property
    def sample(self) -> Table | None:
        """A table such as `sample` gives an analyst."""
        return next(iter(self.with_counts or self.witnesses), None)

    def scores(self, released: Column, cells: Dataset) -> dict[str, Scores]:
        """Each reader's scores on some hidden cells of a column."""
        preferences = {"commonest_shown": _shown_counts(released)}
        if ordered := self.ordered.get(released.name):
            places = np.arange(len(released.domain), dtype=np.float64)
            preferences["low_end"] = -places
            preferences["high_end"] = np.where(places < ordered, places, -1)
        for reader, tables in ("witness", self.witnesses), ("with_counts", self.with_counts):
            if tables:
                preferences[reader] = _votes(tables, released, cells.rows)
        return {reader: cells.score_values(liked) for reader, liked in preferences.items()}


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
