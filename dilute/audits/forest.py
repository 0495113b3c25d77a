"""A random forest on yes-or-no features, which predicts while it grows and keeps no trees.

An audit grows thousands of small trees. scikit-learn's, which sort real numbers at every node,
take several times as long, and importing them alone outlasts the share of a short run.
"""

import numpy as np
from numpy.typing import NDArray

from mining.compiled import Flags, Floats, Ints, kernel, leaf

_Bytes = NDArray[np.uint8]

_ROW_SHARE = 0.63  # as many different rows as a bootstrap sample has
_FEATURE_SHARE = 0.25  # tried at each node
_LEAST_LEAF = 3  # rows
_TREES_PER_SHUFFLE = 10


def forest_votes(
    train: Flags, labels: Ints, test: Flags, classes: int, trees: int, rng: np.random.Generator
) -> Floats:
    """`[test row, class]`: the mean share of each class in the leaves that the row reaches."""
    votes = np.zeros((len(test), classes))
    width = max(round(_FEATURE_SHARE * train.shape[1]), 1)
    for first in range(0, trees, _TREES_PER_SHUFFLE):
        # A node tries a run of neighbouring features, which the processor counts all at once.
        order = rng.permutation(train.shape[1])
        order = np.concatenate([order, order[:width]])
        known, asked = (flags.take(order, axis=1).view(np.uint8) for flags in (train, test))
        for _ in range(min(_TREES_PER_SHUFFLE, trees - first)):
            rows = rng.permutation(len(train))[: int(np.ceil(_ROW_SHARE * len(train)))]
            offsets = rng.integers(train.shape[1], size=len(rows))
            _grow(known, labels, rows, asked, width, offsets, votes)
    return votes / trees


@kernel
def _grow(
    train: _Bytes, labels: Ints, rows: Ints, test: _Bytes, width: int, offsets: Ints, votes: Floats
) -> None:
    """Grow one tree on `rows`, and add its votes. `offsets` has a random number for each node."""
    features = train.shape[1] - width
    test_rows = np.arange(len(test))
    totals = np.zeros(votes.shape[1], np.int64)
    ones = np.zeros((votes.shape[1], width), np.int32)
    nodes, visited = [(0, len(rows), 0, len(test))], 0
    while nodes:
        start, end, test_start, test_end = nodes.pop()
        if test_start == test_end:
            continue
        totals[:] = 0
        for index in range(start, end):
            totals[labels[rows[index]]] += 1
        feature = -1
        if end - start >= 2 * _LEAST_LEAF and totals.max() < end - start:
            visited += 1
            for skipped in range(0, features, width):  # until some feature can split the node
                first = (offsets[visited % len(offsets)] + skipped) % features
                feature = _best_split(train, labels, rows[start:end], first, totals, ones)
                if feature >= 0:
                    break
        if feature < 0:
            for index in range(test_start, test_end):
                for label in range(len(totals)):
                    votes[test_rows[index], label] += totals[label] / (end - start)
        else:
            middle = start + _partition(train, rows[start:end], feature)
            test_middle = test_start + _partition(test, test_rows[test_start:test_end], feature)
            nodes.append((start, middle, test_start, test_middle))
            nodes.append((middle, end, test_middle, test_end))


@leaf
def _best_split(
    train: _Bytes, labels: Ints, rows: Ints, first: int, totals: Ints, ones: NDArray[np.int32]
) -> int:
    """Of the features from `first` on, the one that leaves the least Gini impurity, or -1."""
    classes, width = ones.shape
    for label in range(classes):
        for index in range(width):
            ones[label, index] = 0
    for row in rows:
        counts, flags = ones[labels[row]], train[row, first:]
        for index in range(width):
            counts[index] += flags[index]
    best, most = -1, 0.0
    for index in range(width):
        size = with_squares = without_squares = 0
        for label in range(classes):
            count = ones[label, index]
            size += count
            with_squares += count * count
            without_squares += (totals[label] - count) ** 2
        if _LEAST_LEAF <= size <= len(rows) - _LEAST_LEAF:
            purity = with_squares / size + without_squares / (len(rows) - size)
            if purity > most:
                best, most = first + index, purity
    return best


@leaf
def _partition(flags: _Bytes, rows: Ints, feature: int) -> int:
    """Put the rows with the feature first, and say how many they are."""
    count = 0
    for index in range(len(rows)):
        row = rows[index]
        rows[index], rows[count] = rows[count], row
        count += flags[row, feature]
    return count
