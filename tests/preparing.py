"""Small raw tables for the tests of preparation."""

import random

import pandas as pd

from dilute.options.preparing import TableOptions
from dilute.preparation.prepared import load


def frame_with(**columns):
    """The given columns as text, beside a harmless column `noise` and a decision `d`."""
    rows, rng = len(next(iter(columns.values()))), random.Random(0)
    extra = {
        "noise": random.Random(1).sample(["abc"[row % 3] for row in range(rows)], rows),
        "d": ["yes", "no"] + [rng.choice(["yes", "no"]) for _ in range(rows - 2)],
    }
    return pd.DataFrame(extra | {name: list(map(str, cells)) for name, cells in columns.items()})


def prepare(source, **options):
    return load(source, TableOptions.parse({"decision": "d"} | options))


def role_of(prepared, name):
    return next(role.kind for role in prepared.roles if role.name == name)


def cells_of(table, name):
    """Each row's value, set of values, or None."""
    cells = [table[name].cell(code) for code in table[name].codes]
    return [cell[0] if cell and len(cell) == 1 else cell and set(cell) for cell in cells]
