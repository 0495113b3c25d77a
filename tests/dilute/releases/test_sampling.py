import pandas as pd
import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.errors import InputError
from tests.files import TABLE_1, TABLE_5, cells_of, publish_as_is, read, table_of


def test_members_are_drawn_evenly_and_a_seed_repeats_the_draw():
    release = pd.DataFrame({"a": ["{x|z}", "y", "?"] * 3000})
    drawn = dilute.sample(release, seed=0)
    for start, members in enumerate(["xz", "y", "xyz"]):
        shares = drawn["a"][start::3].value_counts(normalize=True).to_dict()
        assert shares == pytest.approx(dict.fromkeys(members, 1 / len(members)), abs=0.03)
    assert drawn.equals(dilute.sample(release, seed=0))
    assert not drawn.equals(dilute.sample(release, seed=1))


def test_the_command_writes_a_derived_table_and_overwrites_no_release(tmp_path):
    release, other, out = (tmp_path / name for name in ("a.csv", "b.csv", "sample.csv"))
    for path in (release, other):
        publish_as_is(table_of(TABLE_1), table_of(TABLE_5), path, budget=10)
    assert CliRunner().invoke(program, ["sample", str(release), "--out", str(out)]).exit_code == 0
    sets = cells_of(read(release).table)
    for name, values in cells_of(read(out).table).items():
        assert all(value in set(cell) for value, cell in zip(values, sets[name], strict=True))
    for path, force, message in [
        (out, False, "force=True"),
        (release, True, "input"),
        (other, True, "release"),
    ]:
        with pytest.raises(InputError, match=message):
            dilute.sample(release, out=path, force=force)
