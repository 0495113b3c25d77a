"""Cuts as lines in an implication's counts: how far over each is, and what a row does to that.

A *cut* keeps an uncovered implication impossible: under the support threshold, or under a line in
its hits and misses. Lines are scaled so that a hit and a miss together move them by 1.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from mining.compiled import Flags, Floats, Ints
from mining.counts import ELSEWHERE, HITS, MISSES
from mining.thresholds import Cutoffs, accuracy_surplus, judge, z_surplus

# The columns of an array of lines. A cut holds while either of the first two is at most 0.
OVER_SUPPORT = 0  # rises by 1 with each hit
OVER_LINE = 1
PER_HIT = 2  # what a hit adds to OVER_LINE
PER_MISS = 3  # what a miss takes from it
PER_DECIDED = 4  # what another row with the decision takes from it, under a z-test
FIELDS = 5

NEVER = 1e9  # an excess that no narrowing can bring to 0
_STRICT = 0.75  # turns "below 0" in integers into "at most 0", clear of rounding errors


def excess(lines: Floats) -> Floats:
    return np.minimum(lines[:, OVER_SUPPORT], lines[:, OVER_LINE])


def near(cutoffs: Cutoffs, counts: Ints, margin: float) -> Flags:
    """Which implications would be possible with `margin` more hits and as many fewer misses."""
    shifted = counts.copy()
    shifted[:, HITS] = np.maximum(counts[:, HITS] + int(margin), 0)
    shifted[:, MISSES] = np.maximum(counts[:, MISSES] - int(margin), 0)
    close = judge(cutoffs, shifted, False)
    # More hits make the decision commoner too, which can lower z.
    return close | judge(cutoffs, counts, False) if cutoffs.z_top and margin > 0 else close


def impossible_lines(cutoffs: Cutoffs, counts: Ints, floor_counts: Ints | None = None) -> Floats:
    """The cuts that keep implications with these best-case counts impossible.

    Given the floor's counts, a way out that even the floor lacks is closed, so that it
    cannot lead the search astray.
    """
    top, bottom = cutoffs.accuracy_top, cutoffs.accuracy_bottom
    hits, misses = counts[:, HITS], counts[:, MISSES]
    lines = np.zeros((len(counts), FIELDS))
    lines[:, OVER_SUPPORT] = hits - (cutoffs.least_hits - 1)
    lines[:, OVER_LINE] = (accuracy_surplus(cutoffs, hits, misses) + _STRICT) / bottom
    lines[:, PER_HIT], lines[:, PER_MISS] = 1 - top / bottom, top / bottom
    if floor_counts is not None:
        supported = floor_counts[:, HITS] >= cutoffs.least_hits
        accurate = accuracy_surplus(cutoffs, *floor_counts[:, [HITS, MISSES]].T) >= 0
        lines[supported, OVER_SUPPORT] = NEVER
        # A sample's rounded counts can seem to have both, and then the line is the nearer way.
        lines[accurate & (~supported | (cutoffs.z_top > 0)), OVER_LINE] = NEVER
    if cutoffs.z_top:
        tangents = _z_tangents(cutoffs, hits, misses, hits + counts[:, ELSEWHERE])
        looser = tangents[:, OVER_LINE] < lines[:, OVER_LINE]
        lines[looser, OVER_LINE:] = tangents[looser, OVER_LINE:]
        _agree(lines, judge(cutoffs, counts, False))
    return lines


def certain_lines(cutoffs: Cutoffs, worst_counts: Ints) -> Floats:
    """Two cuts for each certain rule: on its support, and on its accuracy or z.

    They bound the opposite implication, "C => not d", whose hits are the rule's worst-case misses.
    """
    top, bottom = cutoffs.accuracy_top, cutoffs.accuracy_bottom
    hits, misses = worst_counts[:, HITS], worst_counts[:, MISSES]
    support, quality = np.zeros((2, len(hits), FIELDS))
    support[:, OVER_SUPPORT] = quality[:, OVER_SUPPORT] = NEVER
    support[:, OVER_LINE], support[:, PER_MISS] = cutoffs.least_hits - hits, 1
    quality[:, OVER_LINE] = (_STRICT - 1 - accuracy_surplus(cutoffs, hits, misses)) / bottom
    quality[:, PER_HIT], quality[:, PER_MISS] = top / bottom, 1 - top / bottom
    if cutoffs.z_top:
        tangents = _z_tangents(cutoffs, hits, misses, hits + worst_counts[:, ELSEWHERE])
        mirrored = tangents[:, [OVER_LINE, PER_MISS, PER_HIT, PER_DECIDED]] * [-1, 1, 1, 1]
        tighter = mirrored[:, 0] > quality[:, OVER_LINE]
        quality[tighter, OVER_LINE:] = mirrored[tighter]
        _agree(quality, ~judge(cutoffs, worst_counts, True))
    return np.vstack([support, quality])


class Hull(NamedTuple):
    """Each cut as `per_hit H - per_miss M <= line_room` or `per_hit H <= support_room`.

    Its convex hull is `per_hit H - per_miss (1 - discount) M <= max(line_room, support_room)`.
    """

    per_hit: Floats
    per_miss: Floats
    line_room: Floats
    support_room: Floats  # the same as `line_room` where the floor has the support already
    discount: Floats

    @property
    def scale(self) -> Floats:
        """What a hit and a miss together move the convex hull by."""
        return self.per_hit + self.per_miss * (1 - self.discount)

    def excess(self, counts: Ints) -> Floats:
        misses = (1 - self.discount) * counts[:, MISSES]
        room = np.maximum(self.line_room, self.support_room)
        return np.asarray(self.per_hit * counts[:, HITS] - self.per_miss * misses - room)


def hull(cutoffs: Cutoffs, floor_counts: Ints) -> Hull:
    """What holds in every valid release. docs/bounds.md derives it.

    Under a z-test it holds only while the floor's hits and `ELSEWHERE` add up to all the rows that
    may have the decision.
    """
    top, bottom, rows = cutoffs.accuracy_top, cutoffs.accuracy_bottom, cutoffs.rows
    misses, supported = floor_counts[:, MISSES], floor_counts[:, HITS] >= cutoffs.least_hits
    line = np.tile([1 - top / bottom, top / bottom, -1 / bottom], (len(misses), 1))
    if top == bottom:  # one miss allows any hits, but the hits must count where it is not needed
        line[~supported | (cutoffs.z_top > 0)] = 1 / (1 + rows), rows / (1 + rows), 0
    per_hit, per_miss, room = line.T
    if cutoffs.z_top:
        at_none, at_all = _most_hits_under_z(cutoffs, floor_counts)
        at_none = np.maximum(at_none, room / per_hit)
        at_all = np.maximum(at_all, (room + per_miss * misses) / per_hit)
        per_hit = 1 / (1 + (at_all - at_none) / np.maximum(misses, 1))
        per_miss, room = 1 - per_hit, per_hit * at_none
    support_room = np.where(supported, room, per_hit * (cutoffs.least_hits - 1))
    discount = (support_room - room) / np.maximum(per_miss * misses, 1e-12)
    return Hull(per_hit, per_miss, room, support_room, np.clip(discount, 0, 1))


def hull_lines(cutoffs: Cutoffs, counts: Ints, floor_counts: Ints) -> Floats:
    cuts = hull(cutoffs, floor_counts)
    over, per_hit = cuts.excess(counts) / cuts.scale, cuts.per_hit / cuts.scale
    return np.column_stack(
        [np.full_like(over, NEVER), over, per_hit, 1 - per_hit, np.zeros_like(over)]
    )


def _most_hits_under_z(cutoffs: Cutoffs, floor_counts: Ints) -> tuple[Floats, Floats]:
    """The z curve's tangent at the floor's misses, as hits at no misses and at all of those.

    The curve is concave, so an implication that fails the test lies below the tangent.
    """
    misses = floor_counts[:, MISSES]
    others = 1 - (floor_counts[:, HITS] + floor_counts[:, ELSEWHERE]) / cutoffs.rows
    rest = np.clip(others, 1e-9, 1)
    spread = cutoffs.z_top / cutoffs.z_bottom * np.sqrt(rest * (1 - rest))
    root = (spread + np.sqrt(spread**2 + 4 * rest * misses)) / (2 * rest)  # of the matched rows
    at_none = spread * root**2 / np.maximum(2 * rest * root - spread, 1e-300)
    most = float(cutoffs.rows)
    return np.where(others > 0, at_none, most), np.where(others > 0, root**2 - misses, most)


def _z_tangents(cutoffs: Cutoffs, hits: Ints, misses: Ints, decided: Ints) -> Floats:
    """The z threshold is a curve. These are its tangents at the present counts."""
    over = partial(z_surplus, cutoffs)
    now = over(hits, misses, decided)
    per_hit = np.maximum(over(hits + 1, misses, decided) - now, 1e-3)
    per_miss = now - over(hits, misses + 1, decided)
    per_decided = np.maximum(now - over(hits, misses, decided + 1), 0)
    tangents = np.column_stack([now, now, per_hit, per_miss, per_decided])
    return np.asarray(tangents / (per_hit + per_miss)[:, None])


def _agree(lines: Floats, broken: Flags) -> None:
    """Shift the lines that, being only tangents, contradict the exact test."""
    wrong = (excess(lines) > 0) != broken
    lines[wrong, OVER_LINE] = np.where(broken[wrong], 0.1, -0.01)
