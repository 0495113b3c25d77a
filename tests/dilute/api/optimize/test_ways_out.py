"""A refusal ends with a command that works: each test runs what it is advised."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from tests.studying import PAPER

EFFORT = "--seed 0 --work-limit 0.5 --out r.csv --force"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Three towns of 8 people, whose age alone settles `d`. One person's team is unknown."""
    monkeypatch.chdir(tmp_path)
    rows = [
        (town, 20 + 10 * (n // 2), "xy"[n % 2], "old" if n >= 4 else "young")
        for town in "abc"
        for n in range(8)
    ]
    people = pd.DataFrame(rows, columns=["town", "age", "my team", "d"])
    people.loc[0, "my team"] = "?"
    people.to_csv("people.csv", index=False)


def run(arguments):
    return CliRunner().invoke(program, arguments, catch_exceptions=False)


def advice(command):
    """The refusal's JSON, once every way out in it has been followed."""
    refused = run(f"optimize {command} {EFFORT} --json")
    assert (refused.exit_code, Path("r.csv").exists()) == (1, False)
    found = json.loads(refused.stdout)
    assert found["try"] == found["ways_out"][0]["try"]
    assert shlex.split(refused.stderr.splitlines()[-1]) == ["dilute", *found["ways_out"][-1]["try"]]
    for way in found["ways_out"]:
        assert run(way["try"]).exit_code == 0, way
    return found, [shlex.join(way["try"]) for way in found["ways_out"]]


PEOPLE = "people.csv --decision d --accuracy 1 --support 0.1 --max-length 1 --objective least"


def test_a_share_is_lowered_to_what_was_reached_and_a_budget_is_advised_where_it_helps():
    found, (lower, budget) = advice(f"{PAPER} --hide B=0.75")
    (shortfall,) = found["shortfalls"]
    assert shortfall["reached"] < shortfall["needed"] == 6
    assert 0 < float(re.search(r"--hide B=(\S+)", lower)[1]) * 8 <= shortfall["reached"]
    assert "--hide B=0.75 --budget min" in budget
    assert "unexpected rule" in found["ways_out"][1]["gives_up"]


def test_no_budget_is_advised_where_no_decoy_would_do():
    found, commands = advice(f"{PAPER} --hide A=0.2 --min-set 9")
    assert found["proved"]
    assert "--min-set 2" in commands[0]
    assert not any("--budget" in command for command in commands if "--min-set 9" in command)


def test_a_smaller_group_or_fewer_bins():
    wishes = "--bins age=4 --allow-copy age --quasi age --keep age --min-group 8"
    _, commands = advice(f"{PEOPLE} {wishes}")
    assert "--bins age=2" in commands[0]
    assert any("--min-group 4" in command for command in commands)


def test_less_diversity():
    wishes = "--as-is --quasi age --keep age --sensitive d --min-diversity 2 --objective cells"
    _, commands = advice(f"{PEOPLE} {wishes}")
    assert any("--min-diversity 1" in command for command in commands)


def test_a_column_that_a_model_file_names_is_left_out_of_the_release():
    Path("m.toml").write_text(
        'table = "people.csv"\ndecision = "d"\nas_is = true\nobjective = "least"\n'
        'quasi = ["Town", "My Team"]\nordered."my team" = ["x", "y"]\n'
    )
    _, (command,) = advice("m.toml")
    assert "--drop 'my team' --quasi Town " in command
    assert list(pd.read_csv("r.csv")) == ["town", "age", "d"]


def test_nothing_is_advised_that_was_not_seen_to_work():
    refused = run(f"optimize {PEOPLE} --as-is --quasi 'my team' {EFFORT} --json")
    assert (refused.exit_code, json.loads(refused.stdout)["try"]) == (1, None)


def test_in_python_the_advice_is_keywords():
    with pytest.raises(dilute.RequirementError) as refusal:
        dilute.optimize(PAPER, min_per_row=4, keep="D", seed=0, work_limit=0.5)
    error = refusal.value
    assert error.shortfalls[0].needed == 8
    assert "min_per_row=" in str(error)
    assert "--" not in str(error)
    assert dilute.optimize(PAPER, **error.keywords).hidden_cells


def test_the_least_budget_is_one_under_which_the_hidden_cells_stay_hidden():
    # There is a release with no unexpected rule, but under a budget of 0 its ages are deducible.
    wishes = "--as-is --quasi age --sensitive d --min-diversity 2 --budget min"
    assert json.loads(run(f"optimize {PEOPLE} {wishes} {EFFORT} --json").stdout)["budget"] > 0
