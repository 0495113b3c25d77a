import json
import stat

import numpy as np
import pandas as pd
import pytest

import dilute
from tests.files import STORED
from tests.studying import PAPER, in_this_process

TABLE = PAPER.with_suffix(".csv")
OPTIONS = {"budget": [0, 2], "objective": "cells,uncertainty", "seed": 1, "work_limit": 0.3}


@pytest.fixture(scope="module", autouse=True)
def quickly():
    with in_this_process():
        yield


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return dilute.study(PAPER, out=tmp_path_factory.mktemp("study"), **OPTIONS)


def test_results_describe_verified_releases(study):
    results = pd.read_csv(study.folder / "results.csv")
    assert len(results) == 4
    assert results[["bound", "guess_rate", "seconds"]].notna().all(axis=None)
    for row in results.itertuples():
        release = study.folder / row.release
        verdict = dilute.verify(TABLE, release)
        assert verdict.valid
        assert row.unexpected_rules == len(verdict.unexpected) <= row.budget
        assert row.hidden_cells == release.read_text().count("{")


def test_the_objective_never_falls_as_the_budget_grows(study):
    results = study.to_frame()
    assert results[results.objective == "cells"].objective_value.is_monotonic_increasing
    hidden = results[results.objective == "cells"].hidden_cells.tolist()
    assert hidden[-1] > hidden[0] == 13


def test_the_folder_is_private_and_says_so(study):
    assert "intersect" in (study.folder / "PRIVATE.txt").read_text()
    for path in (study.folder, *study.folder.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)


def test_the_versions_that_made_it_are_recorded(study):
    for path in (study.folder / "study.json", study.finished[0].folder / "point.json"):
        versions = json.loads(path.read_text())["versions"]
        assert (versions["dilute"], versions["numpy"]) == (dilute.__version__, np.__version__)


def test_the_same_table_resumes_wherever_it_comes_from(study):
    model = {"decision": "D", "as_is": True, "support": 0.1, "accuracy": 1}
    again = dilute.study(pd.read_csv(TABLE), out=study.folder, **model, **OPTIONS)
    assert all(point.resumed for point in again.outcomes)
    assert again.to_frame().equals(study.to_frame())


def test_a_changed_cell_or_option_is_noticed(study):
    changed = pd.read_csv(TABLE)
    changed.loc[0, "C"] = 2
    model = {"decision": "D", "as_is": True, "support": 0.2, "accuracy": 1}
    with pytest.raises(
        dilute.InputError, match=r"changed: the table or its preparation, support\)"
    ):
        dilute.study(changed, out=study.folder, **model, **OPTIONS)


def test_groups_are_swept_and_each_release_keeps_its_own(tmp_path):
    table = STORED / "clinic.csv"
    options = {"decision": "diagnosis", "support": 0.08, "accuracy": 0.7, "work_limit": 0.2}
    groups = {"quasi": ["age", "smoker"], "min_group": [2, 10], "budget": [0, 1]}
    options |= {"objective": "least", "publish_counts": True, "seed": 0}
    results = dilute.study(table, out=tmp_path, **options, **groups).to_frame()
    for row in results.itertuples():
        rows = pd.read_csv(tmp_path / row.release).groupby(["age", "smoker"]).size()
        assert rows.min() >= row.min_group and 0 < row.mean_risk <= 1 / row.min_group
        assert dilute.read_release(tmp_path / row.release).manifest.counts
    assert results.groupby("min_group").objective_value.is_monotonic_decreasing.all()


def test_bad_input_that_stops_every_point_leaves_no_folder(tmp_path):
    with pytest.raises(dilute.InputError, match="nothing"):
        dilute.study(PAPER, out=tmp_path / "study", keep="nothing")
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("out", "message"),
    [(None, "give out='FOLDER'"), ("release.csv", "give out='FOLDER'"), (PAPER.parent, "itself")],
)
def test_out_must_be_a_folder_of_its_own(out, message):
    with pytest.raises(dilute.InputError, match=message):
        dilute.study(PAPER, out=out)
