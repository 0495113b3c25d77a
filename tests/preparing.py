"""Small raw tables for the tests of preparation."""

import json
import random

import pandas as pd

from dilute.options.preparing import TableOptions
from dilute.options.reading import ReadingOptions
from dilute.preparation.prepared import load, rebuild
from dilute.preparation.recipe import Recipe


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


def draws(make, rows=300, seed=0):
    """`make(rng)` for each row."""
    rng = random.Random(seed)
    return [make(rng) for _ in range(rows)]


def public_part(prepared):
    domains = {column.name: column.domain for column in prepared.table.columns}
    return json.dumps({"recipe": prepared.recipe.to_json(), "domains": domains}, ensure_ascii=False)


def rebuilt(source, prepared):
    """The table as `verify` gets it, from the public part alone."""
    public = json.loads(public_part(prepared))
    recipe = Recipe.from_json(public["recipe"])
    assert recipe == prepared.recipe
    return rebuild(source, ReadingOptions(), recipe, prepared.decision, public["domains"])


def released(cells, heading="x", **options):
    """What becomes of one column's cells. The recipe must give the same."""
    frame = frame_with(**{heading: cells})
    prepared = prepare(frame, **options)
    result = cells_of(prepared.table, heading)
    assert cells_of(rebuilt(frame, prepared).table, heading) == result
    return result
