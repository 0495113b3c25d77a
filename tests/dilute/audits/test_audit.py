"""`dilute.audit` and `dilute audit`, on files."""

import hashlib
import html
import json
import os
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import load
from mining.table import Column
from tests.files import publish

# Each person has a town of their own, so there is one pairing. The one rule is `job=x => yes`.
ORIGINAL = pd.DataFrame(
    {
        "town": list("hgfedcba"),
        "job": list("xxxxyzyz"),
        "pet": ["cat", "dog", "eel", "cat", "dog", "eel", "cat", "dog"],
        "ill": ["yes"] * 6 + ["no"] * 2,
    }
)
OPTIONS = {"decision": "ill", "support": 0.5, "accuracy": 1, "as_is": True}
PETS = ORIGINAL["pet"].tolist()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ORIGINAL.to_csv("people.csv", index=False)
    write_release("one.csv", [{"cat", "dog"}, {"cat", "dog"}, {"cat", "eel"}, *PETS[3:]])
    write_release("two.csv", [{"cat", "eel"}, {"cat", "dog"}, *PETS[2:]])


def write_release(name, pets):
    options = OptimizeOptions.parse(OPTIONS)
    prepared = load("people.csv", options)
    widened = prepared.table.replacing([Column.of("pet", pets, prepared.table["pet"].domain)])
    publish(prepared, widened, options.thresholds(), Path(name))


def run(*arguments):
    return CliRunner().invoke(program, ["audit", *arguments], catch_exceptions=False)


def test_a_release_with_a_manifest_needs_no_options():
    result = run("people.csv", "one.csv", "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["valid"], found["pairing"]) == (0, True, "drawn")
    assert (found["hidden_cells"], found["rows_with_nothing_hidden"]) == (3, 5)
    assert found["columns"]["pet"]["hidden_share"] == 3 / 8
    assert found["guesses"]["commonest"]["rate"] == pytest.approx(1 / 3)  # two ties and a miss
    assert found["bare_columns"] == ["town", "job", "ill"]
    assert found == dilute.audit("people.csv", "one.csv").to_json()


def test_the_summary_gives_the_verdict_and_admits_the_drawn_pairing():
    summary = run("people.csv", "one.csv").stdout
    assert "9% of the values are hidden" in summary
    assert "exactly the original's 1 rule for ill" in summary
    assert "drew one valid pairing" in summary


def test_two_releases_reveal_what_their_sets_share():
    found = dilute.audit("people.csv", "one.csv", "two.csv", report="both.html")
    together = found.to_json()["intersection"]
    assert [other.hidden_cells for other in found.others] == [2]
    assert [together[key] for key in ("hidden_in_all", "revealed_cells", "hidden_cells")] == [
        2,
        1,
        1,
    ]
    assert "recovers 1 of the 2" in Path("both.html").read_text(encoding="utf-8")
    assert "Together" in run("people.csv", "one.csv", "two.csv").stdout


def test_a_release_reveals_nothing_beside_itself():
    assert dilute.audit("people.csv", "one.csv", "one.csv").intersection.revealed_cells == 0


def test_frames_take_options_in_place_of_a_manifest():
    release = pd.read_csv("one.csv")
    frame = dilute.audit(ORIGINAL, release, **OPTIONS).to_frame()
    assert frame["hidden_cells"].tolist() == [0, 0, 3, 0]


def test_a_broken_guarantee_is_audited_and_exits_1():
    ORIGINAL.assign(pet="{cat|dog|eel}").to_csv("wide.csv", index=False)
    options = ["--decision", "ill", "--support", "0.5", "--accuracy", "1", "--as-is"]
    result = run("people.csv", "wide.csv", *options)
    assert result.exit_code == 1
    assert result.stdout.startswith("Do not publish: it has 3 unexpected rules")


def test_a_release_of_another_table_is_refused():
    other = ORIGINAL.assign(job=list("xxxxzyzy"))
    with pytest.raises(dilute.CheckError, match="do not pair off"):
        dilute.audit(other, "one.csv", report="page.html")
    assert not Path("page.html").exists()


@pytest.mark.parametrize("name", ["people.csv", "one.csv", "one.manifest.json"])
def test_a_report_never_replaces_an_input(name):
    with pytest.raises(dilute.InputError, match="is an input"):
        dilute.audit("people.csv", "one.csv", report=name, force=True)


def test_a_report_is_private_and_replaced_only_by_force():
    Path("page.html").write_text("signed")
    with pytest.raises(dilute.InputError, match="force=True"):
        dilute.audit("people.csv", "one.csv", report="page.html")
    dilute.audit("people.csv", "one.csv", report="page.html", force=True)
    assert "Release report" in Path("page.html").read_text(encoding="utf-8")
    assert os.name != "posix" or Path("page.html").stat().st_mode & 0o077 == 0


def test_the_report_of_a_model_file_is_left_alone():
    Path("model.toml").write_text('table = "people.csv"\nreport = "page.html"\nforce = true\n')
    assert dilute.audit("model.toml", "one.csv").hidden_cells == 3
    assert not Path("page.html").exists()


def test_the_report_names_each_file_by_its_hash():
    dilute.audit("people.csv", "one.csv", report="page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    for name in ("people.csv", "one.csv", "one.manifest.json", "one.readme.html"):
        digest = hashlib.sha256(Path(name).read_bytes()).hexdigest()
        assert [line for line in page.splitlines() if f">{name}<" in line and digest in line]
    assert f"dilute {dilute.__version__}" in page


def test_quasi_identifiers_can_be_named_for_any_release():
    summary = run("people.csv", "one.csv", "--quasi", "JOB", "--sensitive", "pet").stdout
    assert summary.startswith("Everyone is in a group of at least 2 people")
    assert "ill can be looked up from the quasi-identifiers for 4 of 8 people" in summary
    assert "right about pet" in summary
    by_pet = dilute.audit("people.csv", "one.csv", quasi="pet").identification
    # The 3 cats, 3 dogs and 2 eels fit 5, 4 and 2 released rows.
    risks = by_pet.before.mean_risk, by_pet.after.mean_risk
    assert risks == pytest.approx((3 / 8, (3 / 5 + 3 / 4 + 2 / 2) / 8))
    with pytest.raises(dilute.InputError, match="quasi"):
        dilute.audit("people.csv", "one.csv", quasi="name")


def test_a_person_column_can_be_named_for_any_release():
    ORIGINAL.assign(who=list("ppppqrst")).to_csv("visits.csv", index=False)
    found = dilute.audit("visits.csv", "one.csv", quasi="job", person="who").identification
    assert (found.people, found.after.people_by_crowd_size["1"]) == (5, 1)


def test_a_result_is_audited_with_its_true_pairing():
    result = dilute.optimize(
        ORIGINAL,
        **OPTIONS,
        hide="pet=0.1",
        objective="cells",
        work_limit=0.1,
        seed=0,
        out="made.csv",
    )
    alone, beside = dilute.audit(result, report="page.html"), dilute.audit(ORIGINAL, result)
    assert alone.to_json() == beside.to_json() | {"release": "made.csv"}
    assert (alone.pairing_known, alone.hidden_cells) == (True, result.hidden_cells)
    assert (
        hashlib.sha256(Path("made.csv").read_bytes()).hexdigest() in Path("page.html").read_text()
    )
    assert f"<bdi>{result.requirements[0].asked}<" in html.unescape(Path("page.html").read_text())
    assert not dilute.audit(ORIGINAL, result.release).pairing_known
    with pytest.raises(dilute.InputError, match="is an input"):
        dilute.audit(result, report="made.csv", force=True)
    for arguments, options in [((result,), {"support": 0.1}), (("people.csv",), {})]:
        with pytest.raises(dilute.InputError, match="give the original"):
            dilute.audit(*arguments, **options)


def test_a_notebook_shows_figures_and_names_as_text():
    frame = ORIGINAL.rename(columns={"pet": "<b>pet"})
    shown = dilute.audit(frame, frame, **OPTIONS)._repr_html_()
    assert shown.count("&lt;b&gt;pet") == 2  # as a bare column, and in the table
    assert "<b>pet" not in shown
    assert "eel" not in shown


def test_a_release_in_the_originals_order_is_called_out():
    frame = pd.concat([ORIGINAL] * 3)
    assert dilute.audit(frame, frame, **OPTIONS).keeps_order
    assert not dilute.audit(frame, frame.sort_values("town"), **OPTIONS).keeps_order
