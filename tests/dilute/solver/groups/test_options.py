"""Groups from the options to the written file."""

import json
import random

import pandas as pd
import pytest

import dilute
from dilute.errors import InputError, RequirementError

OPTIONS = {"decision": "ill", "support": 0.2, "accuracy": 0.9, "seed": 0, "work_limit": 0.2}


def patients(rows=150):
    rng = random.Random(0)
    smokes = rng.choices(["yes", "no"], k=rows)
    return pd.DataFrame(
        {
            "town": rng.choices("ABCDE", k=rows),
            "job": rng.choices("pqrs", k=rows),
            "drug": rng.choices("xyz", k=rows),
            "diet": rng.choices("lm", k=rows),
            "smokes": smokes,
            "ill": smokes,
        }
    )


def optimize(frame, **options):
    return dilute.optimize(frame, **OPTIONS | {"as_is": True, "objective": "least"} | options)


def test_the_written_file_and_its_manifest_have_the_groups(tmp_path):
    frame, quasi = (
        patients().assign(country=["?"] * 20 + ["here"] * 130),
        ["town", "job", "country"],
    )
    asked = {"quasi": quasi, "min_group": 6, "sensitive": ["drug"], "min_diversity": 3}
    optimize(
        frame,
        **asked,
        as_is=False,
        allow_copy=["smokes"],
        keep_order=True,
        out=tmp_path / "out.csv",
    )
    groups = frame.groupby([cells for _, cells in pd.read_csv(tmp_path / "out.csv")[quasi].items()])
    assert groups.size().min() >= 6
    assert groups["drug"].nunique().min() == 3
    manifest = json.loads((tmp_path / "out.manifest.json").read_text())
    assert manifest["groups"] == asked | {"counts_people": False}


def test_groups_count_people_and_not_rows():
    frame = patients(60).rename_axis("who").reset_index().astype(str)
    frame = pd.concat([frame] * 5, ignore_index=True)
    release = optimize(frame, quasi=["town", "job"], person="who", keep_order=True).release
    assert frame.groupby([release["town"], release["job"]])["who"].nunique().min() >= 5


def test_a_sensitive_column_does_not_keep_the_others_from_being_hidden():
    asked = {"quasi": ["town", "job"], "sensitive": ["drug"], "objective": "cells"}
    widened = optimize(patients(), **asked).widened
    assert widened["drug"].wide.mean() > 0.5
    assert widened["diet"].wide.mean() > 0.25


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, r"2 cannot join any: \? stays \? in 'job'"),
        ({"quasi": ["town"], "keep": ["town"], "min_group": 35}, "'town' is kept"),
        ({"quasi": ["town"], "min_group": 151}, "the whole table"),
    ],
)
def test_a_refusal_names_what_no_widening_can_mend(options, reason):
    frame = patients()
    frame.loc[:1, "job"] = "?"
    with pytest.raises(RequirementError, match=reason) as refusal:
        optimize(frame, **{"quasi": ["town", "job"]} | options)
    assert refusal.value.proved


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"quasi": ["twon"]}, "'twon'"),
        ({"quasi": ["town"], "drop": ["town"]}, "left out"),
        ({"quasi": ["town"], "sensitive": ["diet"], "min_diversity": 3}, "2 values of 'diet'"),
    ],
)
def test_bad_columns_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        optimize(patients(), **options)
