"""What dilute 0.1.0 wrote still opens whole. Never write the files in tests/stored anew."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import dilute
from dilute.releases.manifest import Manifest
from tests.files import STORED
from tests.studying import in_this_process


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def test_a_release_with_bins_pooling_an_order_and_a_hierarchy():
    release, stored = dilute.read_release("release.csv"), Path("release.manifest.json").read_text()
    assert release.to_frame().equals(pd.read_csv("release.csv", dtype=str))
    migrated, old = json.loads(release.manifest.to_bytes()), json.loads(stored)
    assert Manifest.from_bytes(release.manifest.to_bytes(), "it") == release.manifest
    recipe, old_recipe = migrated.pop("preparation"), old.pop("preparation")
    assert migrated.items() >= (old | {"format_version": 2, "groups": None}).items()
    for key in ("pooled", "ordered", "hierarchies"):
        assert recipe[key] == old_recipe[key] and recipe[key]
    assert recipe["bins"]["age"].items() >= old_recipe["bins"]["age"].items()
    assert not release.manifest.no_deducible_cells

    verdict = dilute.verify("clinic.csv", "release.csv")
    assert (verdict.valid, len(verdict.rules), len(dilute.mine("release.csv"))) == (True, 4, 4)
    audit = dilute.audit("clinic.csv", "release.csv")
    assert (audit.valid, audit.hidden_cells) == (True, 206)


def test_model_files():
    assert dilute.verify("clinic.toml", "release.csv")
    assert len(dilute.mine("init.toml")) == 6  # as its comment says
    result = dilute.optimize("clinic.toml", work_limit=0.02, objective="cells")
    assert result.published.domains == dilute.read_release("release.csv").domains


@in_this_process()
def test_a_study_resumes_and_grows():
    before = {path: path.read_bytes() for path in Path("study/points").rglob("*.*")}
    old = pd.read_csv("study/results.csv")
    with pytest.raises(dilute.InputError, match="changed: the table or its preparation"):
        dilute.study("clinic.toml", budget=[0, 1], out="study", drop="smoker", weight={})
    study = dilute.study("clinic.toml", budget=[0, 1, 2], out="study", jobs=1)
    assert [point.resumed for point in study.outcomes] == [True, True, False]
    results = pd.read_csv("study/results.csv")
    assert results[old.columns].head(2).equals(old)
    assert results.version.tolist() == ["0.1.0", "0.1.0", dilute.__version__]
    assert "dilute 0.1.0 made 2 of these" in study.page.read_text()
    assert all(dilute.verify("clinic.csv", run.folder / "release.csv") for run in study.finished)
    assert before == {path: path.read_bytes() for path in before}
    assert json.loads(Path("study/study.json").read_text())["dilute_study"] == 2
