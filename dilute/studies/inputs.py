"""What a study was made from, so that it is only ever resumed with the same inputs."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from dilute.errors import named
from dilute.options.optimize import SearchOptions
from dilute.options.preparing import TableOptions
from dilute.options.study import StudyOptions
from dilute.preparation.prepared import Prepared

_TABLE = "table"
_SWEPT = "(swept)"
_SHAPES = ("ordered", "hierarchies")  # all that a recipe tells the search, beside the table itself


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that the points share. Lists may grow, so the values of swept options are left out."""

    prepared: Prepared
    options: StudyOptions

    def fingerprint(self) -> dict[str, str]:
        recipe, sweep = self.prepared.recipe.to_json(), self.options.sweep
        table = self._digest({key: recipe[key] for key in (*_SHAPES, "min_counts", "person")})
        return {_TABLE: table} | {
            name: _SWEPT if name in sweep else _plain(getattr(self.options, name))
            for name in _option_names()
        }

    def changes(self, stored: dict[str, Any], old_recipe: Any = None) -> list[str]:
        """What differs from a stored fingerprint, in words.

        An option that did not exist then counts as its default. Format 1 took the digest of a
        whole recipe as its manifests have it, so give one of those as `old_recipe`.
        """
        now, recipe = self.fingerprint(), self.prepared.recipe.to_json()
        before = {name: _plain(getattr(StudyOptions, name)) for name in _option_names()} | stored
        if isinstance(old_recipe, dict) and all(old_recipe.get(k) == recipe[k] for k in _SHAPES):
            now[_TABLE] = self._digest(old_recipe)
        return [
            "the table or its preparation" if name == _TABLE else named(name)
            for name in now
            if before.get(name) != now[name]
        ]

    def _digest(self, recipe: Any) -> str:
        """By content, so that a moved file still resumes and an edited hierarchy does not."""
        prepared = self.prepared
        digest = hashlib.sha256(json.dumps([prepared.decision, recipe]).encode())
        for column in (*prepared.raw.columns, *prepared.table.columns):
            digest.update(json.dumps([column.name, column.domain, len(column)]).encode())
            digest.update(column.codes.tobytes())
            digest.update(column.sets.tobytes())
        return digest.hexdigest()


def _option_names() -> list[str]:
    return [name for name in SearchOptions.definitions() if name not in TableOptions.definitions()]


def _plain(value: Any) -> str:
    return json.dumps(float(value) if type(value) is int else value, default=float)
