"""How much wider the figures of the original's rules have become in a release."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mining.blocks import Blocks
from mining.rule import Rule
from mining.rules import Rules, describe

_FIGURES = ("support", "accuracy", "z")


@dataclass(frozen=True, eq=False)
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
