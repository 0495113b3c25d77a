import csv
import io
import os
import stat

import pandas as pd
import pytest

from dilute.errors import InputError
from dilute.tables.writing import check_target, frame_csv, write_atomically


def test_formulas_stay_text_in_any_csv():
    frame = pd.DataFrame({"=h": ["=A1", "a\r=A1", "\t@x", "{a|b}"], "n": [-1, 2, 3, 4]})
    frame["kind"] = pd.Categorical(["-x", "+x", "-2", "x"])
    assert list(csv.reader(io.StringIO(frame_csv(frame).decode(), newline=""))) == [
        ["{=h}", "n", "kind"],
        ["{=A1}", "-1", "{-x}"],
        ["{a\r\\=A1}", "2", "{+x}"],
        ["{\t\\@x}", "3", "-2"],
        ["{a|b}", "4", "x"],
    ]
    assert frame.iloc[0, 0] == "=A1"


def test_a_private_file_is_its_owner_s_alone(tmp_path):
    write_atomically(tmp_path / "report.html", b"secret", private=True)
    assert stat.S_IMODE((tmp_path / "report.html").stat().st_mode) == 0o600
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"secret"]


def test_targets_are_refused_early(tmp_path):
    table, link, pipe = tmp_path / "table.csv", tmp_path / "link.csv", tmp_path / "pipe"
    table.write_text("a,b\n")
    link.symlink_to(table)
    os.mkfifo(pipe)
    for path, message in [
        (table, "is an input"),
        (link, "is an input"),
        (tmp_path, "is a folder"),
        (pipe, "not an ordinary file"),
        (tmp_path / "absent" / "out.csv", "no folder"),
        (tmp_path / ("x" * 300), "cannot write"),
    ]:
        with pytest.raises(InputError, match=message):
            check_target(path, inputs=[pd.DataFrame(), str(table)], force=True)
    with pytest.raises(InputError, match="force=True"):
        check_target(table, inputs=[], force=False)
    check_target(table, inputs=[], force=True)
