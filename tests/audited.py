"""Small originals and releases for the tests of audits and reports."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from dilute.audits.examining import examine
from dilute.audits.hiding import Hiding
from dilute.preparation.prepared import Prepared
from dilute.preparation.recipe import Recipe
from dilute.releases.manifest import Manifest
from mining.table import Column, Table
from mining.thresholds import Thresholds

THRESHOLDS = Thresholds(Fraction("0.1"), Fraction("0.8"))


def hiding_of(original, released):
    """From cells by column name. Columns that `released` lacks are published as they are."""
    table = Table.of(original)
    cells = original | released
    widened = Table(tuple(Column.of(c.name, cells[c.name], c.domain) for c in table.columns))
    return Hiding.of(table, widened)


def hiding_of_rows(original, released):
    """From the oracles' rows. Columns are c0, c1, ... and the decision `d`."""
    names = [*(f"c{index}" for index in range(len(original[0]) - 1)), "d"]
    tables = (zip(names, zip(*rows, strict=True), strict=True) for rows in (original, released))
    return hiding_of(*map(dict, tables))


def widen_at_random(random, rows, share):
    domains = [sorted(frozenset().union(*column)) for column in zip(*rows, strict=True)]
    return [
        tuple(
            cell | {random.choice(domain)} if random.random() < share else cell
            for cell, domain in zip(row, domains, strict=True)
        )
        for row in rows
    ]


def noise(rows, columns, seed, values="ab"):
    """Independent, even columns c0, c1, ..."""
    rng = np.random.default_rng(seed)
    return {f"c{index}": rng.choice(list(values), rows).tolist() for index in range(columns)}


def audit_of(
    hiding, thresholds=THRESHOLDS, budget=0, steps=(), people=None, ordered=(), stated=None, **given
):
    """The audit with the true pairing. The last column is the decision.

    `stated` are fields of the manifest, and `given` are keywords of `examine`.
    """
    table = hiding.original
    recipe = Recipe(ranked={name: len(table[name].domain) for name in ordered})
    prepared = Prepared(table, table, table.names[-1], recipe, steps, people=people)
    manifest = replace(Manifest.of(prepared, thresholds, budget), **stated or {})
    given = {"pairing_known": True, "rng": np.random.default_rng(0), "seconds": 1} | given
    return examine(prepared, hiding.widened, manifest, **given)
