"""A group's *label*: the quasi-identifier cells that its rows share, as one bit set.

Each column takes whole words of it. A label is the union of the members' cells, rounded up to
shapes that are allowed. The whole domain is always allowed, so any known values have a label.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dilute.solver.bits import ONE
from mining.compiled import Bits, Codes, Flags, Floats, Ints, entry, inline, lowest_bit, popcount


class Labelling(NamedTuple):
    """The layout of labels, and the shapes that their cells may take."""

    first_word: Ints  # [column], and then the number of words
    first_descriptor: Ints  # [word]: what its lowest bit stands for
    first_value: Ints  # [word]: the same, counting the quasi-identifiers' values alone
    sizes: Ints  # [column]: of the domain
    weights: Floats
    fixed: Flags  # [column]: no cell may be hidden
    shaped: Flags  # [column]: is some set of two or more values not allowed?
    ordered: Ints  # [column]: how many leading values form ranges, or 0
    first_shape: Ints  # [column]: where its hierarchy starts in `shapes`
    shapes: Bits  # as labels, smallest first, and ending with the whole domain
    min_set: int
    log2: Floats

    @property
    def gives_choice(self) -> bool:
        """Can a union be rounded up in more than one way?"""
        return self.min_set > 2 or len(self.shapes) > 0


@inline
def cover(labelling: Labelling, label: Bits, singles: Codes, salt: int) -> float:
    """Round a union up to a label, and return its weighted bits.

    Shapes bind only hidden cells, so only columns with `singles`. `salt` settles free choices.
    """
    bits = 0.0
    for column in range(len(labelling.sizes)):
        size = width(labelling, label, column)
        if labelling.shaped[column] and size > 1 and singles[column]:
            size = _round_up(labelling, label, column, salt)
        bits += labelling.weights[column] * labelling.log2[size]
    return bits


@inline
def width(labelling: Labelling, label: Bits, column: int) -> int:
    """How many values the label has in a column."""
    size = 0
    for word in range(labelling.first_word[column], labelling.first_word[column + 1]):
        size += popcount(label[np.uint64(word)])
    return size


@inline
def add_value(labelling: Labelling, label: Bits, column: int, value: int) -> None:
    label[labelling.first_word[column] + (value >> 6)] |= ONE << np.uint64(value & 63)


@inline
def copy_label(out: Bits, label: Bits) -> None:
    for word in range(len(out)):
        out[word] = label[word]


@inline
def same_label(first: Bits, second: Bits) -> bool:
    difference = np.uint64(0)
    for word in range(len(first)):
        difference |= first[word] ^ second[word]
    return not difference


@entry  # not inlined, or the sweep would take far longer to compile
def _round_up(labelling: Labelling, label: Bits, column: int, salt: int) -> int:
    if labelling.first_shape[column] < labelling.first_shape[column + 1]:
        return _cover_by_hierarchy(labelling, label, column)
    if labelling.ordered[column]:
        return _cover_by_range(labelling, label, column, salt)
    return _pad(labelling, label, column, salt)


@inline
def _cover_by_hierarchy(labelling: Labelling, label: Bits, column: int) -> int:
    first, end = labelling.first_word[column], labelling.first_word[column + 1]
    for shape in range(labelling.first_shape[column], labelling.first_shape[column + 1]):
        left_out = np.uint64(0)
        for word in range(first, end):
            left_out |= label[word] & ~labelling.shapes[shape, word]
        if not left_out:
            for word in range(first, end):
                label[word] = labelling.shapes[shape, word]
            break
    return width(labelling, label, column)


@inline
def _cover_by_range(labelling: Labelling, label: Bits, column: int, salt: int) -> int:
    first, in_order = labelling.first_word[column], labelling.ordered[column]
    low, high = labelling.sizes[column], 0
    for word in range(first, labelling.first_word[column + 1]):
        rest = label[word]
        while rest:
            high = (word - first) * 64 + lowest_bit(rest)
            low = min(low, high)
            rest &= rest - ONE
    size = max(high - low + 1, labelling.min_set)
    if high >= in_order or size > in_order:
        low, size = 0, labelling.sizes[column]
    elif size > high - low + 1:
        low = min(max(low - salt % (size - high + low), 0), in_order - size)
    for value in range(low, low + size):
        add_value(labelling, label, column, value)
    return int(size)


@inline
def _pad(labelling: Labelling, label: Bits, column: int, salt: int) -> int:
    """Add values by the salt, since a fixed order would tell a reader which of them are decoys."""
    state, size = np.uint64(salt + column), width(labelling, label, column)
    while size < min(labelling.min_set, labelling.sizes[column]):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        value = np.int64(state >> np.uint64(33)) % labelling.sizes[column]
        add_value(labelling, label, column, value)
        size = width(labelling, label, column)
    return size
