"""A steward's requirements: read from the options, and checked on a table without the engine."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from dilute.engine.formulation import Brief
from dilute.errors import CheckError, InputError
from dilute.options.optimize import SearchOptions
from dilute.preparation.prepared import Prepared
from dilute.tables.reading import find_column
from mining.apriori import minimal_rules
from mining.blocks import Blocks
from mining.compiled import Flags
from mining.counts import count
from mining.table import Column, Table
from mining.thresholds import Thresholds, judge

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


def check_requirements(
    prepared: Prepared, release: Table, thresholds: Thresholds, brief: Brief
) -> None:
    """Refuse a release, aligned with the prepared table, that breaks a requirement."""
    original = prepared.mined
    for fault in _faults(
        original, release.select(original.names), prepared.decision, thresholds, brief
    ):
        raise CheckError(f"the release failed its check, so nothing was written: {fault}")


def _faults(
    original: Table, release: Table, decision: str, thresholds: Thresholds, brief: Brief
) -> Iterator[str]:
    hidden_in_row = np.zeros(len(original), np.int64)
    for before, after in zip(original.columns, release.columns, strict=True):
        hidden, name = before.single & after.wide, before.name
        hidden_in_row += hidden
        if name in brief.keep and (before.sizes() != after.sizes()).any():
            yield f"{name!r} was widened"
        if hidden.sum() < brief.column_need.get(name, 0):
            yield f"too little of {name!r} is hidden"
        sets = after.sets[np.flatnonzero(np.bincount(after.codes[hidden])) - len(after.domain)]
        if (sets.sum(axis=1) < brief.min_set).any():
            yield f"a set in {name!r} is too small"
        if not all(_has_allowed_shape(after, members, brief) for members in sets):
            yield f"a set in {name!r} is not a range or a group"
    if brief.row_need is not None and (hidden_in_row < brief.row_need).any():
        yield "too little of a row is hidden"
    if brief.keep_certain:
        certain = minimal_rules(Blocks.of(original, decision), thresholds, certain=True)
        counts = count(Blocks.of(release, decision), certain, worst=True)
        if not judge(thresholds.limits(len(release)), counts, True).all():
            yield "a certain rule is no longer certain"


def _has_allowed_shape(column: Column, members: Flags, brief: Brief) -> bool:
    if column.name in brief.hierarchies:
        values = {column.domain[index] for index in np.flatnonzero(members)}
        return any(values == g & set(column.domain) for g in brief.hierarchies[column.name])
    if column.name in brief.ordered:
        first, *_, last = np.flatnonzero(members)
        return bool(last < brief.ordered[column.name] and members[first:last].all())
    return True


def _column(prepared: Prepared, wanted: str, option: str) -> str:
    name = find_column(prepared.raw.names, wanted, option)
    if name not in prepared.table.names:
        raise InputError(f"{option} names {name!r}, which is left out of the release; drop it")
    return name


def _by_column(
    prepared: Prepared, pairs: Iterable[tuple[str, _Value]], option: str
) -> dict[str, _Value]:
    return {_column(prepared, name, option): value for name, value in pairs}
