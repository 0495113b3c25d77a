"""Round edges that cut sorted values into bins of about equal size."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from mining.compiled import Floats, Ints

# For a value: the round points just below and above it, on ever finer grids.
Grid = Callable[[float], Iterator[tuple[float, float]]]

_FINENESS_COST = 0.2  # the next finer grid must come this share of a bin nearer to the target
_MONTH_STEPS = (120, 60, 12, 3, 1)
SHORT_PERIOD = 92  # days; over a longer period no edge falls within a month


def round_edges(values: Floats, counts: Ints, bins: int, least: int, grid: Grid) -> list[float]:
    """Edges for rising, distinct `values`. Every bin gets at least `least` rows."""
    below = np.concatenate([[0], np.cumsum(counts)])
    total, taken = int(below[-1]), 0
    edges: list[float] = []
    least = max(least, total // (bins * 10))
    while (left := min(bins - len(edges), (total - taken) // max(least, total // bins // 4))) > 1:
        size = (total - taken) / left
        at = int(np.searchsorted(below, taken + size, side="right")) - 1
        options = []
        for fineness, points in enumerate(grid(float(values[at]))):
            for edge in points:
                index = int(np.searchsorted(values, edge))
                rows = int(below[index])
                if taken + least <= rows <= total - least:
                    # A value that would fill a bin by itself is worth an edge right beside it.
                    blurs = counts[at] >= size and index not in (at, at + 1)
                    cost = abs(rows - taken - size) / size + _FINENESS_COST * fineness
                    options.append((blurs, cost, edge, rows))
        if not options:
            bins -= 1  # try again with larger bins
            continue
        *_, edge, taken = min(options)
        edges.append(edge)
    return edges


def number_grid(values: Floats, bins: int) -> Grid:
    """Multiples of 10, 5, 1, 0.5 and so on, no finer than the spread of `values` calls for."""
    spread = float(np.ptp(np.quantile(values, [0.1, 0.9]))) / bins
    whole = bool((values % 1 == 0).all())

    def grid(value: float) -> Iterator[tuple[float, float]]:
        top = _magnitude(value or float(np.abs(values[values != 0]).min()))
        finest = min(top - 1, _magnitude(spread))
        for power in range(top + 1, (max(finest, 0) if whole else finest) - 1, -1):
            for factor in (5, 1):
                steps = math.floor(round(value / float(f"{factor}e{power}"), 9))
                yield float(f"{steps * factor}e{power}"), float(f"{(steps + 1) * factor}e{power}")

    return grid


def date_grid(days: Floats) -> Grid:
    """The starts of decades, years, quarters and months, and within a short period of days."""

    def grid(day: float) -> Iterator[tuple[float, float]]:
        month = int(np.datetime64(int(day), "D").astype("datetime64[M]").astype(np.int64))
        for step in _MONTH_STEPS:
            yield _first_day(month // step * step), _first_day((month // step + 1) * step)
        if np.ptp(days) <= SHORT_PERIOD:
            yield day, day + 1

    return grid


def _magnitude(value: float) -> int:
    return math.floor(math.log10(max(abs(value), 1e-300)))


def _first_day(month: int) -> float:
    return float(np.datetime64(month, "M").astype("datetime64[D]").astype(np.int64))
