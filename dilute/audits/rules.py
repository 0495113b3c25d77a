"""The rules in a release: how wide their figures have become, and which only just fail."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mining.apriori import TooManyImplicationsError, walk
from mining.blocks import Blocks
from mining.compiled import Codes, Flags, Floats, Ints
from mining.counts import ELSEWHERE, HITS, MISSES
from mining.rule import Rule
from mining.rules import Rules, describe
from mining.thresholds import Cutoffs, Thresholds, judge

_FIGURES = ("support", "accuracy", "z")


@dataclass(frozen=True, eq=False, repr=False)
class RuleRanges:
    """The same rules in the original and in the release, the most valid first."""

    before: Rules
    after: Rules

    @classmethod
    def of(cls, rules: Rules, released: Blocks) -> RuleRanges:
        ranked = rules.ranked()
        return cls(ranked, describe(released, ranked.implications, rules.thresholds))

    def __len__(self) -> int:
        return len(self.before)

    def __iter__(self) -> Iterator[tuple[Rule, Rule]]:
        return zip(self.before, self.after, strict=True)

    @property
    def certain_before(self) -> int:
        return int(self.before.figures.certain.sum())

    @property
    def certain_after(self) -> int:
        return int(self.after.figures.certain.sum())

    def median_width(self, figure: str) -> float | None:
        """The typical distance from a rule's least to its greatest figure in the release."""
        ranges = getattr(self.after.figures, figure)
        return float(np.median(np.diff(ranges))) if len(ranges) else None

    def to_json(self) -> dict[str, Any]:
        return {
            "certain_before": self.certain_before,
            "certain_after": self.certain_after,
            "median_width": {figure: self.median_width(figure) for figure in _FIGURES},
            "rules": [
                {"if": old.condition, "then": old.decision}
                | {"before": _figures(old), "after": _figures(new)}
                for old, new in self
            ],
        }


def _figures(rule: Rule) -> dict[str, Any]:
    return {"certain": rule.certain} | {figure: list(getattr(rule, figure)) for figure in _FIGURES}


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
