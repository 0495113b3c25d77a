from fractions import Fraction

import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.errors import InputError
from mining.thresholds import Thresholds
from tests import oracles
from tests.bridge import to_rows
from tests.files import TABLE_1, TABLE_5, cells_of, publish_as_is, read, table_of

# Even draws lose the rule `A=a => y` 15 times in 16: it needs all of the first four rows.
ORIGINAL = table_of("A,D\n" + "a,y\n" * 4 + "b,n\n" * 4 + "c,n\nc,y\n")
WIDENED = table_of("A,D\n" + "{a|b},y\n" * 4 + "b,n\n" * 4 + "{b|c},n\nc,y\n")
THRESHOLDS = Thresholds(Fraction("0.4"), Fraction("0.9"))


def test_samples_have_the_true_rules_and_warn_when_nothing_else_can_be_trusted():
    release = publish_as_is(ORIGINAL, WIDENED, thresholds=THRESHOLDS)
    true_rules = oracles.rules(to_rows(ORIGINAL), THRESHOLDS.support, THRESHOLDS.accuracy)
    assert len(true_rules) == 2
    for seed, source in enumerate([release, release.to_frame()] * 2):
        with pytest.warns(UserWarning, match="only the sample's rules can be trusted"):
            rows = to_rows(read(dilute.sample(source, seed=seed)).table)
        assert oracles.rules(rows, THRESHOLDS.support, THRESHOLDS.accuracy) == true_rules


@pytest.mark.filterwarnings("error")
def test_a_sample_with_counts_needs_no_warning():
    release = publish_as_is(ORIGINAL, WIDENED, thresholds=THRESHOLDS, publish_counts=True)
    assert dilute.sample(release, seed=0).equals(dilute.sample(release, seed=0))


def test_without_a_manifest_members_are_drawn_evenly_with_a_warning():
    with pytest.warns(UserWarning, match="no manifest"):
        drawn = dilute.sample(pd.DataFrame({"a": ["{x|z}", "y", "?"] * 3000}), seed=0)
    for start, members in enumerate(["xz", "y", "?"]):
        shares = drawn["a"][start::3].value_counts(normalize=True).to_dict()
        assert shares == pytest.approx(dict.fromkeys(members, 1 / len(members)), abs=0.03)


def test_the_command_writes_a_derived_table_and_overwrites_no_release(tmp_path):
    release, other, out = (tmp_path / name for name in ("a.csv", "b.csv", "sample.csv"))
    for path in (release, other):
        publish_as_is(table_of(TABLE_1), table_of(TABLE_5), path, budget=10)
    run = CliRunner().invoke(program, ["sample", str(release), "--out", str(out)])
    assert run.exit_code == 0
    assert "up to 10 of its rules are not the original's" in run.output
    sets = cells_of(read(release).table)
    for name, values in cells_of(read(out).table).items():
        assert all(value in set(cell) for value, cell in zip(values, sets[name], strict=True))
    for path, force, message in [
        (out, False, "force"),
        (release, True, "input"),
        (other, True, "release"),
    ]:
        with pytest.raises(InputError, match=message):
            dilute.sample(release, out=path, force=force)
