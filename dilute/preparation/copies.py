"""Columns that copy the decision, and would give away every decision that a release hides."""

import math

import numpy as np

from dilute.preparation.profile import FEW, Profile
from dilute.tables.cells import BLANK, spelling_key
from mining.compiled import Flags, Ints
from mining.table import Column

_SLIPS = 0.02  # a copy may differ in this share of the rows outside the commonest decision
_CHANCE = 0.01  # that any column of a small table matches the decision by luck
_SAMPLE = 20_000


def sample_rows(decision: Column) -> Ints:
    """Enough rows to tell a copy by, always the same ones."""
    rows = np.flatnonzero(decision.single)
    return rows[:: len(rows) // _SAMPLE + 1]


def copies(column: Column, decision: Column, rivals: int) -> bool:
    """Is this the decision under other labels? `rivals` columns had a chance to seem so."""
    both = column.single & decision.single
    selections = [both]
    if BLANK in column.domain:  # a blank may be one of the labels, or a gap in the copy
        selections.append(both & (column.codes != column.domain.index(BLANK)))
    return any(_copies_in(rows, column, decision, rivals) for rows in selections)


def _copies_in(both: Flags, column: Column, decision: Column, rivals: int) -> bool:
    if both.sum() < max(len(column) / 2, 1):
        return False
    pairs, counts = np.unique(
        column.codes[both].astype(np.int64) << 32 | decision.codes[both], return_counts=True
    )
    own, decided = pairs >> 32, pairs & 0xFFFFFFFF
    sizes = np.bincount(decided, counts)
    slips = max(_slips(own, counts), _slips(decided, counts))
    if sizes.max() == sizes.sum() or slips > _SLIPS * (sizes.sum() - sizes.max()):
        return False
    same = (
        spelling_key(column.domain[a]) == spelling_key(decision.domain[b])
        for a, b in zip(own, decided, strict=True)
    )
    return _log_chance(sizes[sizes > 0].tolist()) < math.log(_CHANCE / rivals) or all(same)


def rescales(column: Column, decision: Profile) -> bool:
    """Is this a numeric decision in other units? Their bins need not line up."""
    if decision.measure is None or len(decision.filled) <= FEW:
        return False
    measure = Profile(column).measure
    if measure is None:
        return False
    both = column.single & decision.column.single
    pairs = np.array(
        [measure.values[column.codes[both]], decision.measure.values[decision.column.codes[both]]]
    )
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    if pairs.shape[1] < len(column) / 2 or not np.ptp(pairs, axis=1).all():
        return False
    pairs /= np.abs(pairs).max(axis=1, keepdims=True)
    return bool(abs(np.corrcoef(pairs)[0, 1]) > 0.9999)


def _slips(keys: Ints, counts: Ints) -> int:
    """How many rows do not have their key's commonest partner."""
    commonest = np.zeros(keys.max() + 1, np.int64)
    np.maximum.at(commonest, keys, counts)
    return int(counts.sum() - commonest.sum())


def _log_chance(sizes: list[float]) -> float:
    """That a shuffled column splits the rows into the same groups."""
    repeats = np.unique(sizes, return_counts=True)[1].tolist()
    return sum(math.lgamma(n + 1) for n in [*sizes, *repeats]) - math.lgamma(sum(sizes) + 1)
