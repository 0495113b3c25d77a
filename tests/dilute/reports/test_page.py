import re
from fractions import Fraction

import pytest

from dilute.releases.manifest import StatedGroups
from dilute.reports.page import Requirement, render_report
from dilute.reports.pictures import hidden_map
from mining.thresholds import Thresholds
from tests.audited import audit_of, hiding_of, noise

ORIGINAL = {"a": list("x" * 9 + "y" * 10), "d": list("1" * 7 + "00" + "1" * 4 + "0" * 6)}


@pytest.fixture(scope="module")
def untouched():
    return audit_of(hiding_of(ORIGINAL, {}), steps=("left out name: an identifier",))


def test_a_release_that_hides_nothing_says_so(untouched):
    page = render_report(untouched)
    assert "nothing is hidden" in page
    assert "left out name: an identifier" in page
    assert 'id="guessing"' not in page


def test_the_optimisers_near_rules_replace_the_closest(untouched):
    assert "77.7%<small>needs 80%" in render_report(untouched)
    page = render_report(untouched, near_rules=untouched.near_rules[1:2])
    assert "cost the most" in page
    assert "60.0%" in page
    assert "77.7%" not in page


@pytest.mark.parametrize(
    ("budget", "sentence"), [(0, "Do not publish"), (1, "1 more, within a budget of 1")]
)
def test_an_unexpected_rule_is_listed_and_judged_by_the_budget(budget, sentence):
    released = {"d": ["1"] * 7 + [set("01")] + ORIGINAL["d"][8:]}
    page = render_report(audit_of(hiding_of(ORIGINAL, released), budget=budget))
    assert sentence in page
    assert "that the original lacks (1)" in page


def test_every_threshold_is_in_the_guarantee():
    thresholds = Thresholds(Fraction("0.125"), Fraction("0.6"), Fraction("1.5"), None)
    page = render_report(audit_of(hiding_of(ORIGINAL, {}), thresholds))
    assert "at least 12.5%, accuracy of at least 60%, z of at least 1.5 and any length" in page


def test_the_map_puts_the_barest_rows_first():
    original = {"a": ["x", "y", None, "x"], "d": list("0101")}
    released = {"a": [set("xy"), "y", None, set("xy")], "d": [set("01"), "1", "0", "1"]}
    strips = hidden_map(hiding_of(original, released)).strips
    assert strips == {"a": ("M2 0H4V1H2z", "M1 0H2V1H1z"), "d": ("M3 0H4V1H3z", "")}


def test_a_long_wide_table_makes_a_small_page_that_refers_to_nothing():
    page = render_report(audit_of(hiding_of(noise(3000, 46, 0), {"c3": [set("ab")] * 3000})))
    assert len(page) < 100_000
    assert "6 more columns" in page
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", page)


def requirements(page):
    record = page[page.index('id="record"') : page.index("Sign-off")]
    return re.findall(r"<bdi>(.*?)</bdi></td><td><bdi>(.*?)</bdi></td><td.*?>(.*?)<", record)


@pytest.mark.parametrize(("least", "outcome"), [(9, "met"), (10, "not met")])
def test_every_requirement_has_its_result_and_only_a_sound_release_a_place_to_sign(least, outcome):
    stated = {"groups": StatedGroups(("a",), least, ("d",), 2, False), "no_deducible_cells": True}
    own = Requirement("Half of d hidden", "52%", True)
    page = render_report(audit_of(hiding_of(ORIGINAL, {}), stated=stated), requirements=[own])
    assert requirements(page)[1:] == [
        (f"Groups of at least {least} rows on a", "the smallest has 9", outcome),
        ("At least 2 different values of d in each group", "the least diverse has 2", "met"),
        ("No hidden value can be deduced from the public files", "none can", "met"),
        ("Half of d hidden", "52%", "met"),
    ]
    assert "Everyone is in a group of at least 9 people" in page
    assert ("Signature" in page) == (outcome == "met")
