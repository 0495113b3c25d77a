"""The public description that goes beside a release."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from dilute.errors import InputError
from dilute.options import values
from dilute.options.thresholds import ThresholdOptions
from dilute.preparation.prepared import Prepared
from dilute.preparation.recipe import Recipe
from mining.blocks import NONE, Blocks
from mining.compiled import Codes
from mining.thresholds import Thresholds

FORMAT_VERSION = 1


class StatedRule(NamedTuple):
    """A rule without its counts, which would be facts about the original."""

    condition: dict[str, str]
    decision: str


@dataclass(frozen=True)
class Manifest:
    """`domains` has the released columns, in order. `rules` are those of the release."""

    decision: str
    thresholds: Thresholds
    budget: int
    domains: dict[str, tuple[str, ...]]
    recipe: Recipe
    rules: tuple[StatedRule, ...]

    @classmethod
    def of(cls, prepared: Prepared, thresholds: Thresholds, budget: int) -> Manifest:
        """The manifest of any release of this table, before its rules are known."""
        domains = {column.name: column.domain for column in prepared.table.columns}
        return cls(prepared.decision, thresholds, budget, domains, prepared.recipe, ())

    def to_bytes(self) -> bytes:
        thresholds = self.thresholds
        document = {
            "format_version": FORMAT_VERSION,
            "decision": self.decision,
            "support": _exactly(thresholds.support),
            "accuracy": _exactly(thresholds.accuracy),
            "min_z": thresholds.min_z and _exactly(thresholds.min_z),
            "max_length": thresholds.max_length or "all",
            "budget": self.budget,
            "domains": self.domains,
            "preparation": self.recipe.to_json(),
            "rules": [{"if": rule.condition, "then": rule.decision} for rule in self.rules],
        }
        return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes, label: str) -> Manifest:
        try:
            document = json.loads(data)
            version = values.whole(1)(document["format_version"])
            if version == FORMAT_VERSION:
                return cls._from_document(document)
        except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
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
            tuple(_stated_rule(rule) for rule in document["rules"]),
        )
        mined = manifest.domains.keys() - manifest.recipe.passed_through
        if not manifest.domains.get(manifest.decision) or not {manifest.decision} < mined:
            raise ValueError("it lacks the domain of the decision, or of any other column")
        return manifest


def manifest_path(release: str | os.PathLike[str]) -> Path:
    """`NAME.manifest.json` for `NAME.csv`. Other suffixes stay, so `NAME.xlsx` is no release."""
    path = Path(release)
    name = path.stem if path.suffix.lower() == ".csv" else path.name
    return path.parent / f"{name}.manifest.json"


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
