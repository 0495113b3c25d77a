"""What an audit finds. All of it is private."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dilute.audits.crowds import Crowds
from dilute.audits.guessing import Guesses
from dilute.audits.hiding import Hiding
from dilute.audits.links import Link
from dilute.audits.ranges import RuleRanges
from dilute.releases.verdict import Verdict
from mining.rule import Rule

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Protection:
    """The figures of one column or of all. `guesses` is None if no hidden cell was tried."""

    cells: int
    hidden_cells: int
    bits: float
    undeniable_cells: int
    guesses: Guesses | None

    @property
    def hidden_share(self) -> float:
        return self.hidden_cells / max(self.cells, 1)

    @property
    def guess_rate(self) -> float | None:
        """The share of hidden cells that the best reader gets right."""
        return self.guesses.best.value if self.guesses else None

    def figures(self) -> dict[str, Any]:
        return {
            "cells": self.cells,
            "hidden_cells": self.hidden_cells,
            "hidden_share": self.hidden_share,
            "bits": self.bits,
            "undeniable_cells": self.undeniable_cells,
            "guess_rate": self.guess_rate,
        }

    def to_json(self) -> dict[str, Any]:
        return self.figures() | {"guesses": self.guesses.to_json() if self.guesses else None}


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Protection):
    """The audit of a release. Given several, it is of the first, and holds the `others`."""

    decision: str
    verdict: Verdict
    pairing_known: bool
    columns: dict[str, Protection]
    bare_columns: tuple[str, ...]
    rows_with_nothing_hidden: int
    crowds: Crowds
    links: tuple[Link, ...]
    rules: RuleRanges
    near_rules: tuple[Rule, ...]
    steps: tuple[str, ...]
    notes: tuple[str, ...]
    hiding: Hiding = field(compare=False)
    name: str | None = None
    others: tuple[Audit, ...] = ()
    intersection: Intersection | None = None

    def __repr__(self) -> str:
        return f"Audit({', '.join(f'{name}={x}' for name, x in self.figures().items())})"

    @property
    def rows(self) -> int:
        return len(self.hiding.original)

    @property
    def valid(self) -> bool:
        """Does every release audited keep the guarantee?"""
        return self.verdict.valid and all(other.valid for other in self.others)

    @property
    def decision_hidden_share(self) -> float:
        return self.columns[self.decision].hidden_share

    def to_frame(self) -> pd.DataFrame:
        """The main figures, one row per column."""
        import pandas as pd

        return pd.DataFrame([{"column": n, **c.figures()} for n, c in self.columns.items()])

    def to_json(self) -> dict[str, Any]:
        document = {
            "release": self.name,
            "valid": self.valid,
            "pairing": "true" if self.pairing_known else "drawn",
            "rows": self.rows,
            **super().to_json(),
            "decision": self.decision,
            "decision_hidden_share": self.decision_hidden_share,
            "bare_columns": list(self.bare_columns),
            "rows_with_nothing_hidden": self.rows_with_nothing_hidden,
            "crowds": self.crowds.to_json(),
            "columns": {name: column.to_json() for name, column in self.columns.items()},
            "links": [link.to_json() for link in self.links],
            "unexpected_rules": len(self.verdict.unexpected),
            "lost_rules": len(self.verdict.lost),
            "rule_ranges": self.rules.to_json(),
            "near_rules": [rule.to_json() for rule in self.near_rules],
            "notes": list(self.notes),
        }
        if self.intersection:
            document["others"] = [other.to_json() for other in self.others]
            document["intersection"] = self.intersection.to_json()
        return document


@dataclass(frozen=True)
class Intersection:
    """What is left of the first release for a reader who can match its rows to the others'.

    By column: the cells that every release hides, and those of them narrowed to the true value.
    """

    remainder: Audit
    hidden_in_all: dict[str, int]
    revealed: dict[str, int]

    @property
    def hidden_in_all_cells(self) -> int:
        return sum(self.hidden_in_all.values())

    @property
    def revealed_cells(self) -> int:
        return sum(self.revealed.values())

    def to_json(self) -> dict[str, Any]:
        left = self.remainder
        return {
            "hidden_in_all": self.hidden_in_all_cells,
            "revealed_cells": self.revealed_cells,
            **Protection.to_json(left),
            "rows_with_nothing_hidden": left.rows_with_nothing_hidden,
            "crowds": left.crowds.to_json(),
            "columns": {
                name: {"hidden_in_all": self.hidden_in_all[name], "revealed_cells": count}
                | left.columns[name].figures()
                for name, count in self.revealed.items()
            },
        }
