"""Refusing, before the search, a table or thresholds that cannot fit the time limit."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil

from dilute.errors import InputError, named
from dilute.solver.cut_pool import mining_work
from mining.apriori import walk
from mining.blocks import Blocks
from mining.compiled import Codes, Flags, Ints
from mining.thresholds import Thresholds, judge

# In passes of the miner over the original. Those over a release take longer.
PASSES_TO_FINISH = 12  # to look for deducible cells, and to check the written release
_PASSES_TO_RUN = 25
_SECONDS_PER_CELL = 1e-6  # for one sweep and the check
_NEGLIGIBLE = 0.05  # seconds a pass, which no limit is refused for
_SUPPORTS = tuple(map(Fraction, ("0.002", "0.005", "0.01", "0.02", "0.05", "0.1", "0.2")))


def check_size(cells: int, limit: float) -> None:
    """With no time to visit every row, most people would be published in full."""
    if (needed := _SECONDS_PER_CELL * cells) > max(limit, 1):
        raise InputError(
            f"{cells:,} cells cannot be searched and checked in {limit:g} s; "
            f"give {named('time_limit', ceil(2.5 * needed))} or more, or none"
        )


def seconds_for_a_pass(original: Blocks, thresholds: Thresholds, limit: float) -> float:
    """An estimate from counts, not from a clock, so that a busy machine refuses nothing more."""
    seconds, _ = _mine(original, thresholds)
    if _fits(seconds, limit):
        return seconds
    ways = [f"a limit of {ceil(2 * _PASSES_TO_RUN * seconds):,} s"]
    ways += _thresholds_that_fit(original, thresholds, limit)
    raise InputError(
        f"at {thresholds}, so many implications are in play that a run cannot finish in "
        f"{limit:g} s; give {', or '.join(ways)}"
    )


def _fits(seconds: float, limit: float) -> bool:
    return seconds <= max(limit / _PASSES_TO_RUN, _NEGLIGIBLE)


def _thresholds_that_fit(original: Blocks, thresholds: Thresholds, limit: float) -> Iterator[str]:
    """The lowest usual support that fits, and the greatest length, if they leave any rules."""
    supports = [support for support in reversed(_SUPPORTS) if support > thresholds.support]
    lengths = range(1, thresholds.max_length or len(original.columns) - 1)
    for name, quickest_first in ("support", supports), ("max_length", lengths):
        advice = None
        for value in quickest_first:
            seconds, rules = _mine(original, replace(thresholds, **{name: value}))  # type: ignore[arg-type]
            if not _fits(2 * seconds, limit):
                break
            advice = named(name, float(value) if name == "support" else value) if rules else None
        if advice:
            yield advice


def _mine(original: Blocks, thresholds: Thresholds) -> tuple[float, int]:
    cutoffs, visited = thresholds.cutoffs(original.rows), 0

    def visit(level: Codes, counts: Ints) -> tuple[Flags, Flags]:
        nonlocal visited
        visited += len(level)
        passing = judge(cutoffs, counts, False)
        return passing, ~passing

    rules, _ = walk(original, thresholds, visit, skip_dominated=True)
    return mining_work(visited, original), len(rules)
