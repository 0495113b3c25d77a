"""Narrowing one release by what other releases of the same rows show."""

from collections.abc import Sequence

import numpy as np

from dilute.audits.hiding import Hiding, members_among
from mining.compiled import Flags
from mining.table import Column, Table


def intersect(first: Hiding, others: Sequence[Hiding]) -> Table:
    """The first release, without the members that another rules out for the same original row."""
    columns = []
    for original, column in zip(first.original.columns, first.widened.columns, strict=True):
        for other in others:
            if column.name in other.original.names:
                fits = _compatible(original, other.original[column.name])
                column = _narrow(column, other.widened[column.name], fits)
        columns.append(column)
    return Table(tuple(columns))


def hidden_in_all(first: Hiding, others: Sequence[Hiding]) -> Flags:
    """The first release's hidden cells that no other shows plainly."""
    hidden = first.hidden.copy()
    for other in others:
        for index, name in enumerate(first.original.names):
            if name in other.original.names:
                hidden[index] &= ~other.widened[name].single
    return hidden


def _compatible(ours: Column, theirs: Column) -> Flags:
    """`[their value, our value]`: can one row have both? The two may be binned differently."""
    fits = np.array(theirs.domain, object)[:, None] == np.array(ours.domain, object)
    both = ours.single & theirs.single
    fits[theirs.codes[both], ours.codes[both]] = True
    return np.asarray(fits)


def _narrow(ours: Column, theirs: Column, fits: Flags) -> Column:
    """Each distinct pair of cells is worked out once."""
    rows = np.flatnonzero(ours.wide)
    pairs = (ours.codes[rows].astype(np.int64) << 32) + theirs.codes[rows]
    _, examples, pair_of_row = np.unique(pairs, return_index=True, return_inverse=True)
    members, shown = (
        members_among(column.take(rows[examples]), np.arange(len(column.domain)))
        for column in (ours, theirs)
    )
    left = members & (shown.astype(np.float32) @ fits.astype(np.float32) > 0)
    # Where the original itself has sets, no plain row may say which bins overlap.
    left = np.where(left.any(axis=1, keepdims=True), left, members)
    wide = left.sum(axis=1) > 1
    sets, set_of_pair = np.unique(left[wide], axis=0, return_inverse=True)
    code_of_pair = left.argmax(axis=1)
    code_of_pair[wide] = len(ours.domain) + set_of_pair.ravel()
    codes = ours.codes.copy()
    codes[rows] = code_of_pair[pair_of_row]
    return Column(ours.name, ours.domain, codes, sets)
