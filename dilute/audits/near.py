"""Near-rules: implications that only just fail, and so limit what can be hidden."""

import numpy as np

from mining.apriori import TooManyImplicationsError, walk
from mining.blocks import Blocks
from mining.compiled import Codes, Flags, Floats, Ints
from mining.counts import ELSEWHERE, HITS, MISSES
from mining.thresholds import Cutoffs, Thresholds, judge


def closest_to_passing(blocks: Blocks, thresholds: Thresholds, most: int) -> Codes:
    """Failing implications that extend no rule, by how near their weakest figure comes."""
    cutoffs = thresholds.cutoffs(blocks.rows)

    def visit(_implications: Codes, counts: Ints) -> tuple[Flags, Flags]:
        failing = ~judge(cutoffs, counts, False)
        closest = np.zeros_like(failing)
        closest[_closest_first(cutoffs, counts, failing)[:most]] = True
        return closest, failing

    try:
        spare = -(-cutoffs.least_hits // 10)
        found, counts = walk(blocks, thresholds, visit, skip_dominated=True, spare_hits=spare)
    except TooManyImplicationsError:  # without spare hits, this is the walk that found the rules
        found, counts = walk(blocks, thresholds, visit, skip_dominated=True)
    return found[_closest_first(cutoffs, counts, np.ones(len(found), np.bool_))[:most]]


def _closest_first(cutoffs: Cutoffs, counts: Ints, chosen: Flags) -> Ints:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-_closeness(cutoffs, counts[rows]), kind="stable")]


def _closeness(cutoffs: Cutoffs, counts: Ints) -> Floats:
    """The least ratio of a figure to its threshold. It only ranks, so floats will do."""
    hits, matched = counts[:, HITS], counts[:, HITS] + counts[:, MISSES]
    ratios = [hits / cutoffs.least_hits]
    if cutoffs.accuracy_top:
        ratios.append(hits / matched * cutoffs.accuracy_bottom / cutoffs.accuracy_top)
    if cutoffs.z_top:
        prior = (hits + counts[:, ELSEWHERE]) / cutoffs.rows
        z = (hits / matched - prior) * np.sqrt(matched / np.maximum(prior * (1 - prior), 1e-12))
        ratios.append(z * cutoffs.z_bottom / cutoffs.z_top)
    return np.asarray(np.min(ratios, axis=0))
