"""A steward's requirements, checked on a table without the engine."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dilute.engine.formulation import Brief
from dilute.preparation.prepared import Prepared
from mining.apriori import minimal_rules
from mining.blocks import Blocks
from mining.compiled import Flags
from mining.counts import count
from mining.table import Column, Table
from mining.thresholds import Thresholds, judge


def unmet_requirements(
    prepared: Prepared, release: Table, thresholds: Thresholds, brief: Brief
) -> Iterator[str]:
    """What is wrong with a release whose rows are in the prepared table's order."""
    original, decision = prepared.mined, prepared.decision
    release = release.select(original.names)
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
        if not judge(thresholds.cutoffs(len(release)), counts, True).all():
            yield "a certain rule is no longer certain"


def _has_allowed_shape(column: Column, members: Flags, brief: Brief) -> bool:
    if column.name in brief.hierarchies:
        values = {column.domain[index] for index in np.flatnonzero(members)}
        return any(values == g & set(column.domain) for g in brief.hierarchies[column.name])
    if column.name in brief.ordered:
        first, *_, last = np.flatnonzero(members)
        return bool(last < brief.ordered[column.name] and members[first:last].all())
    return True
