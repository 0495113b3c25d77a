import json
import shutil
from fractions import Fraction
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.errors import InputError
from dilute.options.preparing import TableOptions
from dilute.preparation.prepared import load
from dilute.releases.opening import is_release, open_release
from dilute.tables.writing import to_frame
from mining.table import Column
from tests import oracles
from tests.bridge import to_table
from tests.files import TABLE_1, TABLE_5, THRESHOLDS, publish, publish_as_is, table_of

STORED = Path(__file__).with_name("version-1")  # never write these files anew
PAPER = {"decision": "d", "support": 0.1, "accuracy": 1}


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "1.csv").write_text(TABLE_1)
    (tmp_path / "5.csv").write_text(TABLE_5)
    return tmp_path / "1.csv", tmp_path / "5.csv"


@pytest.fixture
def stored(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    return folder / "original.csv", folder / "release.csv"


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_the_paper_s_table_5_has_ten_unexpected_rules(paper):
    arguments = ["verify", *map(str, paper), *(f"--{k}={v}" for k, v in PAPER.items())]
    result = CliRunner().invoke(program, arguments)
    assert result.exit_code == 1
    assert [
        line.split("  (")[0].strip() for line in result.output.splitlines() if "=>" in line
    ] == [
        *(f"A=1 & {other} => 1" for other in ("B=1", "B=2", "C=1", "C=2")),
        *("A=2 & B=2 => 1", "B=2 & C=1 => 1", "B=2 & C=2 => 1"),
        *(f"A=3 & {other} => 2" for other in ("B=1", "C=1", "C=2")),
    ]
    assert "A=1 & B=1 => 1  (hits 0 to 2, misses 0 to 3)" in result.output
    document = json.loads(CliRunner().invoke(program, [*arguments, "--json"]).output)
    assert (document["valid"], document["rules"], len(document["unexpected"])) == (False, 7, 10)
    assert CliRunner().invoke(program, [*arguments, "--budget=10"]).exit_code == 0
    assert not dilute.verify(*paper, **PAPER, budget=9)


@pytest.mark.parametrize("seed", range(12))
def test_unexpected_and_lost_rules_are_those_of_enumeration(seed):
    random = Random(seed)
    original = oracles.random_rows(random, 6, [2, 3, 2])
    domains, release = oracles.domains(original), [list(row) for row in original]
    for _ in range(4):
        column = random.randrange(3)
        random.choice(release)[column] |= {random.choice(domains[column])}
    random.shuffle(release)
    before, after = (
        oracles.rules(t, Fraction("0.1"), Fraction("0.7")) for t in (original, release)
    )
    frames = (to_frame(to_table(rows)) for rows in (original, release))
    verdict = dilute.verify(*frames, decision="d", support=0.1, accuracy=0.7, as_is=True)

    def plain(rules):
        return {
            (frozenset((int(name[1]), value) for name, value in r.condition.items()), r.decision)
            for r in rules
        }

    assert (plain(verdict.unexpected), plain(verdict.lost)) == (after - before, before - after)
    assert verdict.valid == (before == after)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("3,1,2,1", "3,1,1,1", "do not pair off"),
        ("3,1,2,1", "3,1,?,1", "do not pair off"),
        ("3,1,2,1\n", "", "7 rows where the original has 8"),
        ("3,1,2,1", "3,1,{2|9},1", "value '9' in column 'C'"),
    ],
)
def test_untrue_rows_fail_whatever_the_rules(old, new, problem, paper):
    original, release = paper
    release.write_text(TABLE_1.replace(old, new))
    verdict = dilute.verify(original, release, **PAPER, budget=99)
    assert not verdict.valid
    assert problem in verdict.problems[0]


def test_a_stored_release_of_format_1_opens_and_verifies_without_options():
    release = open_release(STORED / "release.csv")
    assert release.table.names == ("age", "plan", "site", "left")
    assert release.mined.names == ("age", "plan", "left")
    assert {"=basic", "plus|pro"} < set(release.table["plan"].domain)
    assert release.table["age"].wide.any()
    verdict = dilute.verify(STORED / "original.csv", STORED / "release.csv")
    assert verdict.valid
    assert len(verdict.rules) == len(release.manifest.rules) > 0


def test_given_thresholds_overrule_the_manifest(stored):
    thresholds = dilute.verify(*stored, support=0.5).thresholds
    assert (thresholds.support, thresholds.accuracy) == (Fraction("0.5"), Fraction("0.9"))


def test_a_manifest_must_list_the_release_s_rules(stored):
    edit(stored[1].with_suffix(".manifest.json"), '"then": "no"', '"then": "yes"')
    assert dilute.verify(*stored).faults == ("its manifest lists other rules than it has",)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 3', "version 3; upgrade"),
        ("{", "", "damaged"),
        pytest.param("{", "[" * 100_000, "damaged .nested too deeply", id="nested"),
        ('"format_version": 1', '"format_version": 2', "damaged .it has no 'had_sets'"),
        ('"budget"', '"other"', "damaged .it has no 'budget'"),
        ('"accuracy": 0.9', '"accuracy": 900', "damaged"),
        ('"decision": "left"', '"decision": "right"', "damaged"),
        ('"site": [', '"place": [', "no column 'place'"),
    ],
)
def test_a_bad_manifest_is_refused(old, new, message, stored):
    edit(stored[1].with_suffix(".manifest.json"), old, new)
    with pytest.raises(InputError, match=message):
        dilute.verify(*stored)


def test_a_missing_manifest_or_swapped_files_are_explained(stored):
    original, release = stored
    with pytest.raises(InputError, match="put the original first"):
        dilute.verify(release, original)
    assert not is_release(release.with_suffix(".xlsx"))
    release.with_suffix(".manifest.json").unlink()
    with pytest.raises(InputError, match=r"release.manifest.json.* give decision"):
        dilute.verify(original, release)


def test_a_result_or_its_frame_brings_its_manifest_and_is_judged_as_it_is_now(paper):
    checked = publish_as_is(table_of(TABLE_1), table_of(TABLE_5), budget=10)
    frame = checked.to_frame()
    for release in (
        SimpleNamespace(published=checked),
        frame,
        frame.sample(frac=1, random_state=0),
    ):
        verdict = dilute.verify(paper[0], release, decision="D")
        assert (verdict.valid, verdict.thresholds, verdict.budget) == (True, THRESHOLDS, 10)
    frame.loc[frame["A"] == "3", "A"] = "1"
    assert "do not pair off" in dilute.verify(paper[0], frame).problems[0]
    with pytest.raises(InputError, match="no column 'B'"):
        dilute.verify(paper[0], frame.drop(columns="B"))


def groups(**changes):
    stated = {"quasi": ["Q"], "min_group": 2, "sensitive": ["S"], "min_diversity": 1}
    return {"groups": stated | {"counts_people": False} | changes}


def verify_text(original, release, entries):
    original = table_of(original.replace(" ", "\n"))
    release = table_of(release.replace(" ", "\n"))
    checked = publish_as_is(original, release, budget=99, entries=entries)
    return dilute.verify(to_frame(original), checked.to_frame())


@pytest.mark.parametrize(
    ("release", "promised", "fault"),
    [
        ("a,x a,x b,y b,y", groups(), None),
        ("a,x a,x b,y b,y", groups(min_group=3), "2 of its groups have fewer than 3 rows"),
        ("a,x {a|b},x b,y b,y", groups(), "2 of its groups have fewer than 2 rows"),
        ("{a|b},x {a|b},x {a|b},y {a|b},y", groups(min_group=4, min_diversity=2), None),
        # Decoys are not true values.
        ("a,{x|y} a,{x|y} b,{x|y} b,{x|y}", groups(min_diversity=2), "however its rows are paired"),
    ],
)
def test_groups_are_checked_again(release, promised, fault):
    verdict = verify_text("Q,S a,x a,x b,y b,y", f"Q,S {release}", promised)
    assert verdict.valid if fault is None else fault in verdict.problems[0]


@pytest.mark.parametrize("order", ["xxyy", "xyxy", "xyyx"])
def test_diversity_holds_though_the_first_pairing_may_not_show_it(order):
    original = "Q,S a,x a,x c,x " + " ".join(f"b,{value}" for value in order[1:] + "y") + " c,x"
    release = "Q,S " + " ".join(
        f"{{{q}}},{{x|y}}" for q in ["a|b", "a|b", "b|c", "a|b", "b|c", "a|b", "b|c", "b|c"]
    )
    verdict = verify_text(original, release, groups(min_diversity=2))
    assert "gives every group 2 different true values of 'S'" in verdict.to_json()["passed"][-1]


@pytest.mark.parametrize(("who", "valid"), [("ABAB", True), ("AABC", False)])
def test_groups_count_people_where_the_manifest_says_so(who, valid):
    frame = pd.DataFrame({"who": [*who], "Q": [*"aabb"], "S": [*"xyxy"]})
    prepared = load(frame, TableOptions.parse({"decision": "S", "person": "who", "as_is": True}))
    checked = publish(prepared, prepared.table, THRESHOLDS, entries=groups(counts_people=True))
    verdict = dilute.verify(frame, checked.to_frame())
    assert verdict.valid if valid else "has fewer than 2 people" in verdict.problems[0]


@pytest.mark.parametrize(("first", "valid"), [("a", False), ({"a", "b"}, True)])
def test_a_hidden_value_that_can_be_deduced_breaks_the_promise(first, valid):
    # Every value occurs, and only the first row can be `a`. A set of the original is not hidden.
    original = table_of("Q,S\na,x\nb,x\nb,y").replacing([Column.of("Q", [first, "b", "b"])])
    widened = table_of("Q,S\n{a|b},x\nb,x\nb,y")
    frames = {
        promised: publish_as_is(
            original, widened, budget=9, entries={"no_deducible_cells": promised}
        ).to_frame()
        for promised in (True, False)
    }
    assert dilute.verify(to_frame(original), frames[False])
    problems = dilute.verify(to_frame(original), frames[True]).problems
    assert problems == ("1 of its hidden values can be deduced, such as 'Q' in row 3",) * (
        not valid
    )


def test_raw_columns_added_to_a_release_s_frame_are_still_prepared():
    frame = dilute.read_release(STORED / "release.csv").to_frame()
    frame["email"] = [f"person{row}@example.org" for row in range(len(frame))]
    assert "email" not in dilute.prepare(frame, decision="left", drop="plan").table.names
