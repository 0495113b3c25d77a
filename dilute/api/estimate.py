"""`dilute.estimate`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from dilute.errors import InputError, named
from dilute.preparation.limits import refusing_too_many
from dilute.releases.opening import ReleaseSource, open_release
from dilute.releases.release import Release
from dilute.tables.cells import format_cell
from dilute.tables.reading import find_column
from dilute.witnesses.estimates import bound_cells, estimate_cells
from mining.blocks import Blocks

MOST_CELLS = 20_000
MOST_ESTIMATED_COLUMNS = 3  # the intervals' coverage is measured up to here


@dataclass(frozen=True)
class CrossTabCell:
    """Figures are in rows. In `where`, None stands for `?`."""

    where: dict[str, str | None]
    estimate: float | None
    interval: tuple[int, int] | None
    bounds: tuple[int, int]

    def labels(self) -> list[str]:
        """Its values as a release writes them."""
        return ["?" if value is None else format_cell((value,)) for value in self.where.values()]


@dataclass(frozen=True, repr=False)
class CrossTab:
    """`note` says what the estimates rest on, or why there are none."""

    columns: tuple[str, ...]
    cells: tuple[CrossTabCell, ...]
    note: str

    def __repr__(self) -> str:
        return f"{self.to_frame().dropna(axis='columns')}\n{self.note}"

    def to_json(self) -> dict[str, Any]:
        cells = [asdict(cell) for cell in self.cells]
        return {"columns": list(self.columns), "cells": cells, "note": self.note}

    def to_frame(self) -> pd.DataFrame:
        """Indexed by the values: `estimate`, its interval `low` to `high`, `least` and `most`."""
        figures = [(c.estimate, *(c.interval or (None, None)), *c.bounds) for c in self.cells]
        labels = pd.DataFrame([cell.labels() for cell in self.cells], columns=list(self.columns))
        index = labels.set_index(list(self.columns)).index
        frame = pd.DataFrame(figures, index, ["estimate", "low", "high", "least", "most"])
        return frame.astype(dict.fromkeys(["estimate", "low", "high"], float))


def estimate(release: ReleaseSource, *columns: str | Sequence[str]) -> CrossTab:
    """How many of the original's rows have each combination of values in the given columns.

    `release` is a path, the result of `optimize` or its `release`. The bounds are certain. If the
    release has counts, each cell also has an estimate and a 95% interval.

    >>> import dilute, pandas as pd
    >>> table = pd.DataFrame({"job": list("aabbcc") * 5, "ill": list("yynnyn") * 5})
    >>> result = dilute.optimize(table, decision="ill", publish_counts=True, work_limit=0.1)
    >>> cell = dilute.estimate(result, "job", "ill").cells[1]
    >>> cell.where, cell.bounds[0] <= 10 <= cell.bounds[1]
    ({'job': 'a', 'ill': 'y'}, True)
    """
    opened = open_release(release)
    asked = [name for given in columns for name in ([given] if isinstance(given, str) else given)]
    names = _find_columns(opened, asked)
    least, most = bound_cells(Blocks.of(opened.table.select(names), names[-1]), range(len(names)))
    counts, obstacle, figures = opened.manifest.counts, _obstacle(opened, names), None
    if counts is not None and obstacle is None:
        mined = [column.name for column in opened.blocks.columns]
        promises, numbers = opened.manifest.promises(), [mined.index(name) for name in names]
        with refusing_too_many():
            figures = estimate_cells(opened.blocks, promises, counts, numbers)
    chosen, cells = opened.table.select(names).columns, []
    values = [(*column.domain, None) for column in chosen]
    for at in np.ndindex(*(len(column.domain) + (not column.known.all()) for column in chosen)):
        cells.append(
            CrossTabCell(
                {name: value[i] for name, value, i in zip(names, values, at, strict=True)},
                None if figures is None else round(float(figures.estimate[at]), 1),
                None if figures is None else (int(figures.low[at]), int(figures.high[at])),
                (int(least[at]), int(most[at])),
            )
        )
    note = f"Bounds alone: {obstacle}." if obstacle else _basis(opened, names)
    return CrossTab(tuple(names), tuple(cells), note)


def _find_columns(release: Release, asked: list[str]) -> list[str]:
    names = [find_column(release.table.names, name, "estimate") for name in asked]
    if not names or len(set(names)) < len(names):
        raise InputError("name one or more columns to count by, each once")
    cells = math.prod(len(release.table[name].domain) + 1 for name in names)
    if cells > MOST_CELLS:
        raise InputError(
            f"with `?`, that cross-tab has {cells:,} cells and the limit is {MOST_CELLS:,}; "
            "name fewer columns"
        )
    return names


def _obstacle(release: Release, names: list[str]) -> str | None:
    """Why no honest estimate can be given."""
    if release.manifest.counts is None:
        return (
            "the release has no counts, and the truth can lie anywhere within the bounds. "
            f"Its publisher can add them with {named('publish_counts', True)}"
        )
    if release.manifest.had_sets:
        return "the original held sets, which the counts leave out"
    if len(names) > MOST_ESTIMATED_COLUMNS:
        return f"two-way counts say too little about more than {MOST_ESTIMATED_COLUMNS} columns"
    if not set(names) <= set(release.mined.names):
        return "the counts leave out a column that takes no part in rules"
    return None


def _basis(release: Release, names: list[str]) -> str:
    tables = release.manifest.counts.tables if release.manifest.counts else ()
    if any(set(names) <= {table.first, table.second} for table in tables):
        return "Estimates are from a published table, which has a little noise."
    return (
        "No published table has these columns together, so estimates are from a model of the "
        "published ones. Intervals allow for a moderate link that it misses, and not a strong one."
    )
