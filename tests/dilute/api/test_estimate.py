import json
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.errors import InputError
from dilute.releases.release import Release
from dilute.witnesses import make_counts
from mining.blocks import Blocks
from mining.thresholds import Thresholds
from tests.bridge import to_table
from tests.files import publish_as_is
from tests.witnessing import skewed_release

ORIGINAL, WIDENED = skewed_release(Random(0), rows=1500)
NAMES = ["c0", "c1", "c2", "d"]


def publish(out=None, **given):
    no_rules = Thresholds(Fraction(1), Fraction(1))
    return publish_as_is(to_table(ORIGINAL), to_table(WIDENED), out, no_rules, **given)


@pytest.fixture(scope="module")
def release():
    """With seeded noise, which no real release has."""
    checked, original = publish(), Blocks.of(to_table(ORIGINAL), "d")
    counts = make_counts(original, np.empty((0, 2), np.int32), np.random.default_rng(0))
    return Release(checked.table, replace(checked.manifest, counts=counts))


def matching(rows, where, test):
    wanted = [(NAMES.index(name), value) for name, value in where.items()]
    return sum(
        all(test(row[c], value) if row[c] and value else row[c] is value for c, value in wanted)
        for row in rows
    )


@pytest.mark.parametrize("size", [1, 2, 3])
def test_bounds_are_exact_and_intervals_are_narrower_and_cover_the_truth(release, size):
    covered, widths = [], []
    for names in combinations(reversed(NAMES), size):
        for cell in dilute.estimate(release, *names).cells:
            least = matching(WIDENED, cell.where, lambda members, value: members == {value})
            assert cell.bounds == (least, matching(WIDENED, cell.where, frozenset.__contains__))
            (low, high), most = cell.interval, cell.bounds[1]
            assert least <= low <= cell.estimate <= high <= most
            covered.append(low <= matching(ORIGINAL, cell.where, frozenset.__contains__) <= high)
            widths.append((high - low, most - least))
    assert np.mean(covered) >= 0.9
    assert np.divide(*np.sum(widths, axis=0)) < 0.3


def test_bounds_stand_alone_without_counts_or_with_many_columns(release):
    for table in (dilute.estimate(publish(), "c0"), dilute.estimate(release, NAMES)):
        assert table.note.startswith("Bounds alone")
        assert {(cell.estimate, cell.interval) for cell in table.cells} == {(None, None)}
        assert table.to_frame()["estimate"].isna().all()


@pytest.mark.parametrize("names", [[], ["c0", "C0"], ["c9"]])
def test_bad_columns_are_refused(release, names):
    with pytest.raises(InputError):
        dilute.estimate(release, *names)


def test_the_command_prints_a_table_or_json(tmp_path):
    publish(tmp_path / "r.csv", publish_counts=True)
    command = ["estimate", str(tmp_path / "r.csv"), "c2", "d"]
    assert "95% interval" in CliRunner().invoke(program, command).output
    cells = json.loads(CliRunner().invoke(program, [*command, "--json"]).stdout)["cells"]
    assert [list(cell) for cell in cells] == [["where", "estimate", "interval", "bounds"]] * 12
    assert cells[-1]["where"] == {"c2": None, "d": "2"}


def test_the_counts_of_a_whole_release_are_not_used_for_some_of_its_rows():
    table = pd.DataFrame({"job": list("aabbcc") * 5, "ill": list("yynnyn") * 5})
    whole = dilute.optimize(table, decision="ill", publish_counts=True, work_limit=0.01).release
    for use in (dilute.sample, dilute.read_release, lambda part: dilute.estimate(part, "job")):
        with pytest.raises(InputError, match=r"has 29 rows, but .* those of 30"):
            use(whole.head(29))
    assert dilute.mine(whole[::-1]).estimates is not None
    assert dilute.mine(whole.head(29)).estimates is None
