import gzip
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import dilute
from dilute.errors import InputError
from tests.files import cells_of, read, read_as_version_1


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_frames_of_text(dtype):
    column = pd.Series(["b", None, "a\0x", "a\0y", "?", " b", "", "{b|c}", "unused"], dtype=dtype)
    table = read(pd.DataFrame({"x": column}).iloc[:-1]).table
    assert cells_of(table)["x"] == ["b", None, "a\0x", "a\0y", None, "b", "(blank)", {"b", "c"}]
    assert table["x"].domain == ("(blank)", "a\0x", "a\0y", "b", "c")


def test_frames_of_anything():
    frame = pd.DataFrame(
        {
            0: [1.0, np.nan, 2.5],
            "small": np.array([0.1, np.nan, 2], np.float32),
            "masked": pd.array([0.7, None, 2], "Float32"),
            "sets": [{"a", 1}, frozenset("a"), set()],
            "mixed": [True, 1, pd.NA],
            "day": pd.to_datetime(["2024-01-02 00:00", None, "2024-01-02 03:04"]),
        }
    )
    assert cells_of(read(frame).table) == {
        "0": ["1", None, "2.5"],
        "small": ["0.1", None, "2"],
        "masked": ["0.7", None, "2"],
        "sets": [{"a", "1"}, "a", None],
        "mixed": ["True", "1", None],
        "day": ["2024-01-02", None, "2024-01-02 03:04:00"],
    }


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame({"a": []}), "empty"),
        (pd.DataFrame({"a": [b"\xff"]}), "only bytes"),
        (pd.DataFrame({"a": pd.Series(["\ud800"], dtype=object)}), "not valid Unicode"),
        ([[1, 2]], "not a list"),
    ],
)
def test_bad_frames(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_parquet(tmp_path):
    columns = {
        "key": ["k", "l"],
        "code": pd.Categorical(["007", None], ["007", "unused"]),
        "big": pd.array([2**62 + 1, None], "Int64"),
        "list": [[1, 2], [3]],
    }
    pd.DataFrame(columns).set_index("key").to_parquet(tmp_path / "table.parquet")
    assert cells_of(read(tmp_path / "table.parquet").table) == {
        "key": ["k", "l"],
        "code": ["007", None],
        "big": [str(2**62 + 1), None],
        "list": ["[1, 2]", "[3]"],
    }


def test_parquet_s_own_types(tmp_path):
    path = tmp_path / "table.parquet"
    frame = pd.DataFrame(
        {
            "dose": np.array([0.7, 1.3], np.float32),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "until": [datetime(9999, 12, 31), datetime(1500, 1, 2, 3, 4)],
            "scan": [b"\xc8\x00", b"ok"],
            "text": ["é".encode(), None],
        }
    )
    pq.write_table(pa.Table.from_pandas(frame), path, use_deprecated_int96_timestamps=True)
    raw = read(path)
    assert cells_of(raw.table) == {
        "dose": ["0.7", "1.3"],
        "month": ["2024-01", "2024-02"],
        "until": ["9999-12-31", "1500-01-02 03:04:00"],
        "text": ["é", None],
    }
    assert "'scan'" in raw.notes[0]
    assert dilute.mine(path, decision="dose", drop="scan", as_is=True)
    old = cells_of(read_as_version_1(path).table)
    assert (old["dose"][0], old["month"][0]) == ("0.699999988079071", "648")


ARFF = """% A comment, with commas
@RELATION\tpeople
@attribute 'home town' {'New York', Orléans, "it's", '?', 'a\\tb\\\\'} % where, %s
@attribute\tdose\tinteger [0,9]
@attribute 'visit date' numeric
@attribute seen date "yyyy-MM-dd"
@data
"""


def test_arff(tmp_path):
    path = tmp_path / "table.arff"
    rows = [
        "'New York',0.5,1.0,2024-01-02 % a comment",
        "?\t2  3e0 , ?,",
        '"it\'s",1,1,?, {5}',
        "'?',1,1,?",
        r"'a\tb\\',1,1,?",
        "{1 7, 3 ?}",
    ]
    path.write_text(ARFF + "\n".join(rows), "utf-8", newline="\r\n")
    assert cells_of(read(path).table) == {
        "home town": ["New York", None, "it's", "?", "a\tb\\", "New York"],
        "dose": ["0.5", "2", "1", "1", "1", "7"],
        "visit date": ["1", "3", "1", "1", "1", "0"],
        "seen": ["2024-01-02", None, None, None, None, None],
    }


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("Paris,1,1,?", "line 8 .*Paris"),
        ("?,many,1,?", "line 8 .*'dose'"),
        ("New York,1,1,?", "line 8 .*quotes"),
        ("{4 1}", "line 8 .*4 attributes"),
        ("", "no rows"),
    ],
)
def test_broken_arff(rest, message, tmp_path):
    (tmp_path / "table.arff").write_text(ARFF + rest, "utf-8")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "table.arff")


def test_arff_is_read_for_an_old_release_as_it_was_then(tmp_path):
    header = "@relation r\n% a,\n@attribute 'visit date' numeric\n@attribute n integer\n"
    (tmp_path / "t.arff").write_text(header + "@attribute s {5%,'?'}\n@data\n1.0,1.9,5%\n2,,'?'\n")
    expected = {"visit": ["1.0", "2"], "n": ["1", None], "s": ["5%", None]}
    assert cells_of(read_as_version_1(tmp_path / "t.arff").table) == expected


def test_spss(tmp_path):
    frame = pd.DataFrame(
        {
            "sex": [1, 2, 9, np.nan],
            "age": [30, 98, 99, 90],
            "job": [1, 2, 3, 3],
            "ward": ["a", "zz", "", "b"],
            "day": [date(2024, 1, 2)] * 4,
        }
    )
    labels = {
        "sex": {1: "Frau", 2: "Männlich", 9: "k. A."},
        "age": {90: "90+"},
        "job": {1: "Other", 2: "other", 3: "Nurse"},
        "ward": {"a": "East"},
    }
    missing = {"sex": [9], "age": [{"lo": 97, "hi": 99}], "ward": ["zz"]}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges=missing)
    assert cells_of(read(path).table) == {
        "sex": ["Frau", "Männlich", None, None],
        "age": ["30", None, None, "90+"],
        "job": ["Other (1)", "other (2)", "Nurse", "Nurse"],
        "ward": ["East", None, "(blank)", "b"],
        "day": ["2024-01-02"] * 4,
    }


@pytest.mark.parametrize("version", [114, 118])
def test_stata(version, tmp_path):
    columns = {"sex": pd.Categorical(["f", None, "m"]), "dose": np.float32([0.7, np.nan, 2])}
    pd.DataFrame(columns).to_stata(tmp_path / "t.dta", write_index=False, version=version)
    expected = {"sex": ["f", None, "m"], "dose": ["0.7", None, "2"]}
    assert cells_of(read(tmp_path / "t.dta").table) == expected


def test_stata_s_lettered_missing_values_are_unknown(tmp_path):
    frame = pd.DataFrame({"x": [1, "a"], "y": [1, 2]})
    labels, missing = {"x": {1: "one", "a": "refused"}}, {"x": ["a"]}
    path = tmp_path / "t.dta"
    pyreadstat.write_dta(frame, path, variable_value_labels=labels, missing_user_values=missing)
    assert cells_of(read(path).table)["x"] == ["one", None]


def test_sas_takes_labels_from_a_catalog_beside_it(tmp_path):
    """ReadStat wrote these files. The last `sex` is the special missing value .R."""
    saved, path = Path(__file__).parent / "saved", tmp_path / "visits.sas7bdat"
    path.write_bytes(gzip.decompress((saved / "visits.sas7bdat.gz").read_bytes()))
    assert cells_of(read(path).table) == {"sex": ["1", "2", None], "age": ["30", "41", "52.5"]}
    catalog = gzip.decompress((saved / "visits.sas7bcat.gz").read_bytes())
    (tmp_path / "formats.sas7bcat").write_bytes(catalog)
    assert cells_of(read(path).table)["sex"] == ["female", "male", None]


@pytest.mark.parametrize("write", [pyreadstat.write_xport, pyreadstat.write_por])
def test_transport_files(write, tmp_path):
    write(pd.DataFrame({"X": [1.5, np.nan, 3], "Y": ["a", "b", "c"]}), tmp_path / "t")
    assert cells_of(read(tmp_path / "t").table) == {"X": ["1.5", None, "3"], "Y": ["a", "b", "c"]}
