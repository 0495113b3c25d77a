"""Boxes, and families of them.

A *box* is an implication with an interval of descriptors, (first, last), in each place. A *family*
gives each end a range instead, so its boxes all contain an inner box and lie within an outer one.
A box is stored as the family whose inner and outer boxes are the same.
"""

import numpy as np

from mining.blocks import NONE
from mining.compiled import Codes, kernel, leaf

# A family has a row for each place, the decision first, with these columns.
OUTER_FIRST, OUTER_LAST, INNER_FIRST, INNER_LAST = range(4)
INNER = INNER_FIRST - OUTER_FIRST  # from an outer end's column to the inner one's


@kernel
def with_room(families: Codes, index: int) -> Codes:
    if index < len(families):
        return families
    larger = np.empty((2 * index, families.shape[1], 4), np.int32)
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
def split(family: Codes, other: Codes) -> None:
    """Halve the end with the widest range. `family` keeps the outer half."""
    widest, place, outer = 0, 0, 0
    for candidate in range(len(family)):
        for end in (OUTER_FIRST, OUTER_LAST):
            width = abs(family[candidate, end + INNER] - family[candidate, end])
            if width > widest:
                widest, place, outer = width, candidate, end
    copy_into(family, other)
    inward = 1 if outer == OUTER_FIRST else -1
    family[place, outer + INNER] = family[place, outer] + inward * (widest // 2)
    other[place, outer] = family[place, outer + INNER] + inward
    keep_ends_in_order(other[place])


@leaf
def keep_ends_in_order(ends: Codes) -> None:
    """Narrow one place's ranges, since no interval ends before it starts."""
    ends[INNER_FIRST] = min(ends[INNER_FIRST], ends[OUTER_LAST])
    ends[INNER_LAST] = max(ends[INNER_LAST], ends[OUTER_FIRST])


@leaf
def _lies_within(family: Codes, box: Codes) -> bool:
    for wide in range(len(box)):
        first, last = box[wide, OUTER_FIRST], box[wide, OUTER_LAST]
        inside = first == NONE
        for place in range(len(family)):
            inside |= (first <= family[place, OUTER_FIRST]) & (family[place, OUTER_LAST] <= last)
        if not inside:
            return False
    return True


@leaf
def lies_within_any(family: Codes, boxes: Codes) -> bool:
    for index in range(len(boxes)):  # noqa: SIM110 (numba compiles no generators)
        if _lies_within(family, boxes[index]):
            return True
    return False


@leaf
def holds_any(box: Codes, boxes: Codes) -> bool:
    for index in range(len(boxes)):  # noqa: SIM110 (numba compiles no generators)
        if _lies_within(boxes[index], box):
            return True
    return False
