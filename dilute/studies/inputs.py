"""What a study was made from, so that it is only ever resumed with the same inputs."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from dilute.errors import spelling
from dilute.options.optimize import SearchOptions
from dilute.options.preparing import TableOptions
from dilute.options.study import StudyOptions
from dilute.preparation.prepared import Prepared

_TABLE = "table"
_SWEPT = "(swept)"


def fingerprint(prepared: Prepared, options: StudyOptions) -> dict[str, str]:
    """All that the points share. Lists may grow, so the values of swept options are left out."""
    names = [n for n in SearchOptions.definitions() if n not in TableOptions.definitions()]
    return {_TABLE: _digest(prepared)} | {
        name: _SWEPT if name in options.sweep else _plain(getattr(options, name)) for name in names
    }


def changes(before: dict[str, str], now: dict[str, str]) -> list[str]:
    """What differs between two fingerprints, in words."""
    return [
        "the table or its preparation" if name == _TABLE else spelling(name)
        for name in before | now
        if before.get(name) != now.get(name)
    ]


def _plain(value: Any) -> str:
    return json.dumps(float(value) if type(value) is int else value, default=float)


def _digest(prepared: Prepared) -> str:
    """By content, so that a moved file still resumes and an edited hierarchy does not."""
    digest = hashlib.sha256(json.dumps([prepared.decision, prepared.recipe.to_json()]).encode())
    for column in (*prepared.raw.columns, *prepared.table.columns):
        digest.update(json.dumps([column.name, column.domain, len(column)]).encode())
        digest.update(column.codes.tobytes())
        digest.update(column.sets.tobytes())
    return digest.hexdigest()
