"""NIS-Apriori: implications level by level, extending only those that can still matter."""

from collections.abc import Callable

import numpy as np

from mining.blocks import NONE, Blocks
from mining.compiled import Codes, Flags, Ints, leaf
from mining.counts import HITS, MISSES, count, count_matches
from mining.thresholds import Thresholds, judge

# In the last level. An earlier one may have a quarter, as the next would be far past the limit.
MAX_CANDIDATES = 20_000_000

# Given one level's implications and counts: which to report, and which to extend.
Visitor = Callable[[Codes, Ints], tuple[Flags, Flags]]


class TooManyImplicationsError(ValueError):
    """The thresholds leave more implications than the miner can hold."""


def minimal_rules(
    blocks: Blocks, thresholds: Thresholds, *, certain: bool = False, then: str | None = None
) -> Codes:
    """The minimal possible implications, or the minimal certain ones. `then` picks a decision."""
    cutoffs = thresholds.cutoffs(blocks.rows)

    def visit(_implications: Codes, counts: Ints) -> tuple[Flags, Flags]:
        passing = judge(cutoffs, counts, certain)
        return passing, ~passing

    return walk(blocks, thresholds, visit, worst=certain, skip_dominated=True, then=then)[0]


def all_rules(
    blocks: Blocks, thresholds: Thresholds, *, certain: bool = False, then: str | None = None
) -> Codes:
    """Like `minimal_rules`, with those that are not minimal too."""
    cutoffs = thresholds.cutoffs(blocks.rows)

    def visit(_implications: Codes, counts: Ints) -> tuple[Flags, Flags]:
        return judge(cutoffs, counts, certain), np.ones(len(counts), np.bool_)

    return walk(blocks, thresholds, visit, worst=certain, then=then)[0]


def walk(
    blocks: Blocks,
    thresholds: Thresholds,
    visit: Visitor,
    *,
    worst: bool = False,
    skip_dominated: bool = False,
    spare_hits: int = 0,
    then: str | None = None,
) -> tuple[Codes, Ints]:
    """The implications that `visit` reports, shortest first, and their counts.

    It sees, in sorted order, each implication that is within `spare_hits` of the support threshold,
    can reach the coverage, and whose generalisations it extended. `skip_dominated` leaves out those
    that have the misses of a generalisation: without a z-test, neither they nor their extensions
    can be minimal.
    """
    cutoffs = thresholds.cutoffs(blocks.rows)
    least_hits = max(cutoffs.least_hits - spare_hits, 1)
    conditions = len(blocks.columns) - 1
    longest = min(thresholds.max_length or conditions, conditions)
    implications, subsets = _first_level(blocks, then)
    found: list[Codes] = [np.empty((0, 2), np.int32)]
    found_counts = [np.empty((0, 4), np.int64)]
    parents, earlier_misses = len(blocks.columns[-1].domain), np.empty(0, np.int64)
    for length in range(1, longest + 1):
        if length < longest:
            _check_size(len(implications), length, MAX_CANDIDATES // 4)
        counts = count(
            blocks, implications, worst=worst, z=cutoffs.z_top > 0, least_hits=least_hits
        )
        live = np.flatnonzero(counts[:, HITS] >= least_hits)
        if skip_dominated and length > 1 and not cutoffs.z_top:
            live = live[_sheds_misses(counts[live, MISSES], earlier_misses, subsets[live])]
        if cutoffs.least_matched:
            matched = count_matches(blocks, implications[live], worst=worst)
            live = live[matched >= cutoffs.least_matched]
        implications, subsets, counts = implications[live], subsets[live], counts[live]
        report, extend = visit(implications, counts)
        found.append(implications[report])
        found_counts.append(counts[report])
        if length == longest or not extend.any():
            break
        earlier_misses = counts[extend, MISSES]
        implications, subsets = _next_level(blocks, implications[extend], subsets[extend], parents)
        parents = len(earlier_misses)
    return stack(found), np.concatenate(found_counts)


def stack(groups: list[Codes]) -> Codes:
    """Groups of implications as one array, padded to the longest."""
    stacked = np.full((sum(map(len, groups)), max(g.shape[1] for g in groups)), NONE, np.int32)
    start = 0
    for group in groups:
        stacked[start : start + len(group), : group.shape[1]] = group
        start += len(group)
    return stacked


def _sheds_misses(misses: Ints, earlier_misses: Ints, subsets: Codes) -> Flags:
    sheds = np.ones(len(misses), np.bool_)
    for subset in subsets.T:
        sheds &= misses < earlier_misses[subset]
    return sheds


def _first_level(blocks: Blocks, then: str | None) -> tuple[Codes, Codes]:
    domain, descriptors = blocks.columns[-1].domain, int(blocks.starts[-2])
    decisions = np.arange(len(domain)) if then is None else np.array([domain.index(then)])
    _check_size(len(decisions) * descriptors, 1, MAX_CANDIDATES)
    grid = np.empty((len(decisions), descriptors, 2), np.int32)
    grid[..., 0] = descriptors + decisions[:, None]
    grid[..., 1] = np.arange(descriptors)
    implications = grid.reshape(-1, 2)
    return implications, implications[:, :1] - np.int32(descriptors)


def _next_level(
    blocks: Blocks, implications: Codes, subsets: Codes, parents: int
) -> tuple[Codes, Codes]:
    """Every extension by one descriptor whose generalisations are all among `implications`.

    `subsets[i, k]` is where implication i without its k-th descriptor stands in the level before.
    """
    length = subsets.shape[1] + 1
    children = np.searchsorted(subsets[:, -1], np.arange(parents + 1))
    siblings = np.diff(children)
    room = min(int((siblings * (siblings - 1) // 2).sum()), MAX_CANDIDATES + 1)
    # Pages that the join never writes cost no memory.
    longer, links = np.empty((room, length + 1), np.int32), np.empty((room, length), np.int32)
    cursors = np.empty(length, np.int64)
    size = _join(implications, subsets, children, blocks.column_of, cursors, longer, links)
    _check_size(size, length, MAX_CANDIDATES)
    return longer[:size], links[:size]


def _check_size(candidates: int, length: int, most: int) -> None:
    if candidates > most:
        raise TooManyImplicationsError(
            f"more than {most:,} implications of length {length} are in play"
        )


@leaf
def _join(
    implications: Codes,
    subsets: Codes,
    children: Ints,
    column_of: Ints,
    cursors: Ints,
    longer: Codes,
    links: Codes,
) -> int:
    length, size = subsets.shape[1], 0
    for parent in range(len(implications)):
        for k in range(length - 1):
            cursors[k] = children[subsets[parent, k]]
        for sibling in range(parent + 1, children[subsets[parent, length - 1] + 1]):
            added = implications[sibling, length]
            complete = column_of[added] != column_of[implications[parent, length]]
            for k in range(length - 1):
                end = children[subsets[parent, k] + 1]
                while cursors[k] < end and implications[cursors[k], length] < added:
                    cursors[k] += 1
                complete &= cursors[k] < end and implications[cursors[k], length] == added
            if not complete:
                continue
            if size == len(longer):
                return size
            for k in range(length + 1):
                longer[size, k] = implications[parent, k]
            for k in range(length - 1):
                links[size, k] = cursors[k]
            longer[size, length + 1] = added
            links[size, length - 1], links[size, length] = sibling, parent
            size += 1
    return size
