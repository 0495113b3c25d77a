"""The points of a study, and the neighbour that each starts from."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

from dilute.errors import InputError
from dilute.options.study import CHAINED, GRADED

MAX_POINTS = 1000

SweptValue = int | float | str


@dataclass(frozen=True, eq=False)
class Point:
    """One value of each swept option."""

    values: Mapping[str, Any]
    neighbour: Point | None

    @property
    def settings(self) -> dict[str, SweptValue]:
        """The values as users write them."""
        return {k: float(v) if isinstance(v, Fraction) else v for k, v in self.values.items()}

    def __str__(self) -> str:
        return describe(self.settings)


def describe(settings: Mapping[str, SweptValue]) -> str:
    return ", ".join(f"{name.replace('_', '-')} {value}" for name, value in settings.items())


def plan(sweep: Mapping[str, tuple[Any, ...]]) -> list[Point]:
    """Every combination of values, each after its neighbour.

    Neighbours form one tree for each objective, seed and size or diversity of groups. Each budget
    follows the next smaller one, whose release it may simply keep.
    """
    size = math.prod(map(len, sweep.values()))
    if size > MAX_POINTS:
        raise InputError(f"the lists make {size:,} points; shorten them to at most {MAX_POINTS:,}")
    axes = {name: _in_order(name, sweep[name]) for name in reversed(list(sweep))}
    points: dict[tuple[int, ...], Point] = {}
    for place in product(*(range(len(axis)) for axis in axes.values())):
        steps = dict(zip(axes, place, strict=True))
        along = next((name for name in CHAINED if steps.get(name)), None)
        before = tuple(step - (name == along) for name, step in steps.items())
        values = {name: axes[name][steps[name]] for name in sweep}
        points[place] = Point(values, points.get(before))
    return list(points.values())


def _in_order(name: str, values: tuple[Any, ...]) -> list[Any]:
    """Strictest first: a release that keeps the long rules also keeps the short ones."""
    if name == "max_length":
        return sorted(values, key=lambda length: -math.inf if length == "all" else -length)
    return sorted(values) if name in GRADED else list(values)
