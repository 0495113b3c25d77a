"""Run anonypy or anjana on adult-binned, for `experiments.anonymisers`.

anjana pins versions of numpy and pandas that dilute cannot use, so this file runs under another
interpreter and imports nothing from the project. It reads the quasi-identifiers as CSV on standard
input, and prints JSON: the tool's CPU seconds, and the values that each cell now allows.
"""

import json
import sys
import time

import pandas as pd
from anjana.anonymity import k_anonymity
from anonypy.mondrian import Mondrian

ANY = "*"
SUPPRESSED_PERCENT = 5

# Each level lists groups of values. One that is in no group of a level joins its "rest".
HIERARCHIES = {
    "age": [[("17-24", "25-34"), ("35-44", "45-54")]],
    "education": [
        [
            ("HS-grad",),
            ("Some-college", "Assoc-acdm", "Assoc-voc"),
            ("Bachelors",),
            ("Masters", "Prof-school", "Doctorate"),
        ],
        [
            (
                *("Some-college", "Assoc-acdm", "Assoc-voc"),
                *("Bachelors", "Masters", "Prof-school", "Doctorate"),
            )
        ],
    ],
    "marital-status": [[("Married-civ-spouse", "Married-AF-spouse"), ("Never-married",)]],
    "race": [[("White",)]],
    "sex": [],
    "native-country": [[("United-States",)]],
}


def mondrian(table: pd.DataFrame, quasi: list[str], k: int) -> pd.DataFrame:
    """anonypy's release shows, for each partition, the set of its values in each column."""
    partitions = Mondrian(table.astype("category"), quasi).partition(k)
    number = pd.Series({row: i for i, rows in enumerate(partitions) for row in rows}).sort_index()
    groups = table.groupby(number)
    return pd.DataFrame({name: number.map(groups[name].unique().map(sorted)) for name in quasi})


def hierarchies(table: pd.DataFrame, quasi: list[str], k: int) -> pd.DataFrame:
    """A row that anjana drops counts as one whose cells are all blanked."""
    levels = {name: _levels(name, sorted(table[name].unique())) for name in quasi}
    as_dicts = {name: dict(level) for name, level in levels.items()}
    kept = k_anonymity(table.assign(row=table.index), [], quasi, k, SUPPRESSED_PERCENT, as_dicts)
    labels = kept.set_index("row")[quasi].reindex(table.index, fill_value=ANY)
    return pd.DataFrame({name: labels[name].map(_meanings(levels[name])) for name in quasi})


def _levels(name: str, domain: list[str]) -> pd.DataFrame:
    """Each value's label at each level, from itself up to `ANY`."""
    levels = [domain]
    for level, groups in enumerate(HIERARCHIES[name]):
        group_of = {value: index for index, group in enumerate(groups) for value in group}
        assert group_of.keys() <= set(domain), f"{name} has other values than its hierarchy"
        levels.append([f"level {level}, {group_of.get(value, 'rest')}" for value in domain])
    return pd.DataFrame(dict(enumerate([*levels, [ANY] * len(domain)])))


def _meanings(levels: pd.DataFrame) -> dict[str, list[str]]:
    return {
        label: list(rows[0]) for level in levels for label, rows in levels.groupby(levels[level])
    }


def main() -> None:
    tool, k = {"anonypy": mondrian, "anjana": hierarchies}[sys.argv[1]], int(sys.argv[2])
    table = pd.read_csv(sys.stdin, dtype=str, keep_default_na=False)
    started = time.process_time()
    cells = tool(table, list(table.columns), k)
    json.dump(
        {"seconds": time.process_time() - started, "cells": cells.to_dict("list")}, sys.stdout
    )


if __name__ == "__main__":
    main()
