"""Sorted arrays of implications: shortest first, then in the order of their descriptors."""

import numpy as np

from mining.apriori import stack
from mining.blocks import NONE
from mining.compiled import Codes, Flags, Ints, leaf


def none() -> Codes:
    return np.empty((0, 2), np.int32)


def ordered(*groups: Codes) -> Codes:
    """The distinct implications of all groups, sorted."""
    distinct = np.unique(stack(list(groups)), axis=0)
    return distinct[sorting(distinct)]


def sorting(unsorted: Codes) -> Ints:
    return np.lexsort([*unsorted.T[::-1], (unsorted != NONE).sum(axis=1)])


def locate(wanted: Codes, among: Codes) -> Ints:
    """Where each wanted implication stands among the others, or -1. Both must be sorted."""
    positions = np.full(len(wanted), -1, np.int64)
    _merge(np.ascontiguousarray(wanted), np.ascontiguousarray(among), positions)
    return positions


def generalisations(specific: Codes) -> Codes:
    """Every implication that lacks some, but not all, of the descriptors of one of these."""
    found, level = [none()], specific
    while level.shape[1] > 2 and len(level):
        shorter = np.vstack([np.delete(level, k, axis=1) for k in range(1, level.shape[1])])
        lost_one = (level[:, 1:] != NONE).T.ravel()
        level = np.unique(shorter[lost_one & (shorter[:, 1] != NONE)], axis=0)
        found.append(level)
    return ordered(*found)


def generalises(general: Codes, specific: Codes) -> Flags:
    """`[i, j]`: has `specific[j]` the decision and every descriptor of `general[i]`?"""
    wanted, places = np.unique(general, return_inverse=True)
    has = (wanted[:, None, None] == specific.T).any(axis=1) | (wanted == NONE)[:, None]
    within = np.ones((len(general), len(specific)), np.bool_)
    for place in places.reshape(general.shape).T:
        within &= has[place]
    return within


@leaf
def _compare(first: Codes, i: int, second: Codes, j: int) -> int:
    order = 0
    for k in range(max(first.shape[1], second.shape[1])):
        left = first[i, k] if k < first.shape[1] else NONE
        right = second[j, k] if k < second.shape[1] else NONE
        if (left == NONE) != (right == NONE):
            return -1 if left == NONE else 1
        if order == 0:
            order = left - right
    return order


@leaf
def _merge(wanted: Codes, among: Codes, positions: Ints) -> None:
    i = j = 0
    while i < len(wanted) and j < len(among):
        order = _compare(wanted, i, among, j)
        if order == 0:
            positions[i] = j
        if order > 0:
            j += 1
        else:
            i += 1
