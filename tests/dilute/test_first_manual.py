"""What the manual of version 0.1.0 shows keeps working: its options, commands and Python."""

import json
import shutil
from operator import attrgetter
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program

READING = "encoding separator sheet skip-rows no-header header-rows unknown keep-spellings json"
TABLE = (
    f"{READING} decision as-is drop category verbatim bins edges notation min-count allow-copy "
    "ordered hierarchy"
)
RULES = f"{TABLE} support accuracy min-z significance max-length"
SEARCH = (
    f"{RULES} hide hide-rows keep weight min-set min-per-row keep-certain objective budget "
    "time-limit work-limit seed out force"
)
OPTIONS = {
    "optimize": f"{SEARCH} report keep-order",
    "study": f"{SEARCH} scheduler jobs",
    "mine": f"{RULES} coverage certain then all digest top intervals max-ends missing test rows "
    "out force",
    "verify": f"{RULES} budget",
    "audit": f"{RULES} budget report force seed",
    "init": f"{RULES} out force",
    "prepare": f"{TABLE} out force",
    "sample": f"{READING} out seed force",
}

QUICKLY = "--seed 0 --work-limit 0.05"
PEOPLE = "people.csv --decision diagnosis --support 0.1 --max-length 2"
# Each command, and the keys that its --json is said to have.
SESSION = {
    "init people.csv --decision diagnosis": "",
    "prepare people.csv --decision diagnosis --out prepared.csv": "",
    f"optimize {PEOPLE} --out release.csv --hide job=0.1 --report report.html {QUICKLY}": (
        "cells hidden_cells rules unexpected_rules objective bound status phases guess_rate "
        "decision_hidden_share bare_columns rows_with_nothing_hidden seed seconds interrupted"
    ),
    f"optimize models/paper.toml --out paper.csv {QUICKLY}": "",
    "verify people.csv release.csv": "valid unexpected lost",
    "audit people.csv release.csv": (
        "hidden_share bits guess_rate guesses undeniable_cells bare_columns crowds links "
        "rows_with_nothing_hidden rule_ranges near_rules notes"
    ),
    "mine release.csv --certain --rows": "decision rows tested notes rules",
    "mine models/clinic.toml --intervals --top 3": "rules",
    "mine people.csv --decision diagnosis --top 10 --test people.csv": "rules",
    "sample release.csv --out sample.csv --seed 1": "",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(Path(dilute.__file__).parents[1] / "models", tmp_path / "models")
    monkeypatch.chdir(tmp_path)
    shutil.copy("models/clinic.csv", "people.csv")


def look_up(thing, attributes):
    return attrgetter(*attributes.split())(thing)


@pytest.mark.parametrize("command", OPTIONS)
def test_its_options(command):
    flags = {parameter.opts[0] for parameter in program.get_command(None, command).params}
    assert {f"--{name}" for name in OPTIONS[command].split()} <= flags


def test_its_commands():
    for command, keys in SESSION.items():
        done = CliRunner().invoke(program, f"{command} --json", catch_exceptions=False)
        assert done.exit_code == 0, command
        assert set(keys.split()) <= json.loads(done.stdout).keys(), command
    written = "people.toml prepared.csv release.manifest.json report.html sample.csv"
    assert set(written.split()) <= {path.name for path in Path().iterdir()}


@pytest.mark.filterwarnings("ignore:The release has no counts")
def test_its_python():
    frame = pd.read_csv("people.csv")
    prepared = dilute.prepare(frame, decision="diagnosis", edges={"age": [30, 45, 60]})
    assert prepared.to_frame()["age"].nunique() == 4
    assert prepared.steps

    options = dilute.init(frame, decision="diagnosis", support=0.1, max_length=2).options
    result = dilute.optimize(frame, **options, hide={"job": 0.1}, work_limit=0.05, out="r.csv")
    assert len(result.release) == len(dilute.sample("r.csv")) == len(frame)
    assert 0 < result.hidden_cells < result.cells
    assert result.objective <= result.bound
    look_up(result, "rules unexpected_rules status phases seed seconds interrupted")
    look_up(result.glance, "guess_rate decision_hidden_share bare_columns rows_with_nothing_hidden")

    verdict = dilute.verify(frame, "r.csv")
    assert verdict
    look_up(verdict, "valid faults rules unexpected lost")

    found = dilute.audit("people.csv", "r.csv")
    assert found.columns["job"].hidden_share >= 0.1
    assert len(found.to_frame()) == len(found.to_json()["columns"])
    look_up(found, "guess_rate crowds.singled_out")

    rules = dilute.mine(frame[:300], decision="diagnosis", top=10, test=frame[300:])
    assert len(rules.to_frame()) == 10
    look_up(rules[0], "condition z held_out.accuracy confirmed")

    with pytest.raises(dilute.RequirementError):
        dilute.optimize("models/paper.toml", hide="D", min_set=9, work_limit=0.05)


def test_its_study():
    study = dilute.study("models/paper.toml", budget=[0, 2], out="study", work_limit=0.05, jobs=1)
    columns = "cells hidden_cells rules unexpected_rules objective_value bound status guess_rate"
    assert {*columns.split(), "seconds", "release", "error"} <= set(study.to_frame())
    assert not study.failed
    for knee in study.knees:
        look_up(knee, "figures folder")
    assert Path("study/index.html").exists()
