import json
import random
import re
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute import InputError
from dilute.cli.main import program
from dilute.options.optimize import OptimizeOptions
from experiments.make_example import write_example
from tests.preparing import frame_with

MODELS = Path(__file__).parents[3] / "models"


def run(*arguments):
    return CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False).stdout


def test_init_writes_a_model_that_gives_the_rules_it_counted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ("init", MODELS / "clinic.csv", "--decision", "Diagnosis", "--accuracy", "0.9")
    proposal = json.loads(run(*arguments, "--json"))
    roles = {column["name"]: column["role"] for column in proposal["columns"]}
    assert [roles[name] for name in ("patient_id", "age", "job")] == [
        "left out",
        "binned",
        "pooled",
    ]
    assert proposal["accuracy"] == 0.9
    assert len(dilute.mine("clinic.toml")) == proposal["rules"] >= 5
    assert Path("clinic.toml").stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="--force"):
        run(*arguments)


def test_init_repeats_options_and_its_suggested_lines_work(tmp_path):
    odd = 'pay "net"\\\x1b[31m\nsupport = 1'
    frame = frame_with(**{odd: [n % 70 for n in range(200)], "y": [n % 31 for n in range(200)]})
    frame["d"] = ["low" if n % 70 < 25 else "high" for n in range(200)]
    frame.to_csv(tmp_path / "t.csv", index=False)
    model = tmp_path / "m.toml"
    options = {"decision": "d", "edges": "y=7,9", "bins": 4, "ordered": ["noise=c,b,a"]}
    options |= {"quasi": "noise", "sensitive": odd}
    proposal = dilute.init(tmp_path / "t.csv", out=model, **options)
    model.write_text(re.sub(r"(?m)^# (\S.* = [\[\dt])", r"\1", model.read_text()))
    assert tomllib.loads(model.read_text())["table"] == "t.csv"
    assert OptimizeOptions.load(model, {})[1].min_per_row == 1
    assert OptimizeOptions.load(model, {})[1].publish_counts
    assert dilute.prepare(model).recipe == proposal.prepared.recipe


def test_init_proposes_groups_and_rules_for_the_rarer_decision_too(tmp_path):
    rng = random.Random(0)
    choices = {"Alter": range(18, 66), "q2": "MF", "Beruf": "abcd", "Gehalt": range(900, 9000)}
    choices |= {"JobSatisfaction": "1234", "overtime": "yn", "travel": "pqr"}
    frame = pd.DataFrame({name: rng.choices(values, k=1500) for name, values in choices.items()})
    restless = (frame.overtime == "y") & (frame.Alter < 30)
    frame["left"] = [("no", "yes")[rng.random() < (0.65 if r else 0.08)] for r in restless]
    frame.to_csv(tmp_path / "staff.csv", index=False)
    proposal = dilute.init(tmp_path / "staff.csv", decision="left", out=tmp_path / "m.toml")
    _, options = OptimizeOptions.load(proposal.path, {})
    assert (options.quasi, options.sensitive) == (("Alter", "q2", "Beruf"), ("Gehalt",))
    assert "min_group = 5" in proposal.path.read_text() and "Alter" not in repr(proposal)
    assert {rule["then"] for rule in dilute.mine(proposal.path).to_json()["rules"]} == {"no", "yes"}
    few = dilute.init(frame.head(80), decision="left")
    assert few.options["quasi"] == ["Alter", "q2"]  # with the job, most would be alone


def test_prepare_writes_the_table_in_its_original_order(tmp_path):
    out = tmp_path / "prepared.csv"
    assert "left out" in run("prepare", MODELS / "clinic.toml", "--out", out)
    written, original = (pd.read_csv(p, na_filter=False) for p in (out, MODELS / "clinic.csv"))
    assert list(written) == list(original)[1:]
    assert written.diagnosis.equals(original.diagnosis)
    assert "judge" not in set(written.job)


def test_prepare_never_writes_where_a_model_puts_its_release(tmp_path):
    model = tmp_path / "m.toml"
    table = (MODELS / "paper.csv").as_posix()
    model.write_text(f'table = "{table}"\ndecision = "D"\nout = "release.csv"\n')
    dilute.prepare(model)
    assert list(tmp_path.iterdir()) == [model]


def test_the_example_is_what_its_script_generates(tmp_path):
    write_example(tmp_path / "clinic.csv")
    assert (tmp_path / "clinic.csv").read_text() == (MODELS / "clinic.csv").read_text()


@pytest.mark.parametrize("model", sorted(MODELS.glob("*.toml")), ids=lambda path: path.stem)
def test_every_model_has_a_handful_of_rules(model):
    OptimizeOptions.load(model, {})
    assert 5 <= len(dilute.mine(model)) <= 12
