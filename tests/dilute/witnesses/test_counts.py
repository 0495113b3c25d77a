import json
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from dilute.witnesses import Counts, make_counts
from mining.apriori import minimal_rules
from tests.bridge import to_public
from tests.witnessing import Case, skewed_release

ORIGINAL = skewed_release(Random(0))[0]
BLOCKS, PROMISES = to_public(Case(ORIGINAL, Fraction(1, 10), Fraction(2, 5), max_length=1))
DOMAINS = {column.name: column.domain for column in BLOCKS.columns}


def counts_of(rng=None):
    return make_counts(BLOCKS, minimal_rules(BLOCKS, PROMISES.thresholds), rng)


def test_the_tables_follow_the_chain_and_have_noise_of_the_stated_scale():
    rng = np.random.default_rng(0)
    published = [counts_of(rng) for _ in range(100)]
    pairs = [("c0", "d"), ("c1", "d"), ("c2", "d"), ("c0", "c1"), ("c1", "c2")]
    assert [table[:2] for table in published[0].tables] == pairs
    true = [[sum(r[1:3] == [{a}, {b}] for r in ORIGINAL) for b in "012"] for a in "012"]
    noise = np.array([counts.tables[-1].counts for counts in published]) - true
    assert noise.mean() == pytest.approx(0, abs=0.3)
    assert np.abs(noise).mean() == pytest.approx(2, abs=0.25)
    matched = [row[3] == {"0"} for row in ORIGINAL if row[0] == {"0"}]
    figures = np.array([counts.figures({"c0": "0"}, "0") for counts in published])
    assert figures.mean(axis=0) == pytest.approx([sum(matched) / 3000, np.mean(matched)], abs=1e-3)
    assert figures.std(axis=0).all()
    assert published[0].figures({"c0": "0"}, "1") is None


def test_the_noise_is_never_the_same_twice():
    assert counts_of() != counts_of()


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        ("tables", "rows", "nobody"),
        ("tables", "counts", [[1, 2], [3, 4]]),
        ("tables", "counts", [[None] * 3] * 3),
        ("rules", "support", float("nan")),
        ("rules", "accuracy", "high"),
        ("rules", "if", {"c0": "7"}),
    ],
)
def test_counts_survive_json_and_damage_is_refused(part, key, value):
    counts = counts_of()
    stored = json.loads(json.dumps(counts.to_json()))
    assert Counts.from_json(stored, DOMAINS) == counts
    stored[part][0][key] = value
    with pytest.raises(ValueError, match="counts"):
        Counts.from_json(stored, DOMAINS)
