import json
import math
from fractions import Fraction
from random import Random
from statistics import median_low

import pytest

from dilute.audits import crowds, findings
from mining.thresholds import Thresholds
from tests import oracles
from tests.audited import audit_of, hiding_of, hiding_of_rows, noise, widen_at_random

SUPPORT, ACCURACY = Fraction("0.2"), Fraction("0.7")


@pytest.fixture(scope="module", params=range(8))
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


def test_undeniable_cells_agree_with_swapping_each_decoy_in(case):
    rows, released, audit = case
    rules = oracles.rules(rows, SUPPORT, ACCURACY)

    def deniable(r, c, decoy):
        row = (*rows[r][:c], frozenset([decoy]), *rows[r][c + 1 :])
        swapped = [*rows[:r], row, *rows[r + 1 :]]
        tables = list(oracles.derived_tables(swapped))
        return oracles.domains(swapped) == oracles.domains(rows) and all(
            any(oracles.passes(t, rule, SUPPORT, ACCURACY) for t in tables) for rule in rules
        )

    assert audit.undeniable_cells == sum(
        not any(deniable(r, c, decoy) for decoy in released[r][c] - rows[r][c])
        for r, c in hidden_cells(rows, released)
    )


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
    monkeypatch.setattr(crowds, "_WORDS_IN_ALL", 1)
    monkeypatch.setattr(findings, "_MOST_COLUMNS", 2)
    audit = audit_of(hiding_of(noise(900, 4, 0), {"c0": [set("ab")] * 900}))
    notes = " ".join(audit.notes)
    assert "400 of the 900 hidden cells" in notes
    assert "2 of the 4 columns" in notes
    assert "200 of the 900 rows" in notes
    assert audit.crowds.smallest > 50  # counted in the whole release


def test_columns_of_unknowns_and_constants_have_nothing_to_audit():
    original = {"void": [None] * 4, "same": list("kkkk"), "a": list("xyxy"), "d": list("0011")}
    audit = audit_of(hiding_of(original, {"a": [set("xy")] * 4}))
    assert (audit.cells, audit.hidden_cells, audit.bare_columns) == (12, 4, ("d",))
    assert audit.crowds.median == 2
