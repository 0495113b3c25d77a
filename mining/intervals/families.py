"""Boxes, and families of them.

A *box* is an implication with an interval of descriptors, (first, last), in each place. A *family*
gives each end a range instead, so its boxes all contain an inner box and lie within an outer one.
A box is stored as the family whose inner and outer boxes are the same.
"""

import numpy as np

from mining.blocks import NONE
from mining.compiled import Codes, Ints, kernel, leaf

# A family has a row for each place, the decision first, with these columns.
OUTER_FIRST, OUTER_LAST, INNER_FIRST, INNER_LAST = range(4)
INNER = INNER_FIRST - OUTER_FIRST  # from an outer end's column to the inner one's


@kernel
def with_room(families: Codes, index: int) -> Codes:
    """The same families, in a larger copy if there is no place at `index`."""
    if index < len(families):
        return families
    larger = np.empty((2 * index + 1, families.shape[1], 4), np.int32)
    for slot in range(len(families)):
        copy_into(families[slot], larger[slot])
    return larger


@leaf
def copy_into(family: Codes, target: Codes) -> None:
    for place in range(len(family)):
        for end in range(4):
            target[place, end] = family[place, end]


@leaf
def is_box(family: Codes) -> bool:
    for ends in family:
        if ends[OUTER_FIRST] != ends[INNER_FIRST] or ends[OUTER_LAST] != ends[INNER_LAST]:
            return False
    return True


@leaf
def split(family: Codes, other: Codes, rows_before: Ints) -> None:
    """Halve the rows of the end that is unsure of the most. `family` keeps the outer half.

    `rows_before` is a running total over the descriptors, and rises with every one.
    """
    most, place, outer = 0, 0, 0
    for candidate in range(len(family)):
        for end in (OUTER_FIRST, OUTER_LAST):
            unsure = _rows_between(
                rows_before, end, family[candidate, end], family[candidate, end + INNER]
            )
            if unsure > most:
                most, place, outer = unsure, candidate, end
    copy_into(family, other)
    inward, start = 1 if outer == OUTER_FIRST else -1, family[place, outer]
    middle = start
    while 2 * _rows_between(rows_before, outer, start, middle + inward) <= most:
        middle += inward
    family[place, outer + INNER] = middle
    other[place, outer] = middle + inward
    keep_ends_in_order(other[place])


@leaf
def _rows_between(rows_before: Ints, end: int, outer: int, inner: int) -> int:
    """The rows that an interval loses as this end moves from `outer` to `inner`."""
    if end == OUTER_FIRST:
        return int(rows_before[inner] - rows_before[outer])
    return int(rows_before[outer + 1] - rows_before[inner + 1])


@leaf
def keep_ends_in_order(ends: Codes) -> None:
    """Narrow one place's ranges, since no interval ends before it starts."""
    ends[INNER_FIRST] = min(ends[INNER_FIRST], ends[OUTER_LAST])
    ends[INNER_LAST] = max(ends[INNER_LAST], ends[OUTER_FIRST])


@leaf
def is_comparable(family: Codes, boxes: Codes) -> bool:
    """Is there one of `boxes` that holds the whole family, or that lies within all of it?"""
    for index in range(len(boxes)):
        box = boxes[index]
        if _holds(box, family) or _holds(family, box):
            return True
    return False


@leaf
def _holds(general: Codes, special: Codes) -> bool:
    """Does the inner box of one family hold the outer box of the other?"""
    for wide in range(len(general)):
        first, last = general[wide, INNER_FIRST], general[wide, INNER_LAST]
        inside = first == NONE
        for place in range(len(special)):
            inside |= (first <= special[place, OUTER_FIRST]) & (special[place, OUTER_LAST] <= last)
        if not inside:
            return False
    return True
