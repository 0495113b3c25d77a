"""Does a release keep the guarantee?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dilute.preparation.limits import refusing_too_many
from dilute.releases.manifest import Manifest, StatedRule, state_rules
from mining.apriori import minimal_rules, stack
from mining.blocks import Blocks
from mining.compiled import Codes
from mining.rules import Rules, describe
from mining.table import Table
from mining.thresholds import Thresholds


class Check(NamedTuple):
    """A finding that is not about single rules. `text` says what holds, or what is wrong."""

    passed: bool
    text: str


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """True if the release is valid.

    `rules` and `lost` carry their counts in the original, so a verdict is private. `unexpected`
    carry theirs in the release.
    """

    thresholds: Thresholds
    budget: int
    rules: Rules
    unexpected: Rules
    lost: Rules
    checks: tuple[Check, ...] = ()

    @property
    def problems(self) -> tuple[str, ...]:
        """The faults that are not about single rules."""
        return tuple(check.text for check in self.checks if not check.passed)

    @property
    def valid(self) -> bool:
        return not self.faults

    @property
    def faults(self) -> tuple[str, ...]:
        """Every reason why the release is not valid."""
        faults = list(self.problems)
        if len(self.unexpected) > self.budget:
            faults.append(f"it has {self._unexpected_in_words()}")
        if self.lost:
            faults.append(f"it lost {len(self.lost):,} of the original's {_rules(self.rules)}")
        return tuple(faults)

    def __bool__(self) -> bool:
        return self.valid

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        if not self.valid:
            return f"Not valid: {'; '.join(self.faults)}."
        if self.unexpected:
            extra = self._unexpected_in_words()
            return f"Valid: the release has the original's {_rules(self.rules)}, and {extra}."
        return f"Valid: the release has exactly the original's {_rules(self.rules)}."

    def to_json(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "rules": len(self.rules),
            "budget": self.budget,
            "unexpected_rules": len(self.unexpected),
            "lost_rules": len(self.lost),
            "unexpected": [rule.to_json() for rule in self.unexpected],
            "lost": [rule.to_json() for rule in self.lost],
            "faults": list(self.faults),
            "passed": [check.text for check in self.checks if check.passed],
        }

    def _unexpected_in_words(self) -> str:
        budget = f" on a budget of {self.budget:,}" if self.budget else ""
        return _rules(self.unexpected, "unexpected ") + budget


def compare_rules(
    original: Table, release: Table, manifest: Manifest
) -> tuple[Verdict, tuple[StatedRule, ...]]:
    """Mine two tables with the same domains afresh: the verdict, and the release's rules."""
    thresholds = manifest.thresholds
    before, after = Blocks.of(original, manifest.decision), Blocks.of(release, manifest.decision)
    with refusing_too_many():
        true, shown = minimal_rules(before, thresholds), minimal_rules(after, thresholds)
    verdict = Verdict(
        thresholds,
        manifest.budget,
        rules=describe(before, true, thresholds),
        unexpected=describe(after, _without(shown, true), thresholds),
        lost=describe(before, _without(true, shown), thresholds),
    )
    return verdict, state_rules(after, shown)


def _without(implications: Codes, others: Codes) -> Codes:
    both = stack([implications, others])
    keys = both.view(f"V{both.itemsize * both.shape[1]}").ravel()
    return implications[~np.isin(keys[: len(implications)], keys[len(implications) :])]


def _rules(rules: Rules, kind: str = "") -> str:
    return f"{len(rules):,} {kind}rule{'' if len(rules) == 1 else 's'}"
