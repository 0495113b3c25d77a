"""From a steward's options, which name columns loosely, to the engine's brief."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from dilute.engine.formulation import Brief
from dilute.errors import InputError
from dilute.options.optimize import SearchOptions
from dilute.preparation.prepared import Prepared
from dilute.tables.reading import find_column

_Value = TypeVar("_Value")


def brief_of(prepared: Prepared, options: SearchOptions) -> Brief:
    """What the options ask of the engine, with rows in the prepared table's order."""
    table = prepared.mined
    keep = frozenset(_column(prepared, name, "--keep") for name in options.keep)
    shares = _by_column(prepared, options.hide, "--hide")
    for name, share in shares.items():
        if share and name in keep:
            raise InputError(f"--hide and --keep both name {name!r}; drop one of them")
        if share and name not in table.names:
            raise InputError(f"{name!r} has one value, so nothing can hide it; drop it from --hide")
    # A cell that was a set or `?` has no value to hide, so no requirement asks for it.
    column_need = {
        name: math.ceil(share * int(table[name].single.sum()))
        for name, share in shares.items()
        if share
    }
    if options.min_per_row > len(table.columns):
        raise InputError(
            f"--min-per-row is over the {len(table.columns)} columns that can be hidden"
        )
    row_need = np.minimum(options.min_per_row, sum(c.single for c in table.columns))
    for column, value in options.hide_rows:
        shown = sum(c.single for c in table.columns if c.name not in keep and len(c.domain) > 1)
        row_need = np.maximum(row_need, shown * prepared.rows_where(column, value))
    return Brief(
        objective=options.objective,
        budget=options.budget if isinstance(options.budget, int) else 0,
        weights=_by_column(prepared, options.weight, "--weight"),
        keep=keep,
        min_set=options.min_set,
        ordered={n: size for n, size in prepared.ordered.items() if n not in prepared.hierarchies},
        hierarchies=prepared.hierarchies,
        column_need=column_need,
        row_need=row_need.astype(np.int64),
        keep_certain=options.keep_certain,
    )


def _column(prepared: Prepared, wanted: str, option: str) -> str:
    name = find_column(prepared.raw.names, wanted, option)
    if name not in prepared.table.names:
        raise InputError(f"{option} names {name!r}, which is left out of the release; drop it")
    return name


def _by_column(
    prepared: Prepared, pairs: Iterable[tuple[str, _Value]], option: str
) -> dict[str, _Value]:
    return {_column(prepared, name, option): value for name, value in pairs}
