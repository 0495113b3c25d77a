"""Best-first branch and bound over families of boxes."""

import heapq

import numpy as np

from mining.blocks import NONE
from mining.compiled import Bits, Codes, kernel, leaf
from mining.intervals.bounds import Goal, Rays, tighten, z_bound
from mining.intervals.families import (
    OUTER_FIRST,
    OUTER_LAST,
    copy_into,
    is_box,
    is_comparable,
    split,
    with_room,
)


@kernel
def search(rays: Rays, goal: Goal, roots: Codes, known: Codes, steps: int) -> tuple[Codes, int]:
    """Take passing boxes in order, and keep those comparable to none that is kept or `known`.

    The order is by falling least z, if that is the goal, and then the more general first; without
    that goal there is one root. Also returns the `steps` left: below 0, the search was cut short.
    """
    families, kept = with_room(roots, len(roots)), with_room(known, len(known))
    rows = np.empty((2, rays.sup.shape[1]), np.uint64)
    queue, spare = [(0.0, 0, 0) for _ in range(0)], [0 for _ in range(0)]  # typed, and empty
    for slot in range(len(roots)):
        _offer(queue, rays, goal, families[slot], slot, rows)
    # A lone interval cannot always be widened: over the whole domain, it would be no rule.
    tightens = not goal.by_validity and roots.shape[1] > 2 and roots[0, 2, 0] != NONE
    size, used = len(known), len(roots)
    while queue and size - len(known) < goal.top and steps >= 0:
        slot = heapq.heappop(queue)[2]
        steps -= 1 + size // 64  # the kept boxes are all looked at
        if is_comparable(families[slot], kept[:size]):
            spare.append(slot)
        elif is_box(families[slot]):
            kept = with_room(kept, size)
            copy_into(families[slot], kept[size])
            size += 1
            spare.append(slot)
        else:
            other = spare.pop() if spare else used
            used = max(used, other + 1)
            families = with_room(families, other)
            split(families[slot], families[other], rays.rows_before)
            for half in (slot, other):
                alive = not tightens or tighten(rays, roots[0], families[half], rows[0])
                if not (alive and _offer(queue, rays, goal, families[half], half, rows)):
                    spare.append(half)
    return kept[len(known) : size], steps


@kernel
def _offer(
    queue: list[tuple[float, int, int]],
    rays: Rays,
    goal: Goal,
    family: Codes,
    slot: int,
    rows: Bits,
) -> bool:
    """Queue a family, unless none of its boxes can pass."""
    bound = z_bound(rays, goal, family, rows)
    if bound > -np.inf:
        heapq.heappush(queue, (-bound, _narrowness(rays, family), slot))
    return bound > -np.inf


@leaf
def _narrowness(rays: Rays, family: Codes) -> int:
    """A number that rises whenever the outer box gets less general."""
    total = 0
    for ends in family:
        if ends[OUTER_FIRST] != NONE:
            total += rays.column_size[ends[OUTER_FIRST]] - (ends[OUTER_LAST] - ends[OUTER_FIRST])
    return total
