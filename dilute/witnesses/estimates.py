"""Cross-tabs of a release: bounds that are certain, and estimates where counts allow them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from dilute.witnesses.calibration import Calibration
from dilute.witnesses.counts import Counts
from dilute.witnesses.promises import Conditions, Promises
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Floats, Ints
from mining.counts import count_rows

NORMAL_95 = 1.96
# What the published tables cannot show is allowed for as a factor, either way, on each row's odds
# of being in a cell. It is an assumption; experiments/analysts.py measures how often it holds.
UNSEEN_ODDS = 3.0
DRAWS = 40
MOST_DRAWN_ROWS = 2_000_000  # over all draws, as chance matters little in a long table


class Estimates(NamedTuple):
    """In rows, with an axis for each column: its values, and last `?`."""

    estimate: Floats
    low: Floats
    high: Floats


def bound_cells(release: Blocks, columns: Sequence[int]) -> tuple[Ints, Ints]:
    """The rows that are surely in each cell, and those that may be. Laid out as `Estimates`."""
    bounds = []
    for bits in (release.inf, release.sup):
        unknown = [pack(~release.columns[column].known) for column in columns]
        *leading, last = axes = [
            np.vstack([bits[release.span(column)] & ~rows, rows])
            for column, rows in zip(columns, unknown, strict=True)
        ]
        everyone = np.bitwise_or.reduce(last)
        matches = (np.bitwise_and.reduce([everyone, *rows]) for rows in product(*leading))
        counts = np.array([count_rows(rows & last) for rows in matches])
        bounds.append(counts.reshape([len(axis) for axis in axes]))
    return bounds[0], bounds[1]


def estimate_cells(
    release: Blocks, promises: Promises, counts: Counts, columns: Sequence[int]
) -> Estimates:
    """Each cell's published count, or else what the calibrated model expects, with 95% limits."""
    least, most = bound_cells(release, columns)
    found = np.where(least == most, least, _from_published(release, counts, columns, least.shape))
    if np.isnan(found).any():
        model = Calibration.of(Conditions.of(release, promises), counts)
        found = np.where(np.isnan(found), _from_model(model, counts, columns, least), found)
    estimate, low, high = found
    return Estimates(*(x.clip(least, most) for x in (estimate, np.floor(low), np.ceil(high))))


def _from_published(
    release: Blocks, counts: Counts, columns: Sequence[int], shape: tuple[int, ...]
) -> Floats:
    """Estimates and limits, which are NaN where no published table has the cell."""
    names = [release.columns[column].name for column in columns]
    complete = {column.name for column in release.columns if column.known.all()}
    found, terms = np.full((3, *shape), np.nan), math.inf
    for first, second, table in counts.tables:
        for pair, turned in (([first, second], table), ([second, first], table.T)):
            summed = turned.shape[1] if names == pair[:1] and pair[1] in complete else None
            if names == pair or (summed and summed < terms):
                terms = summed or 1
                counted = turned.sum(axis=1) if summed else turned
                reach = _noise_reach(counts.noise_scale, terms)
                known = (slice(None), *[slice(-1)] * len(shape))
                found[known] = counted, counted - reach, counted + reach
    return found


def _noise_reach(scale: float, terms: int) -> float:
    """What a sum of Laplace noises stays within 95 times in 100: exact for one, and else safe."""
    return scale * math.log(20) * math.sqrt(terms)


def _from_model(model: Calibration, counts: Counts, columns: Sequence[int], least: Ints) -> Floats:
    rng, rows = np.random.default_rng(0), model.conditions.release.rows
    draws = min(max(MOST_DRAWN_ROWS // rows, 2), DRAWS)
    mean, variance = np.zeros((2, least.size))

    def draw_cells() -> Ints:
        drawn = model.draw(rng)
        return np.ravel_multi_index([drawn[:, column] for column in columns], least.shape)

    previous = draw_cells()
    for _ in range(draws):
        cells = draw_cells()
        mean += np.bincount(cells, minlength=least.size) / draws
        # A row with chance p of being in a cell adds p (1 - p): there now, and not last time.
        variance += np.bincount(cells[cells != previous], minlength=least.size) / draws
        previous = cells
    mean, variance = mean.reshape(least.shape), variance.reshape(least.shape)
    unsure = (mean - least).clip(min=1e-9)
    chance = (1 - variance / unsure).clip(0, 1)  # of a typical row among those that may be there
    by_chance = np.hypot(NORMAL_95 * np.sqrt(variance), _noise_reach(counts.noise_scale, 1))
    fall, rise = (
        np.hypot(by_chance, variance * (odds - 1) / (1 + (odds - 1) * chance))
        for odds in (1 / UNSEEN_ODDS, UNSEEN_ODDS)
    )
    return np.array([mean, mean - fall, mean + rise])


def member_weights(release: Blocks, promises: Promises, counts: Counts | None) -> Floats:
    """By row and descriptor, each member's chance: calibrated to the counts, or else even.

    A cell's chances add up to 1. A `?` takes the mean chances of its column's other cells.
    """
    if counts is None:
        weights = unpack(release.sup, release.rows).T.astype(np.float64)
    else:
        conditions = Conditions.of(release, promises)
        weights = conditions.in_release_order(Calibration.of(conditions, counts).member_chances())
    for index, column in enumerate(release.columns):
        cells, known = weights[:, release.span(index)], column.known
        if known.any():
            cells[known] /= cells[known].sum(axis=1, keepdims=True)
            cells[~known] = cells[known].mean(axis=0)
        else:
            cells[:] = 1 / max(len(column.domain), 1)
    return weights
