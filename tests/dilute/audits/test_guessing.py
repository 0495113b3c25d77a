from collections import Counter

import numpy as np
import pytest

from dilute.audits.guessing import guess
from tests.audited import hiding_of, noise


def guesses(original, released, seconds=0.2):
    hiding = hiding_of(original, released)
    return guess(hiding, np.random.default_rng(0), seconds)[0]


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
    found = guesses(original, {"c0": [set("ab")] * 1500}, seconds=1)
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
