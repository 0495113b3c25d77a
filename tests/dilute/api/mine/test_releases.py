"""Mining a release: what its manifest adds."""

import warnings
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.releases.release import Release
from dilute.witnesses.counts import Counts, RuleCounts
from mining.thresholds import Thresholds
from tests.files import publish_as_is, table_of

# a=x => yes has 450 hits and 50 misses. a=y => no has 400 and 100, and a=z => no has 2 and 0.
ROWS = [("x,p,yes", 450), ("x,q,no", 50), ("y,p,no", 400), ("y,q,yes", 100), ("z,p,no", 2)]
HIDDEN = {"x,q,no": "{x|y},q,no", "y,q,yes": "y,q,{no|yes}"}
THRESHOLDS = Thresholds(Fraction("0.3"), Fraction("0.75"), max_length=2)


def table(changes):
    return table_of("a,b,d\n" + "".join(f"{changes.get(r, r)}\n" * n for r, n in ROWS))


def release(out=None, **given):
    return publish_as_is(table({}), table(HIDDEN), out, THRESHOLDS, **given)


def cautions(source, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        dilute.mine(source, **options)
    return " ".join(str(warning.message) for warning in caught)


def test_a_result_and_its_frame_bring_their_thresholds():
    checked = release()
    for source in (SimpleNamespace(published=checked), checked.to_frame()):
        rules = dilute.mine(source)
        assert (rules.thresholds, rules[0].estimate) == (THRESHOLDS, None)
        assert sorted(map(str, rules)) == ["a=x => yes", "a=y => no"]
    assert len(dilute.mine(checked.to_frame()[["a", "d"]], decision="d", support=0.42)) == 2


def test_estimates_come_first_where_there_are_counts(tmp_path):
    release(tmp_path / "release.csv", publish_counts=True)
    rules = dilute.mine(tmp_path / "release.csv")
    assert rules[0].estimate.z >= rules[1].estimate.z
    first, second = sorted(rules, key=str)
    # Noise of scale 2 passes 40 rows once in a billion draws.
    assert (str(first), first.accuracy) == ("a=x => yes", (0.9, 1))
    assert first.estimate.accuracy == pytest.approx(0.9, abs=0.07)
    assert second.estimate.accuracy == pytest.approx(0.8, abs=0.07)
    assert second.estimate.support == pytest.approx(400 / 1002, abs=0.04)
    assert first.estimate.z == pytest.approx((0.9 - 0.549) / (0.549 * 0.451 / 500) ** 0.5, abs=3)
    assert first.to_json()["estimate"]["support"] == first.estimate.support
    assert rules.to_frame().columns[2] == "estimated_support"
    output = CliRunner().invoke(program, ["mine", str(tmp_path / "release.csv")]).output
    assert output.split()[:3] == ["~z", "~support", "~accuracy"]


@pytest.mark.parametrize(
    "options",
    [{"support": 0.03}, {"accuracy": 0.9}, {"max_length": 3}, {"decision": "b"}, {"all": True}],
)
def test_other_rules_than_the_guarantee_s_come_with_a_warning(options):
    assert "guarantees only its 2 minimal rules for d" in cautions(release(), **options)
    assert not cautions(release(), certain=True, **options)


def test_part_of_the_guarantee_s_rules_needs_no_warning():
    for options in ({"support": 0.3}, {"max_length": 1}, {"then": "no"}, {"drop": "a"}):
        assert not cautions(release(), **options)


def test_an_edited_release_or_a_budget_comes_with_a_warning(tmp_path):
    assert "has been changed" in cautions(release().to_frame().head(450))
    release(tmp_path / "release.csv", budget=1)
    result = CliRunner().invoke(program, ["mine", str(tmp_path / "release.csv"), "--json"])
    assert "Warning: The release has a budget" in result.stderr


@pytest.mark.filterwarnings("ignore:The release guarantees")
def test_top_does_not_call_a_rule_with_two_hits_certain():
    certain = {str(rule): rule.certain for rule in dilute.mine(release(), top=20)}
    assert (certain["a=z => no"], certain["a=y & b=p => no"]) == (False, True)
    assert "b=q => yes" not in certain  # its z may have either sign
    assert min(rule.hits[0] for rule in dilute.mine(release(), top=20, certain=True)) >= 400


@pytest.mark.parametrize(("budget", "accuracy"), [(0, 0.75), (1, 0.6)])
def test_noise_never_takes_an_estimate_below_what_is_guaranteed(budget, accuracy):
    hidden = HIDDEN | {"x,p,yes": "x,p,{no|yes}"}
    checked = publish_as_is(table({}), table({}), None, THRESHOLDS, budget=budget)
    counts = Counts((), (RuleCounts({"a": "x"}, "yes", 0.45, 0.6),))
    noisy = Release(table(hidden), replace(checked.manifest, counts=counts))
    with pytest.warns(UserWarning):
        assert (
            dilute.mine(noisy, then="yes", drop="b", support=0.2)[0].estimate.accuracy == accuracy
        )
