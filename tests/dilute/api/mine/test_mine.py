import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.options.preparing import TableOptions
from dilute.preparation.prepared import load
from mining import apriori
from tests.files import publish

PAPER = Path(__file__).parents[4] / "models" / "paper.toml"
PLAIN = {"decision": "d", "as_is": True}


def frame(**columns):
    return pd.DataFrame({name: cells.split() for name, cells in columns.items()})


def written(rules):
    return [str(rule) for rule in rules]


def run(*arguments):
    result = CliRunner().invoke(program, ["mine", *map(str, arguments)], catch_exceptions=False)
    return result.stdout


def test_the_seven_rules_of_table_1_with_their_objects():
    assert {str(rule): rule.rows for rule in dilute.mine(PAPER, rows=True)} == {
        "A=1 => 2": (3, 7),
        "A=3 => 1": (1, 4, 5),
        "B=2 => 2": (6, 7, 8),
        "A=2 & B=1 => 1": (2,),
        "A=2 & C=1 => 1": (2,),
        "A=2 & C=2 => 2": (6, 8),
        "B=1 & C=2 => 1": (4,),
    }


def test_then_all_and_length_choose_the_rules():
    assert written(dilute.mine(PAPER, then=2)) == ["B=2 => 2", "A=1 => 2", "A=2 & C=2 => 2"]
    assert len(dilute.mine(PAPER, max_length=1)) == 3
    longest = {
        r.decision for r in dilute.mine(PAPER, all=True, max_length="all") if len(r.condition) == 3
    }
    assert longest == {"1", "2"}
    assert written(dilute.mine(PAPER, coverage="3/8")) == ["A=3 => 1", "B=2 => 2"]


def test_top_needs_no_thresholds_but_keeps_those_given():
    table = frame(a="x x x y y y", d="1 1 2 2 2 1")
    assert not dilute.mine(table, **PLAIN)
    assert written(dilute.mine(table, top=2, **PLAIN)) == ["a=x => 1", "a=y => 2"]
    assert not dilute.mine(table, top=2, accuracy=0.7, **PLAIN)
    assert not dilute.mine(table, digest=True, significance=0.05, **PLAIN)


def test_missing_cells_are_unknown_unless_they_are_a_value():
    table = frame(a="x x ? y {x|y}", d="1 1 2 2 2")
    (rule,) = dilute.mine(table, then="2", rows=True, **PLAIN)
    assert (str(rule), rule.sure_rows, rule.rows) == ("a=y => 2", (4,), (3, 4, 5))
    rules = dilute.mine(table, then="2", missing="value", **PLAIN)
    assert {str(rule): rule.hits for rule in rules} == {"a=y => 2": (1, 2), "a=? => 2": (1, 1)}
    assert written(dilute.mine(table, certain=True, **PLAIN)) == ["a=y => 2"]


def test_held_out_rows_confirm_only_the_rule_that_lasts():
    train = frame(a="x x y y", d="1 1 2 2")
    test = frame(d="1 " * 8 + "2 " * 12 + "1 2", a="x " * 8 + "never " * 12 + "y y")
    lasting, failing = dilute.mine(train, test=test, **PLAIN)
    assert (lasting.confirmed, lasting.held_out.hits, lasting.held_out.misses) == (
        True,
        (8, 8),
        (0, 0),
    )
    assert (failing.confirmed, failing.held_out.accuracy) == (False, (0.5, 0.5))
    assert not dilute.mine(train, test=test, min_z=1.4, **PLAIN)[1].confirmed


def ages(values):
    risk = np.where((values >= 37) & (values <= 61), "high", "low")
    return pd.DataFrame({"age": values, "sex": np.resize(["f", "m"], len(values)), "d": risk})


AGES = ages(np.tile(np.arange(9, 90), 3))


def test_a_raw_table_is_binned_and_held_out_rows_fall_into_its_bins():
    rules = dilute.mine(AGES, decision="d", edges="age=37,62", test=ages(np.array([5, 40.5, 95])))
    assert [rule.held_out.hits for rule in rules] == [(1, 1)] * 3


@pytest.mark.parametrize("as_is", [False, True])
def test_intervals_use_numbers_unbinned(as_is):
    test = ages(np.array([5, 36.5, 37, 50.5, 61.5, 120]))
    rules = dilute.mine(AGES, decision="d", as_is=as_is, intervals=True, accuracy=1, test=test)
    found = {str(rule): rule.held_out.hits for rule in rules if len(rule.condition) == 1}
    assert found == {
        "37 <= age <= 61 => high": (2, 2),
        "age <= 36 => low": (1, 1),
        "age >= 62 => low": (1, 1),
    }
    assert rules[0].to_json()["intervals"] == {"age": ["37", "61"]}


def test_intervals_follow_a_stated_order_and_leave_blanks_outside_it():
    table = pd.DataFrame({"size": ["S", "M", "L", "XL", ""], "d": list("12211")})
    rules = dilute.mine(table, intervals=True, accuracy=1, ordered="size=S,M,L,XL", **PLAIN)
    assert set(written(rules)) == {
        "M <= size <= L => 2",
        "size <= S => 1",
        "size >= XL => 1",
        "size=(blank) => 1",
    }


def test_a_column_with_very_many_values_is_cut_at_quantiles_and_says_so():
    table = pd.DataFrame({"x": np.arange(5000), "d": np.arange(5000) >= 3000})
    rules = dilute.mine(table, intervals=True, top=1, **PLAIN)
    assert (rules[0].condition, rules[0].hits) == ({"x": "3000.."}, (2000, 2000))
    assert "1,000 quantiles of x" in rules.notes[-1]
    coarse = dilute.mine(table, intervals=True, top=2, max_ends=2, **PLAIN)
    assert {rule.condition["x"] for rule in coarse} == {"..2499", "2500.."}


def test_a_release_needs_no_options_and_is_not_prepared_again(tmp_path):
    options = {"decision": "d", "support": 0.1, "accuracy": 0.9, "max_length": 1}
    rules, out = dilute.mine(AGES, **options), tmp_path / "release.csv"
    prepared = load(AGES, TableOptions.parse({"decision": "d"}))
    publish(prepared, prepared.table, rules.thresholds, out)
    assert len(rules) > 1
    assert list(dilute.mine(out)) == list(rules)
    with pytest.warns(UserWarning, match="guarantees only"):
        assert not dilute.mine(out, support=0.9)
        assert "age" in dilute.mine(out, intervals=True, top=1)[0].condition


def test_the_command_prints_a_table_or_json():
    heading, first, *_ = run(PAPER).splitlines()
    assert dict(zip(heading.split(), first.split(maxsplit=8), strict=True)).items() >= {
        ("z", "1.73"),
        ("hits", "3"),
        ("lift", "2.00"),
        ("rule", "A=3 => 1"),
    }
    best = json.loads(run(PAPER, "--json"))["rules"][0]
    assert (best["if"], best["then"], best["certain"]) == ({"A": "3"}, "1", True)
    assert (best["support"], best["accuracy"]) == ([0.375, 0.375], [1, 1])
    assert best["z"] == pytest.approx([3**0.5] * 2)


def test_text_stays_text_in_the_terminal_and_in_csv(tmp_path):
    table, out = tmp_path / "table.csv", tmp_path / "rules.csv"
    pd.DataFrame({"=a": ["x\x1b[2J", "y"], "d": ["=1+1", "no"]}).to_csv(table, index=False)
    assert r"x\x1b[2J" in run(table, "--decision", "d", "--as-is")
    run(table, "--decision", "d", "--as-is", "--rows", "--out", out)
    saved = pd.read_csv(out, dtype=str)
    assert not saved[["if", "then"]].stack().str.startswith("=").any()
    assert set(saved["rows"]) == {"1", "2"}
    assert out.stat().st_mode & 0o777 == 0o600
    with pytest.raises(dilute.InputError, match="force=True"):
        dilute.mine(table, out=out, **PLAIN)
    with pytest.raises(dilute.InputError, match="is an input"):
        dilute.mine(table, out=table, force=True, **PLAIN)


def test_the_release_that_a_model_names_is_never_written(tmp_path):
    frame(a="x y", d="1 2").to_csv(tmp_path / "table.csv", index=False)
    model = tmp_path / "model.toml"
    model.write_text('table="table.csv"\ndecision="d"\nas_is=true\nout="release.csv"\nforce=true')
    assert len(dilute.mine(model)) == 2
    assert not (tmp_path / "release.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"then": "yess"}, "did you mean 'yes'"),
        ({"all": True, "digest": True}, "give only one"),
        ({"all": True, "intervals": True}, "use top in"),
        ({"intervals": True}, "needs a numeric or ordered column"),
        ({"max_ends": 5}, "add intervals=True"),
        ({"top": 0}, "from 1 up"),
        ({"min_z": 2, "significance": 0.01}, "give only one"),
        ({"test": frame(d="yes")}, "test: .* no column 'a'"),
    ],
)
def test_bad_options_name_the_fix(options, message):
    with pytest.raises(dilute.InputError, match=message):
        dilute.mine(frame(a="x y", d="yes no"), **PLAIN, **options)


def test_too_many_implications_are_refused(monkeypatch):
    monkeypatch.setattr(apriori, "MAX_CANDIDATES", 3)
    with pytest.raises(dilute.InputError, match="lower max_length"):
        dilute.mine(PAPER)
