"""What an audit finds. All of it is private."""

from __future__ import annotations

import html
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from dilute.audits import wording
from dilute.audits.crowds import Crowds, GroupFigures, Identification
from dilute.audits.guessing import Disclosure, Guesses
from dilute.audits.hiding import Hiding
from dilute.audits.links import Link
from dilute.audits.public import RangeEnds
from dilute.audits.rules import RuleRanges, closest_to_passing
from dilute.audits.utility import Utility
from dilute.releases.manifest import Manifest
from dilute.releases.verdict import Verdict
from mining.rule import Rule
from mining.rules import describe

_NEAR_RULES = 10


@dataclass(frozen=True, kw_only=True)
class Protection:
    """The figures of one column or of all. `guesses` is None if no hidden cell was tried.

    `undeniable_cells` are hidden cells on which no two witnesses were found to differ, and
    `deducible_cells` those of them on which all witnesses are proved to agree.
    """

    cells: int
    hidden_cells: int
    bits: float
    undeniable_cells: int
    deducible_cells: int
    guesses: Guesses | None

    @property
    def hidden_share(self) -> float:
        return self.hidden_cells / max(self.cells, 1)

    @property
    def guess_rate(self) -> float | None:
        """The share of hidden cells that the best reader gets right."""
        return self.guesses.best.value if self.guesses else None

    @property
    def missed_cells(self) -> int:
        """About how many hidden cells the best reader gets wrong."""
        return round(self.hidden_cells * (1 - self.guesses.best.value)) if self.guesses else 0

    @property
    def cells_guessed_from_counts(self) -> int | None:
        """About how many more hidden cells the published counts let a public reader guess."""
        if not (self.guesses and self.guesses.public_with_counts):
            return None
        gain = self.guesses.public_with_counts.value - self.guesses.public.value
        return round(self.hidden_cells * gain)

    def figures(self) -> dict[str, Any]:
        return {
            "cells": self.cells,
            "hidden_cells": self.hidden_cells,
            "hidden_share": self.hidden_share,
            "bits": self.bits,
            "undeniable_cells": self.undeniable_cells,
            "deducible_cells": self.deducible_cells,
            "guess_rate": self.guess_rate,
            "missed_cells": self.missed_cells,
        }

    def to_json(self) -> dict[str, Any]:
        return self.figures() | {
            "guesses": self.guesses and self.guesses.to_json(),
            "cells_guessed_from_counts": self.cells_guessed_from_counts,
        }


@dataclass(frozen=True)
class DecisionFigures:
    """The rows with one decision. A figure is None if no such row was tried for it.

    `mean_risk` is that of re-identification by the quasi-identifiers.
    """

    rows: int
    hidden_share: float
    decision_hidden_share: float
    guess_rate: float | None
    singled_out: float | None
    mean_risk: float | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Protection):
    """The audit of a release. Given several, it is of the first, and holds the `others`.

    identification: for a reader who knows the quasi-identifiers, `before` and `after`: group sizes,
        `highest_risk`, `mean_risk`, and whose decision or sensitive value can be `looked_up`. None
        if no quasi-identifier is named, as is `stated_groups` if the manifest promises no groups.
    crowds: for a reader who knows a whole row, the shares `singled_out` and `decision_shown`.
    disclosure: for the decision and each sensitive column, the share of all rows read or guessed
        right: as `released`, and were that column alone left `blank`.
    by_decision: hiding, guessing and risk among the rows of each decision.
    hidden_share, bits: hidden cells among the known ones, and the sum of log2 of their sizes.
    guess_rate, missed_cells, guesses: how the readers do on hidden cells.
    cells_guessed_from_counts: how many more the published counts let a public reader guess.
    undeniable_cells, deducible_cells: hidden cells on which no two witnesses were found to differ,
        and those of them that are proved deducible.
    columns: the figures from `hidden_share` to here, for each column.
    bare_columns, rows_with_nothing_hidden: columns with under 5% hidden, and rows left as they are.
    range_ends: by ordered column and size of set, how often the truth is at each end.
    links: pairs of columns where, in a tenth of the rows or more, one predicts the other at least
        90% of the time and far better than chance.
    utility: `rules_kept`; and of a sample, `crosstab_error` and `auc` beside `original_auc`.
    rules (`rule_ranges` in JSON), near_rules: each rule's figures before and after, and the
        implications that come closest to passing.
    """

    decision: str
    manifest: Manifest
    verdict: Verdict
    pairing_known: bool
    keeps_order: bool
    columns: dict[str, Protection]
    bare_columns: tuple[str, ...]
    rows_with_nothing_hidden: int
    crowds: Crowds
    identification: Identification | None
    stated_groups: GroupFigures | None
    disclosure: dict[str, Disclosure]
    by_decision: dict[str, DecisionFigures]
    utility: Utility
    range_ends: tuple[RangeEnds, ...]
    links: tuple[Link, ...]
    rules: RuleRanges
    steps: tuple[str, ...]
    notes: tuple[str, ...]
    hiding: Hiding = field(compare=False)
    name: str | None = None
    others: tuple[Audit, ...] = ()
    intersection: Intersection | None = None

    def __repr__(self) -> str:
        return f"Audit({', '.join(f'{name}={x}' for name, x in self.figures().items())})"

    def _repr_html_(self) -> str:
        """For a notebook: figures by column, and no row of the table."""
        sentences = [wording.verdict(self), *wording.concerns(self)]
        headline, *concerns = map(html.escape, sentences)
        table = self.to_frame().to_html(index=False, na_rep="-", float_format="{:,.2f}".format)
        items = "".join(f"<li>{concern}</li>" for concern in concerns)
        return f"<div class='tex2jax_ignore'><p><b>{headline}</b></p><ul>{items}</ul>{table}</div>"

    @cached_property
    def near_rules(self) -> tuple[Rule, ...]:
        """The implications of the original that come closest to passing."""
        blocks, thresholds = self.verdict.rules.blocks, self.verdict.thresholds
        closest = closest_to_passing(blocks, thresholds, _NEAR_RULES)
        return tuple(describe(blocks, closest, thresholds))

    @property
    def rows(self) -> int:
        return len(self.hiding.original)

    @property
    def valid(self) -> bool:
        """Does every release audited keep the guarantee?"""
        return self.verdict.valid and all(other.valid for other in self.others)

    @property
    def rules_hold(self) -> bool:
        """Has this release the original's rules, and no more others than its budget?"""
        return not self.verdict.lost and len(self.verdict.unexpected) <= self.verdict.budget

    @property
    def decision_hidden_share(self) -> float:
        return self.columns[self.decision].hidden_share

    def to_frame(self) -> pd.DataFrame:
        """The main figures, one row per column."""
        return pd.DataFrame([{"column": n, **c.figures()} for n, c in self.columns.items()])

    def to_json(self) -> dict[str, Any]:
        document = {
            "release": self.name,
            "valid": self.valid,
            "faults": list(self.verdict.faults),
            "pairing": "true" if self.pairing_known else "drawn",
            "keeps_order": self.keeps_order,
            "rows": self.rows,
            **super().to_json(),
            "decision": self.decision,
            "decision_hidden_share": self.decision_hidden_share,
            "bare_columns": list(self.bare_columns),
            "rows_with_nothing_hidden": self.rows_with_nothing_hidden,
            "crowds": self.crowds.to_json(),
            "identification": self.identification and self.identification.to_json(),
            "stated_groups": self.stated_groups and asdict(self.stated_groups),
            "disclosure": {name: asdict(shares) for name, shares in self.disclosure.items()},
            "by_decision": {value: asdict(rows) for value, rows in self.by_decision.items()},
            "utility": asdict(self.utility),
            "columns": {name: column.to_json() for name, column in self.columns.items()},
            "range_ends": [asdict(ends) for ends in self.range_ends],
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
            "identification": left.identification and left.identification.to_json(),
            "columns": {
                name: {"hidden_in_all": self.hidden_in_all[name], "revealed_cells": count}
                | left.columns[name].figures()
                for name, count in self.revealed.items()
            },
        }
