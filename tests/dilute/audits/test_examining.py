import itertools
import json
import math
from fractions import Fraction
from random import Random
from statistics import median_low

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from dilute.audits import crowds, examining
from dilute.audits.wording import concerns
from mining.thresholds import Thresholds
from tests import oracles
from tests.audited import audit_of, hiding_of, hiding_of_rows, noise, widen_at_random

SUPPORT, ACCURACY = Fraction("0.2"), Fraction("0.7")


@pytest.fixture(scope="module", params=range(6))
def case(request):
    random = Random(request.param)
    rows = oracles.random_rows(random, 10, (2, 3, 2), wide=0.04)
    released = widen_at_random(random, rows, 0.4)
    return rows, released, audit_of(hiding_of_rows(rows, released), Thresholds(SUPPORT, ACCURACY))


def hidden_cells(rows, released):
    cells = [(r, c) for r in range(len(rows)) for c in range(len(rows[0]))]
    return [(r, c) for r, c in cells if len(rows[r][c]) == 1 < len(released[r][c])]


def contains(outer, inner):
    return all(a >= b for a, b in zip(outer, inner, strict=True))


def as_implication(rule):
    return frozenset((int(c[1:]), v) for c, v in rule.condition.items()), rule.decision


def test_hidden_cells_and_bits(case):
    rows, released, audit = case
    hidden = hidden_cells(rows, released)
    assert (audit.cells, audit.hidden_cells) == (30, len(hidden))
    assert audit.bits == pytest.approx(sum(math.log2(len(released[r][c])) for r, c in hidden))
    assert audit.rows_with_nothing_hidden == 10 - len({r for r, _ in hidden})
    assert audit.decision_hidden_share == sum(c == 2 for _, c in hidden) / 10
    assert json.loads(json.dumps(audit.to_json(), allow_nan=False))["pairing"] == "true"


@pytest.mark.parametrize("seed", range(6))
def test_deducible_cells_are_those_on_which_all_witnesses_agree(seed):
    random = Random(seed)
    rows = oracles.random_rows(random, 8, (2, 3, 2), wide=0)
    released = widen_at_random(random, rows, 0.4)
    rules = oracles.rules(released, SUPPORT, ACCURACY)
    budget = len(rules - oracles.rules(rows, SUPPORT, ACCURACY))
    witnesses = [
        table
        for table in oracles.derived_tables(released)
        if sum(not oracles.passes(table, rule, SUPPORT, ACCURACY) for rule in rules) <= budget
        and [set(column) for column in zip(*table, strict=True)]
        == [set().union(*column) for column in zip(*rows, strict=True)]
    ]
    agreed = [c for r, c in hidden_cells(rows, released) if len({w[r][c] for w in witnesses}) == 1]
    audit = audit_of(hiding_of_rows(rows, released), Thresholds(SUPPORT, ACCURACY), budget)
    assert [c.undeniable_cells for c in audit.columns.values()] == [
        agreed.count(c) for c in range(3)
    ]


def test_figures_by_decision_are_those_of_its_rows():
    original = noise(100, 1, 0) | {"same": ["k"] * 100, "d": ["left"] * 30 + ["stayed"] * 70}
    released = {
        "c0": original["c0"][:24] + [set("ab")] * 76,
        "d": original["d"][:65] + [{"left", "stayed"}] * 35,
    }
    audit = audit_of(hiding_of(original, released), budget=99)
    left, stayed = audit.by_decision.values()
    assert (left.rows, left.hidden_share, left.decision_hidden_share) == (
        30,
        pytest.approx(6 / 90),
        0,
    )
    assert (stayed.rows, stayed.hidden_share, stayed.decision_hidden_share) == (70, 0.5, 0.5)
    assert (6 * left.guess_rate + 105 * stayed.guess_rate) / 111 == pytest.approx(audit.guess_rate)
    assert "d is left have 7% of their values hidden, against 50%" in " ".join(concerns(audit))


def predictable(rows):
    """`d` copies c0 in about two rows of three, which is too few for a rule."""
    original, other = noise(rows, 2, 0), noise(rows, 1, 1)["c0"]
    return original | {"d": original["c0"][: rows // 3] + other[rows // 3 :]}


def test_analysts_keep_everything_of_a_release_that_hides_nothing():
    original = predictable(3000)
    kept = audit_of(hiding_of(original, {})).utility
    features, truth = np.array([original["c0"], original["c1"]]).T == "a", original["d"]
    scores = LogisticRegression().fit(features, truth).decision_function(features)
    assert kept.crosstab_error == 0
    assert kept.auc == kept.original_auc == pytest.approx(roc_auc_score(truth, scores), abs=0.04)


def test_a_blank_column_loses_its_cross_tab_and_the_classifier():
    original = predictable(3000)
    kept = audit_of(
        hiding_of(original, {"c0": [set("ab")] * 3000}), Thresholds(Fraction(1), Fraction(1))
    ).utility
    assert kept.crosstab_error == pytest.approx((1 / 6 + 0) / 2, abs=0.02)
    assert kept.auc < kept.original_auc - 0.05


def test_an_audit_that_runs_out_of_time_skips_samples_and_says_so():
    hiding = hiding_of(noise(500, 9, 0), {f"c{c}": [set("ab")] * 500 for c in range(8)})
    late = audit_of(hiding, budget=9999, seconds=1, clock=itertools.count(step=5).__next__)
    assert "cover 6 of the 8 columns" in " ".join(late.notes)
    assert late.utility.auc is late.guesses.witness is None
    assert (late.hidden_cells, list(late.disclosure)) == (4000, ["c8"])
    in_time = audit_of(hiding, budget=9999, seconds=5, clock=lambda: 0)
    assert (in_time.guesses.cells_asked, in_time.notes) == (4000, ())


def test_crowds_agree_with_comparing_every_pair_of_rows(case):
    rows, released, audit = case
    sizes = [sum(contains(outer, row) for outer in released) for row in rows]
    alone = [sum(contains(outer, row) for outer in rows) == 1 for row in rows]
    shown = [
        len(row[-1]) == 1 and all(o[-1] == row[-1] for o in released if contains(o[:-1], row[:-1]))
        for row in rows
    ]
    found = audit.crowds
    assert (found.smallest, found.median) == (min(sizes), median_low(sizes))
    assert found.singled_out == found.shares_by_size["1"] == sizes.count(1) / 10
    assert (found.singled_out_in_original, found.decision_shown) == (
        sum(alone) / 10,
        sum(shown) / 10,
    )


def test_rule_ranges_agree_with_enumeration(case):
    rows, released, audit = case
    listed = {as_implication(before) for before, _ in audit.rules}
    assert listed == oracles.rules(rows, SUPPORT, ACCURACY)
    tables = list(oracles.derived_tables(released))
    for _, after in audit.rules:
        hits = [oracles.tally(table, as_implication(after))[0] for table in tables]
        assert after.support == pytest.approx((min(hits) / 10, max(hits) / 10))


def test_near_rules_fail_and_extend_no_rule(case):
    rows, _, audit = case
    rules = oracles.rules(rows, SUPPORT, ACCURACY)
    assert audit.near_rules
    for condition, decision in map(as_implication, audit.near_rules):
        assert not any(d == decision and c <= condition for c, d in rules)


def test_the_closest_near_rule_comes_first():
    original = {"a": list("x" * 9 + "y" * 10), "d": list("1" * 7 + "00" + "1" * 4 + "0" * 6)}
    near = audit_of(hiding_of(original, {})).near_rules
    assert [str(rule) for rule in near[:2]] == ["a=x => 1", "a=y => 0"]  # 7/9, then 6/10


def test_an_unknown_cell_matches_only_unknown_cells():
    original = {"a": ["x", None, None, "y"], "d": list("0000")}
    assert audit_of(hiding_of(original, {})).crowds.singled_out == 0.5


def test_links_name_the_column_that_exposes_hidden_cells():
    original = noise(200, 2, 0, "abcd") | {"serial": [str(row) for row in range(200)]}
    original["half"] = ["low" if value < "c" else "high" for value in original["c0"]]
    released = {
        "half": [{"low", "high"}] * 30 + original["half"][30:],
        "c0": [set("abcd")] * 10 + original["c0"][10:],
    }
    (link,) = audit_of(hiding_of(original, released)).links
    assert (link.source, link.target, link.rate, link.exposed_cells) == ("c0", "half", 1, 20)


def test_one_telling_value_makes_a_link():
    original = noise(300, 2, 1, "abc")
    pairs = zip(original["c0"], original["c1"], strict=True)
    original["c1"] = ["none" if first == "a" else second for first, second in pairs]
    released = {"c1": [{"none", "a", "b", "c"}] * 300}
    link = audit_of(hiding_of(original, released)).links[0]
    telling = original["c0"].count("a")
    assert (link.source, link.rate, link.exposed_cells) == ("c0", 1, telling)
    assert (link.coverage, link.baseline) == pytest.approx((telling / 300, telling / 300))


def test_every_sample_is_declared(monkeypatch):
    monkeypatch.setattr(crowds, "_SECONDS_PER_WORD", 1)
    monkeypatch.setattr(examining, "_MOST_COLUMNS", 2)
    hiding = hiding_of(noise(900, 4, 0), {"c0": [set("ab")] * 900})
    audit = audit_of(hiding, quasi=["c1"], seconds=0)
    notes = " ".join(audit.notes)
    assert "400 of the 900 hidden cells" in notes
    assert "2 of the 4 columns" in notes
    assert "200 of the 900 rows" in notes
    assert "200 of the 900 people" in notes
    assert audit.crowds.smallest > 50  # counted in the whole release


def test_columns_of_unknowns_and_constants_have_nothing_to_audit():
    original = {"void": [None] * 4, "same": list("kkkk"), "a": list("xyxy"), "d": list("0011")}
    audit = audit_of(hiding_of(original, {"a": [set("xy")] * 4}))
    assert (audit.cells, audit.hidden_cells, audit.bare_columns) == (12, 4, ("d",))
    assert audit.crowds.median == 2


def test_an_unknown_value_is_not_looked_up_in_a_constant_column():
    original = {"a": list("xxx"), "same": [None, "k", "k"], "d": list("011")}
    found = audit_of(hiding_of(original, {}), quasi=["a"], sensitive=["same"]).identification
    assert found.after.looked_up["same"].rows.tolist() == [2, 3]
