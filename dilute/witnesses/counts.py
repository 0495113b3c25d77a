"""Noisy counts of the original, which a release may publish so that analysts can correct for it.

Every count gets its own noise from the operating system's randomness, never from the run's seed:
noise that can be drawn again can be subtracted. Which tables are published is decided from
counts with separate noise, so that the choice too is a function of noisy counts alone.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mining.blocks import NONE, Blocks, unpack
from mining.compiled import Codes, Floats, Ints
from mining.counts import HITS, MISSES, count

NOISE_SCALE = 2  # of the Laplace noise, in rows
ROWS_TO_CHOOSE_BY = 20_000  # enough to rank the pairs of columns, and quick for any table


class PairCounts(NamedTuple):
    """Rows by the value of one column and of another, in the order of their domains."""

    first: str
    second: str
    counts: Ints


class RuleCounts(NamedTuple):
    condition: dict[str, str]
    decision: str
    support: float
    accuracy: float


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Each column's table against the decision, tables that join the columns in a tree, and
    the figures of each rule. Rows with `?` or a set in a counted column are not counted."""

    tables: tuple[PairCounts, ...]
    rules: tuple[RuleCounts, ...]
    noise_scale: float = NOISE_SCALE

    def __repr__(self) -> str:
        return f"Counts({len(self.tables):,} tables, {len(self.rules):,} rules)"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and self.to_json() == other.to_json()

    def figures(self, condition: Mapping[str, str], decision: str) -> tuple[float, float] | None:
        """A rule's noisy support and accuracy, or None if it is not a rule of the release."""
        return self._figures.get((frozenset(condition.items()), decision))

    @cached_property
    def _figures(self) -> dict[object, tuple[float, float]]:
        return {
            (frozenset(rule.condition.items()), rule.decision): (rule.support, rule.accuracy)
            for rule in self.rules
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "noise_scale": self.noise_scale,
            "tables": [
                {"rows": first, "columns": second, "counts": counts.tolist()}
                for first, second, counts in self.tables
            ],
            "rules": [
                {"if": condition, "then": decision, "support": support, "accuracy": accuracy}
                for condition, decision, support, accuracy in self.rules
            ],
        }

    @classmethod
    def from_json(cls, stored: Any, domains: Mapping[str, Sequence[str]]) -> Counts:
        """The inverse of `to_json`. Anything else raises ValueError."""
        try:
            tables = tuple(_read_table(table, domains) for table in stored["tables"])
            rules = tuple(_read_rule(rule, domains) for rule in stored["rules"])
            if not 0 < stored["noise_scale"] < 1_000:
                raise ValueError("the noise has no usable scale")
            return cls(tables, rules, stored["noise_scale"])
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise ValueError(f"its counts cannot be read: {error!r}") from None


def _read_table(stored: Any, domains: Mapping[str, Sequence[str]]) -> PairCounts:
    first, second, counts = stored["rows"], stored["columns"], np.array(stored["counts"])
    shape = len(domains[first]), len(domains[second])
    if first == second or counts.shape != shape or counts.dtype.kind != "i":
        raise ValueError("a table does not fit its columns")
    return PairCounts(first, second, counts)


def _read_rule(stored: Any, domains: Mapping[str, Sequence[str]]) -> RuleCounts:
    rule = RuleCounts(dict(stored["if"]), stored["then"], stored["support"], stored["accuracy"])
    is_named = all(value in domains[name] for name, value in rule.condition.items())
    is_named &= isinstance(rule.decision, str)
    if not (is_named and 0 <= rule.support <= 1 and 0 <= rule.accuracy <= 1):
        raise ValueError("a rule has an unknown value, or a figure that is no share")
    return rule


def make_counts(
    original: Blocks, release_rules: Codes, rng: np.random.Generator | None = None
) -> Counts:
    """Fresh noisy counts. Publish only one set: the noise of several averages out.

    `rng` is for tests and experiments, whose counts are not published.
    """
    rng = rng or np.random.default_rng()
    columns, decision = original.columns, len(original.columns) - 1
    values = _single_values(original)
    counted = [index for index in range(decision) if columns[index].domain]
    pairs = [(index, decision) for index in counted] + _choose_tree(original, values, counted, rng)
    tables = tuple(
        PairCounts(columns[a].name, columns[b].name, _noisy(_cross(original, values, a, b), rng))
        for a, b in pairs
    )
    figures = _noisy(count(original, release_rules, z=False)[:, [HITS, MISSES]], rng).clip(min=0)
    rules = []
    for (then, *condition), (hits, misses) in zip(release_rules, figures.tolist(), strict=True):
        rules.append(
            RuleCounts(
                dict(original.descriptor(number) for number in condition if number != NONE),
                original.descriptor(then)[1],
                _share(hits, original.rows),
                _share(hits, hits + misses),
            )
        )
    return Counts(tables, tuple(rules))


def _share(part: int, whole: int) -> float:
    return round(min(part / max(whole, 1), 1.0), 6)


def _noisy(counts: Ints, rng: np.random.Generator) -> Ints:
    """Adds discrete Laplace noise: whole numbers leave no trace of the count in a float's bits."""
    steps = rng.geometric(1 - math.exp(-1 / NOISE_SCALE), (2, *counts.shape))
    return np.asarray(counts + steps[0] - steps[1])


def _single_values(table: Blocks) -> Codes:
    """By column and row, the index of the value, or the domain's size for a set or `?`."""
    values = np.empty((len(table.columns), table.rows), np.int32)
    for index, column in enumerate(table.columns):
        values[index] = len(column.domain)
        for value, rows in enumerate(table.inf[table.span(index)]):
            values[index, unpack(rows, table.rows)] = value
    return values


def _cross(table: Blocks, values: Codes, first: int, second: int) -> Ints:
    height, width = (len(table.columns[index].domain) + 1 for index in (first, second))
    counts = np.bincount(values[first] * width + values[second], minlength=height * width)
    return counts.reshape(height, width)[:-1, :-1]


def _choose_tree(
    table: Blocks, values: Codes, columns: list[int], rng: np.random.Generator
) -> list[tuple[int, int]]:
    """A maximum spanning tree of mutual information, by Kruskal's method."""
    if table.rows > ROWS_TO_CHOOSE_BY:
        values = values[:, rng.choice(table.rows, ROWS_TO_CHOOSE_BY, replace=False)]
    scores = {
        (a, b): _mutual_information(_noisy(_cross(table, values, a, b), rng))
        for a, b in combinations(columns, 2)
    }
    part, tree = np.arange(len(table.columns)), []
    for a, b in sorted(scores, key=scores.__getitem__, reverse=True):
        if part[a] != part[b]:
            part[part == part[b]] = part[a]
            tree.append((a, b))
    return sorted(tree)  # the order of the scores is not published


def _mutual_information(noisy: Ints) -> float:
    # Rows added to every entry keep noise from passing for dependence in a sparse table.
    joint: Floats = noisy.clip(min=0) + float(NOISE_SCALE)
    joint /= joint.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return float((joint * np.log(joint / independent)).sum())
