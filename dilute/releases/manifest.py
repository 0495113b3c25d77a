"""The public description that goes beside a release."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from dilute.errors import InputError
from dilute.options import values
from dilute.options.thresholds import ThresholdOptions
from dilute.preparation.prepared import Prepared
from dilute.preparation.recipe import Recipe
from dilute.releases.parsing import Domains
from dilute.witnesses import Counts, Promises
from mining.blocks import NONE, Blocks
from mining.compiled import Codes
from mining.rule import write_condition
from mining.thresholds import Thresholds

FORMAT_VERSION = 2

# What format 1 lacks, as it is for a release that promises nothing more. Whether that release's
# original had sets is not known, and to assume so promises the least.
_SINCE_FORMAT_1 = {
    "groups": None,
    "no_deducible_cells": False,
    "had_sets": True,
    "counts": None,
    "rows": None,
}


class StatedRule(NamedTuple):
    """A rule without its counts, which would be facts about the original."""

    condition: dict[str, str]
    decision: str

    def __str__(self) -> str:
        return f"{write_condition(self.condition)} => {self.decision}"


@dataclass(frozen=True)
class StatedGroups:
    """What holds for rows that share `quasi` cells. `min_group` counts people, or else rows."""

    quasi: tuple[str, ...]
    min_group: int
    sensitive: tuple[str, ...]
    min_diversity: int
    counts_people: bool


@dataclass(frozen=True)
class Manifest:
    """`domains` has the released columns, in order. `rules` are those of the release.

    `had_sets` says that the original held sets already, so that no one table need pass every rule.
    """

    decision: str
    thresholds: Thresholds
    budget: int
    domains: dict[str, tuple[str, ...]]
    recipe: Recipe
    had_sets: bool
    rows: int | None
    rules: tuple[StatedRule, ...] = ()
    groups: StatedGroups | None = None
    no_deducible_cells: bool = False
    counts: Counts | None = None

    @classmethod
    def of(
        cls,
        prepared: Prepared,
        thresholds: Thresholds,
        budget: int,
        entries: Mapping[str, Any] | None = None,
    ) -> Manifest:
        """The manifest of any release of this table, before its rules are known.

        `entries` are what the problem's constraints promise, as they stand in the file.
        """
        columns = prepared.table.columns
        domains = {column.name: column.domain for column in columns}
        had_sets = any(column.wide.any() for column in columns)
        manifest = cls(
            prepared.decision,
            thresholds,
            budget,
            domains,
            prepared.recipe,
            had_sets,
            len(prepared.table),
        )
        return manifest._with_entries(entries or {})

    def promises(self) -> Promises:
        """What a reader of the public files knows about the original's mined columns."""
        least_counts = self.recipe.least_counts(self.domains)
        promises = Promises(self.thresholds, self.budget, least_counts, had_sets=self.had_sets)
        if self.groups is None:
            return promises
        constant = self.recipe.passed_through
        return replace(
            promises,
            quasi=tuple(name for name in self.groups.quasi if name not in constant),
            sensitive=tuple(name for name in self.groups.sensitive if name not in constant),
            min_diversity=self.groups.min_diversity,
        )

    def to_bytes(self) -> bytes:
        thresholds = self.thresholds
        document = {
            "format_version": FORMAT_VERSION,
            "rows": self.rows,
            "decision": self.decision,
            "support": _exactly(thresholds.support),
            "accuracy": _exactly(thresholds.accuracy),
            "min_z": thresholds.min_z and _exactly(thresholds.min_z),
            "max_length": thresholds.max_length or "all",
            "budget": self.budget,
            "groups": self.groups and asdict(self.groups),
            "no_deducible_cells": self.no_deducible_cells,
            "had_sets": self.had_sets,
            "domains": self.domains,
            "preparation": self.recipe.to_json(),
            "rules": [{"if": rule.condition, "then": rule.decision} for rule in self.rules],
            "counts": self.counts and self.counts.to_json(),
        }
        return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes, label: str) -> Manifest:
        try:
            document = json.loads(data)
            version = values.whole(1)(document["format_version"])
            if version == 1:  # Its original must be read as it was then.
                document["preparation"]["reading"]["version"] = 1
            if version <= FORMAT_VERSION:
                manifest = cls._from_document(document | (_SINCE_FORMAT_1 if version == 1 else {}))
                manifest.to_bytes()  # what cannot be written again, such as half a character, fails
                return manifest
        except RecursionError:
            raise InputError(f"{label} is damaged (nested too deeply); get a fresh copy") from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{label} is damaged ({cause}); get a fresh copy") from None
        raise InputError(f"{label} has format version {version}; upgrade dilute to read it")

    @classmethod
    def _from_document(cls, document: Mapping[str, Any]) -> Manifest:
        stated = {name: document[name] for name in ("support", "accuracy", "min_z", "max_length")}
        manifest = cls(
            values.text(document["decision"]),
            ThresholdOptions.parse(stated).thresholds(),
            values.whole(0)(document["budget"]),
            {name: _domain(domain) for name, domain in document["domains"].items()},
            Recipe.from_json(document["preparation"]),
            values.boolean(document["had_sets"]),
            None if document["rows"] is None else values.whole(1)(document["rows"]),
            tuple(_stated_rule(rule) for rule in document["rules"]),
        )
        mined = manifest.domains.keys() - manifest.recipe.passed_through
        if not manifest.domains.get(manifest.decision) or not {manifest.decision} < mined:
            raise ValueError("it lacks the domain of the decision, or of any other column")
        return manifest._with_entries({name: document[name] for name in _ENTRY_PARSERS})

    def _with_entries(self, entries: Mapping[str, Any]) -> Manifest:
        parsed = {k: _ENTRY_PARSERS[k](stored, self.domains) for k, stored in entries.items()}
        return replace(self, **parsed)


def state_rules(blocks: Blocks, implications: Codes) -> tuple[StatedRule, ...]:
    descriptors = [(column.name, value) for column in blocks.columns for value in column.domain]
    return tuple(
        StatedRule(dict(descriptors[n] for n in condition if n != NONE), descriptors[decision][1])
        for decision, *condition in implications.tolist()
    )


def same_rules(first: Iterable[StatedRule], second: Iterable[StatedRule]) -> bool:
    def keys(rules: Iterable[StatedRule]) -> set[object]:
        return {(frozenset(rule.condition.items()), rule.decision) for rule in rules}

    return keys(first) == keys(second)


def _exactly(number: Fraction) -> float | str:
    """A JSON number where its decimals are exact, and else a ratio such as "1/3"."""
    return float(number) if Fraction(repr(float(number))) == number else str(number)


def _domain(stored: Any) -> tuple[str, ...]:
    if not isinstance(stored, list) or len(set(values.texts(stored))) < len(stored):
        raise ValueError("a domain is not a list of different values")
    return values.texts(stored)


def _stated_rule(stored: Any) -> StatedRule:
    condition = {name: values.text(value) for name, value in stored["if"].items()}
    return StatedRule(condition, values.text(stored["then"]))


def _stated_groups(stored: Any, domains: Domains) -> StatedGroups | None:
    if stored is None:
        return None
    groups = StatedGroups(
        values.texts(stored["quasi"]),
        values.whole(1)(stored["min_group"]),
        values.texts(stored["sensitive"]),
        values.whole(1)(stored["min_diversity"]),
        values.boolean(stored["counts_people"]),
    )
    if not groups.quasi or not {*groups.quasi, *groups.sensitive} <= domains.keys():
        raise ValueError("its groups name no column, or one that is not released")
    return groups


_ENTRY_PARSERS: dict[str, Callable[[Any, Domains], Any]] = {
    "groups": _stated_groups,
    "no_deducible_cells": lambda stored, _: values.boolean(stored),
    "counts": lambda stored, domains: None if stored is None else Counts.from_json(stored, domains),
}
