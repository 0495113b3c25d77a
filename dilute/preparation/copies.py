"""Columns that give another away: a code and its label, an age and a birth date, a decision's copy.

A column that settles only some cells of another, as "no internet service" does, is no copy.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from dilute.preparation.profile import FEW, Profile
from dilute.preparation.recoding import OTHER
from dilute.preparation.roles import Role
from dilute.tables.cells import BLANK
from mining.compiled import Codes, Flags, Ints
from mining.table import Column

_SLIPS = 0.02  # a copy may differ in this share of the rows outside the commonest value
_CHANCE = 0.01  # that any two columns of a small table match by luck
_LEAST_CORRELATION = 0.99  # of ranks; ages and birth dates reach it over years of fieldwork
_LEAST_BANDS = 3  # one threshold tells too little of an amount
_LEAST_FOLLOWED = 3  # rows with a decision; one or two odd rows may lack anything
_MOST_ROWS, _LEAST_ROWS = 20_000, 300
_MOST_WORK = 50_000_000  # rows times pairs of columns


def find_twins(roles: Sequence[Role], profiles: Mapping[str, Profile]) -> set[frozenset[str]]:
    """The pairs of released columns that say the same thing."""
    rows = _sample(len(profiles[roles[0].name].column), _MOST_WORK // len(roles) ** 2)
    read = [_keys(role, profiles[role.name], rows) for role in roles]
    keys, gaps = np.array([k for k, _ in read]), np.array([g for _, g in read])
    continuous = [bool(r.bins) and len(profiles[r.name].filled) > FEW for r in roles]
    gapped = np.where(gaps, -1, keys)
    pairs = set(_correlated(gapped, np.flatnonzero(continuous)))
    # A blank may be one of the labels, or a gap in the copy.
    for version in [keys, gapped] if gaps.any() else [keys]:
        followers = set(_followers(version))
        for x, y in followers:
            is_banded = continuous[x] and len(np.unique(gapped[y][~gaps[y]])) >= _LEAST_BANDS
            if not (continuous[x] and continuous[y]) and (is_banded or (y, x) in followers):
                pairs.add((x, y))
    return {frozenset((roles[x].name, roles[y].name)) for x, y in pairs}


def follows_up(role: Role, decision: Column, rivals: int) -> bool:
    """Has this column a value for one decision only, or for all but one, like a reason?"""
    rows = _decided_rows(decision)
    missing, decided = _is_missing(role)[rows], decision.codes[rows]
    counts = np.bincount(decided)
    is_common = np.minimum(counts, len(rows) - counts) >= _LEAST_FOLLOWED
    values = np.flatnonzero(is_common) if missing.any() else ()
    return any(_determines(missing, decided == value, rivals) for value in values)


def settles(column: Column, decision: Column, rivals: int) -> bool:
    """Does this column tell every decision?"""
    rows = _decided_rows(decision)
    codes, decided = column.codes[rows], decision.codes[rows]
    is_same = column.domain == decision.domain and np.array_equal(codes, decided)
    return len(rows) > 0 and (is_same or _determines(codes + 1, decided, rivals))


def _decided_rows(decision: Column) -> Ints:
    """Beside two answers a blank is none, as in an unfinished form. Beside one it means no."""
    rows, decided = _sample(len(decision), _MOST_ROWS), decision.single
    if BLANK in decision.domain and len({*decision.domain} - {BLANK, OTHER}) > 1:
        decided = decided & (decision.codes != decision.domain.index(BLANK))
    return np.asarray(rows[decided[rows]])


def _sample(rows: int, affordable: int) -> Ints:
    """Enough rows to tell a copy by, shuffled, and always the same ones."""
    size = min(rows, _MOST_ROWS, max(affordable, _LEAST_ROWS))
    return np.random.default_rng(0).choice(rows, size, replace=False)


def _is_missing(role: Role) -> Flags:
    """The rows that are unknown or blank, or outside the bins."""
    assert role.column is not None
    domain, codes = role.column.domain, role.column.codes
    outside = codes >= len(role.bins.labels) if role.bins else False
    return ~role.column.single | outside | (BLANK in domain and codes == domain.index(BLANK))


def _keys(role: Role, profile: Profile, rows: Ints) -> tuple[Ints, Flags]:
    """The rows' values as numbers from 0, with amounts unbinned and in order; and their gaps."""
    assert role.column is not None
    domain, codes = role.column.domain, role.column.codes[rows]
    gaps = _is_missing(role)[rows] | (OTHER in domain and codes == domain.index(OTHER))
    values = codes.astype(np.float64)
    if role.bins and profile.measure:
        values[gaps] = np.inf
        values[~gaps] = profile.measure.values[np.where(gaps, 0, _plain(profile, rows))][~gaps]
    return np.unique(values, return_inverse=True)[1].astype(np.int32), gaps


def _plain(profile: Profile, rows: Ints) -> Ints:
    """A set within one bin is no gap, but has no one amount. Any will do, as a slip."""
    return np.minimum(profile.column.codes[rows], len(profile.column.domain) - 1)


def _followers(keys: Ints) -> Iterator[tuple[int, int]]:
    """The pairs (x, y) where sorting the rows by x brings each value of y together."""

    def changes(ordered: Ints) -> Ints:
        before, after = ordered[:, :-1], ordered[:, 1:]
        return np.asarray(((before != after) & (before >= 0) & (after >= 0)).sum(axis=1))

    shuffled, values = changes(keys), keys.max(axis=1)
    evidence = math.log2(len(keys) ** 2 / _CHANCE) / 2
    for x, key in enumerate(keys):
        order = np.argsort(key, kind="stable")[(key < 0).sum() :]
        by_chance = shuffled * len(order) / len(key)
        likely = (changes(keys[:, order]) - values <= by_chance / 5) & (by_chance > evidence / 2)
        for y in np.flatnonzero(likely).tolist():
            follower = keys[y, order][keys[y, order] >= 0]
            overlaps = 2 * len(follower) >= max(len(order), (keys[y] >= 0).sum())
            if y != x and overlaps and _stand_together(follower, evidence):
                yield x, y


def _stand_together(keys: Ints, evidence: float) -> bool:
    """Does each key make one run, but for a few slips, where chance would make many more?"""
    _, keys, counts = np.unique(keys, return_inverse=True, return_counts=True)
    needless = np.count_nonzero(np.diff(keys)) - (len(counts) - 1)
    by_chance = len(keys) - counts @ counts / len(keys) - (len(counts) - 1)
    slips = _SLIPS * (len(keys) - counts.max())  # each makes two changes
    if needless > 2 * slips or by_chance < evidence + 5 * needless:
        return False
    # A whole run in the wrong place makes as few changes as a slip.
    middles = pd.Series(np.arange(len(keys))).groupby(keys).median().to_numpy()[keys]
    return bool(np.count_nonzero(middles != np.sort(middles)) <= 10 * slips)


def _correlated(keys: Ints, columns: Ints) -> Iterator[tuple[int, int]]:
    """The pairs of amounts that rise or fall together. A crowd at one value proves nothing."""
    amounts = keys[columns].astype(np.float64)
    for key, amount in zip(keys[columns], amounts, strict=True):
        amount[(key < 0) | (np.bincount(key + 1)[key + 1] > len(key) / 4)] = np.nan
    ranks = pd.DataFrame(amounts.T).rank()
    correlations = ranks.corr(min_periods=max(FEW, keys.shape[1] // 4)).abs().to_numpy()
    for x, y in np.argwhere(np.triu(correlations > _LEAST_CORRELATION, 1)):
        yield int(columns[x]), int(columns[y])


def _determines(codes: Codes | Flags, decided: Codes | Flags, rivals: int) -> bool:
    """Has each code one decision, but for a few slips, and in too many rows for luck?"""
    table = np.zeros((int(codes.max(initial=0)) + 1, int(decided.max(initial=0)) + 1), np.int64)
    np.add.at(table, (codes.astype(np.int64), decided.astype(np.int64)), 1)
    sizes = table.sum(axis=0)[table.any(axis=0)]
    if len(sizes) < 2 or len(codes) - table.max(axis=1).sum() > _SLIPS * (len(codes) - sizes.max()):
        return False
    entropy = -(sizes @ np.log(sizes / len(codes))) / len(codes)
    return bool((len(codes) - table.any(axis=1).sum()) * entropy > math.log(rivals / _CHANCE))
