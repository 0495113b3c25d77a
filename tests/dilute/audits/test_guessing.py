from collections import Counter
from dataclasses import astuple

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from dilute.audits.forest import forest_votes
from dilute.audits.wording import concerns
from dilute.witnesses import make_counts
from mining.apriori import minimal_rules
from mining.blocks import Blocks
from tests.audited import THRESHOLDS, audit_of, hiding_of, noise


def guesses(original, released, **given):
    return audit_of(hiding_of(original, released), **given).guesses


def test_the_forest_keeps_up_with_scikit_learns_on_a_noisy_interaction():
    rng, ours, theirs = np.random.default_rng(0), [], []
    for _ in range(8):  # one forest's accuracy varies by 0.03
        flags = rng.random((3000, 16)) < 0.5
        labels = np.where(rng.random(3000) < 0.2, 0, (flags[:, 0] ^ flags[:, 1]) + 2 * flags[:, 9])
        (train, test), (taught, truth) = np.split(flags, 2), np.split(labels, 2)
        votes = forest_votes(train, taught, test, 4, 40, rng)
        assert np.allclose(votes.sum(axis=1), 1)
        ours.append(np.mean(votes.argmax(axis=1) == truth))
        forest = RandomForestClassifier(40, min_samples_leaf=3, max_features=0.25, random_state=0)
        theirs.append(forest.fit(train, taught).score(test, truth))
    assert np.mean(ours) > np.mean(theirs) - 0.03 > 0.7


def test_the_learner_finds_an_interaction():
    original = noise(600, 3, 0)
    original["c2"] = ["ab"[x == y] for x, y in zip(original["c0"], original["c1"], strict=True)]
    found = guesses(original, {"c2": [set("ab")] * 600})
    assert found.learner.value == found.blank_learner.value == 1
    assert found.commonest.value < 0.56


def test_a_leak_in_the_choice_of_cells_shows_against_the_blank_column():
    original = noise(800, 6, 1)
    found = guesses(original, {"c0": [set("ab") if v == "a" else v for v in original["c0"]]})
    assert found.learner.value == 1
    assert found.blank_best.value == pytest.approx(0.5, abs=0.06)


def test_a_few_hidden_cells_are_guessed_from_the_plain_rows():
    original = noise(400, 2, 2, "abcdef")
    original["c1"] = original["c0"]
    found = guesses(original, {"c1": [set("abcdef")] * 4 + original["c1"][4:]})
    assert found.learner.value == 1
    assert not found.learner.reliable
    assert found.learner.low < 0.6


def test_copies_of_rows_are_not_remembered_and_add_no_confidence():
    original = {name: cells * 10 for name, cells in noise(150, 14, 3).items()}
    found = guesses(original, {"c0": [set("ab")] * 1500})
    assert found.learner.low < 0.5 < found.learner.high
    assert found.learner.high - found.learner.low > 0.14


def test_common_rows_are_learnt_even_though_they_are_copies():
    original = {"clue": list("pqrs") * 50, "secret": list("abba") * 50}
    assert guesses(original, {"secret": [set("ab")] * 200}).learner.value == 1


def test_a_learner_misled_by_a_tiny_table_does_not_lower_the_rate():
    original = {"clue": list("pq"), "secret": list("ab")}
    found = guesses(original, {"secret": [set("ab")] * 2})
    assert (found.learner.value, found.best.value) == (0, 0.5)


@pytest.mark.parametrize("size", [4, 150])
def test_the_commonest_member_agrees_with_counting(size):
    rng = np.random.default_rng(size)
    values = [f"v{number}" for number in rng.integers(size, size=300)]
    sets = [{value, *rng.choice(values, 2).tolist()} for value in values]
    counts, credit, chance = Counter(values), [], []
    for value, members in zip(values, sets, strict=True):
        if len(members) > 1:
            most = max(counts[member] for member in members)
            best = [member for member in members if counts[member] == most]
            credit.append((value in best) / len(best))
            chance.append(1 / len(members))
    found = guesses(noise(300, 1, 5) | {"v": values}, {"v": sets})
    assert found.commonest.value == pytest.approx(np.mean(credit))
    assert found.chance.value == pytest.approx(np.mean(chance))
    assert found.learner.value < 0.62  # rare values share an answer, but are not given away by it


def test_the_public_reader_goes_by_what_the_release_shows():
    # The truth is mostly a, but every plain cell is b.
    original = {"v": list("a" * 70 + "b" * 30), "d": list("01" * 50)}
    found = guesses(original, {"v": [set("ab")] * 80 + list("b" * 20)})
    assert (found.commonest.value, found.commonest_shown.value) == pytest.approx((7 / 8, 1 / 8))
    assert found.low_end is found.with_counts is found.public_with_counts is None


def test_ranges_that_start_at_the_truth_are_read_by_their_low_end():
    original = noise(400, 2, 6, "1234")
    ranges = [{v, str(int(v) + 1)} if v < "4" else v for v in original["c0"]]
    found = guesses(original, {"c0": ranges}, ordered=["c0"])
    assert (found.low_end.value, found.high_end.value, found.public.value) == (1, 0, 1)


def test_witnesses_give_away_what_a_rule_needs():
    # Only with all its hidden cells x has `a=x => 1` the 10% of support that it is known to have.
    original = {"a": list("x" * 10 + "y" * 90), "d": list("1" * 10 + "01" * 45)}
    audit = audit_of(hiding_of(original, {"a": [set("xy")] * 6 + original["a"][6:]}))
    assert (audit.guesses.witness.value, audit.guesses.commonest_shown.value) == (1, 0)
    assert (audit.guesses.public.value, audit.deducible_cells, audit.missed_cells) == (1, 6, 0)


def test_published_counts_cost_the_cells_that_they_give_away():
    original = noise(2000, 3, 7)
    original["c1"] = original["c0"]
    hiding = hiding_of(original, {"c1": [set("ab")] * 2000})
    blocks = Blocks.of(hiding.original, "c2")
    counts = make_counts(blocks, minimal_rules(blocks, THRESHOLDS))
    assert audit_of(hiding).cells_guessed_from_counts is None
    audit = audit_of(hiding, stated={"counts": counts})
    assert audit.cells_guessed_from_counts == pytest.approx(1000, abs=150)


def test_a_habit_in_ranges_of_one_size_is_named():
    original = {"v": list("1" * 60 + "2" * 200 + "3" * 200), "d": list("01" * 230)}
    audit = audit_of(hiding_of(original, {"v": [set("123")] * 60 + [set("23")] * 400}), ordered="v")
    assert [astuple(ends) for ends in audit.range_ends] == [
        ("v", 2, 400, 0.5, 0.5),
        ("v", 3, 60, 1, 0),
    ]
    assert "Ranges point at the truth, which is the low end of 100% of v's sets of 3." in concerns(
        audit
    )
