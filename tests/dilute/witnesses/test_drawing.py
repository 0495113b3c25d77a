from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

from dilute.witnesses import calibration, draw_witness, make_counts, member_weights
from dilute.witnesses.calibration import Calibration
from dilute.witnesses.promises import Conditions
from mining.blocks import NONE
from tests.bridge import to_public
from tests.witnessing import Case, random_case, skewed_release

NO_RULES = Fraction(1), Fraction(1)


def rows_of(witness):
    columns = [[c.cell(code) for code in c.codes] for c in witness.table.columns]
    return [tuple(cell and frozenset(cell) for cell in row) for row in zip(*columns, strict=True)]


def public_files(original, widened):
    counts = make_counts(
        to_public(Case(original, *NO_RULES))[0],
        np.empty((0, 2), np.int32),
        np.random.default_rng(0),
    )
    return *to_public(Case(widened, *NO_RULES)), counts


@pytest.mark.parametrize("features", [("z", "unknown"), ("budget", "pooling", "groups")])
def test_every_draw_is_a_witness(features):
    random, rng = Random(3), np.random.default_rng(3)
    for _ in range(10):
        case, original = random_case(random, features)
        witnesses, counts = case.witnesses(), public_files(original, case.rows)[2]
        for given in (None, counts):
            drawn = draw_witness(*to_public(case), rng, given)
            assert not drawn.broken
            assert tuple(rows_of(drawn)) in witnesses
            if not case.budget:
                assert case.rules(rows_of(drawn)) == case.rules(original)


@pytest.mark.parametrize("most_rows", [50_000, 1_000])
def test_counts_undo_the_bias_of_even_draws(most_rows, monkeypatch):
    monkeypatch.setattr(calibration, "MOST_ROWS", most_rows)
    original, widened = skewed_release(Random(0))
    release, promises, counts = public_files(original, widened)

    def error(rows):
        true, drawn = (Counter((row[0], row[-1]) for row in table) for table in (original, rows))
        return (true - drawn).total() / len(original)

    rng = np.random.default_rng(0)
    assert error(rows_of(draw_witness(release, promises, rng))) > 0.15
    assert error(rows_of(draw_witness(release, promises, rng, counts))) < 0.03
    weights = member_weights(release, promises, counts)
    assert weights.sum(axis=1) == pytest.approx(4)
    ones = sum(row[0] == {"1"} for row in original)
    assert weights[:, 1].sum() == pytest.approx(ones, abs=20)
    assert member_weights(release, promises, None)[:, 1].sum() > 2 * ones


def test_the_chances_of_members_are_those_of_summing_over_every_choice():
    original, widened = skewed_release(Random(1), rows=60)
    release, promises, counts = public_files(original, widened)
    model = Calibration.of(Conditions.of(release, promises), counts)
    tree, chances = model.tree, model.conditions.in_release_order(model.member_chances())
    for row, found in zip(widened, chances, strict=True):
        expected = np.zeros((4, 4))
        for values in product(*(map(int, cell or "3") for cell in row)):
            entries = [tree.to_decision[c] + 4 * values[3] + values[c] for c in range(3)]
            entries += [
                tree.to_parent[c] + 4 * values[parent] + values[c]
                for c, parent in enumerate(tree.parent)
                if parent != NONE
            ]
            expected[range(4), values] += np.exp(model.log_weights[entries].sum())
        assert found == pytest.approx((expected / expected[0].sum())[:, :3].ravel())
