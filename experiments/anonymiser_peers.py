"""Run anonypy or anjana on adult-binned, for `experiments.anonymisers`.

anjana pins versions of numpy and pandas that dilute cannot use, so this file runs under another
interpreter and imports nothing from the project. It reads a table as CSV on standard input. It
prints JSON: the seconds that the tool took, and the values that each condition cell now allows.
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
    "hours-per-week": [[("1-34", "35-40")]],
    "workclass": [
        [
            ("Private",),
            ("Federal-gov", "Local-gov", "State-gov"),
            ("Self-emp-inc", "Self-emp-not-inc"),
        ]
    ],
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
    "occupation": [
        [
            ("Exec-managerial", "Prof-specialty", "Tech-support"),
            ("Adm-clerical", "Sales"),
            (
                *("Craft-repair", "Farming-fishing", "Handlers-cleaners"),
                *("Machine-op-inspct", "Transport-moving"),
            ),
        ]
    ],
    "relationship": [[("Husband", "Wife"), ("Own-child", "Other-relative")]],
    "race": [[("White",)]],
    "sex": [],
    "native-country": [[("United-States",)]],
}


def mondrian(table: pd.DataFrame, conditions: list[str], k: int) -> pd.DataFrame:
    """anonypy's release shows, for each partition, the set of its values in each column."""
    partitions = Mondrian(table.astype("category"), conditions).partition(k)
    number = pd.Series({row: i for i, rows in enumerate(partitions) for row in rows}).sort_index()
    groups = table.groupby(number)
    return pd.DataFrame(
        {name: number.map(groups[name].unique().map(sorted)) for name in conditions}
    )


def hierarchies(table: pd.DataFrame, conditions: list[str], k: int) -> pd.DataFrame:
    """A row that anjana drops counts as one whose conditions are all blanked."""
    levels = {name: _levels(name, sorted(table[name].unique())) for name in conditions}
    as_dicts = {name: dict(level) for name, level in levels.items()}
    kept = k_anonymity(
        table.assign(row=table.index), [], conditions, k, SUPPRESSED_PERCENT, as_dicts
    )
    labels = kept.set_index("row")[conditions].reindex(table.index, fill_value=ANY)
    return pd.DataFrame({name: labels[name].map(_meanings(levels[name])) for name in conditions})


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
    started = time.perf_counter()
    cells = tool(table, list(table.columns[:-1]), k)
    json.dump(
        {"seconds": time.perf_counter() - started, "cells": cells.to_dict("list")}, sys.stdout
    )


if __name__ == "__main__":
    main()
