import subprocess
import sys

import numpy as np
import pytest

from dilute.audits.quick import quick_figures
from tests.audited import hiding_of, noise


def figures_of(original, released, decision, sensitive=()):
    hiding = hiding_of(original, released)
    rng = np.random.default_rng(0)
    return quick_figures(hiding.original, hiding.widened, decision, sensitive, rng)


def test_counts_only_cells_that_had_one_value():
    original = {
        "a": ["x", "y", None, {"x", "y"}, "z"],
        "b": list("pqpqp"),
        "constant": ["k"] * 5,
        "d": ["0", "1", "0", "1", None],
    }
    released = {"a": ["x", "y", None, set("xyz"), "z"], "d": [set("01"), "1", "0", "1", None]}
    assert figures_of(original, released, "d").to_json() == {
        "guess_rate": 1,  # b gives d away
        "decision_hidden_share": 0.25,
        "bare_columns": ["a", "b"],
        "rows_with_nothing_hidden": 4,
        "disclosure": {"d": {"released": 1, "blank": 1}},
    }


def test_nothing_hidden_has_no_guess_rate():
    assert figures_of(noise(9, 2, 0), {}, "c1").guess_rate is None


def test_a_blank_coin_is_guessed_half_of_the_time():
    found = figures_of(noise(2000, 5, 1), {"c0": [set("ab")] * 2000}, "c4")
    assert found.guess_rate == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("columns", [3, 70])
def test_a_copy_of_a_hidden_column_gives_it_away(columns):
    original = noise(400, 3, 2) | {f"k{index}": ["k"] * 400 for index in range(columns - 3)}
    copies = {f"copy{index}": original["c0"] for index in range(columns // 3)}
    assert figures_of(original | copies, {"c0": [set("ab")] * 400}, "c1").guess_rate == 1


def test_decoys_that_point_at_the_truth_are_seen_through():
    original = noise(600, 2, 3, "abc")
    following = {"a": "b", "b": "c", "c": "a"}
    released = {"c0": [{value, following[value]} for value in original["c0"]]}
    assert figures_of(original, released, "c1").guess_rate == 1


def test_a_few_hidden_cells_in_a_long_table_are_found():
    original = {"a": ["x"] * 49_000 + ["y"] * 1000, "d": ["0", "1"] * 25_000}
    released = {"a": [set("xy")] * 3 + original["a"][3:]}
    assert figures_of(original, released, "d").guess_rate == 1


def test_the_decision_and_sensitive_columns_are_set_beside_a_blank_column():
    original = noise(2000, 3, 4)
    original["d"] = original["c1"]
    half = [set("ab")] * 1000 + original["c0"][1000:]
    found = figures_of(original, {"c0": half, "d": [set("ab")] * 2000}, "d", ["c0", "c2"])
    shares = {name: (one.released, one.blank) for name, one in found.disclosure.items()}
    assert shares["d"] == (1, 1)
    assert shares["c0"] == pytest.approx((0.75, 0.5), abs=0.04)
    assert shares["c2"] == pytest.approx((1, 0.5), abs=0.04)


def test_scikit_learn_is_not_imported():
    code = "import sys, dilute.audits.quick, dilute.api.audit; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
