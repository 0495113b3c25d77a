import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from dilute.errors import InputError
from tests.files import cells_of, read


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
            "sets": [{"a", 1}, frozenset("a"), set()],
            "mixed": [True, 1, pd.NA],
            "day": pd.to_datetime(["2024-01-02 00:00", None, "2024-01-02 03:04"]),
        }
    )
    assert cells_of(read(frame).table) == {
        "0": ["1", None, "2.5"],
        "small": ["0.1", None, "2"],
        "sets": [{"a", "1"}, "a", None],
        "mixed": ["True", "1", None],
        "day": ["2024-01-02", None, "2024-01-02 03:04:00"],
    }


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame({"a": []}), "empty"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "'a' twice"),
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


def test_arff(tmp_path):
    path = tmp_path / "table.arff"
    header = """% A comment, with commas
@RELATION people
@attribute 'home town' {'New York', Orléans, unused}
@attribute age numeric
@attribute seen date "yyyy-MM-dd"
@data
"""
    path.write_text(header + "'New York',30,2024-01-02\n?,2.5,?\n", "utf-8", newline="\r\n")
    assert cells_of(read(path).table) == {
        "home town": ["New York", None],
        "age": ["30", "2.5"],
        "seen": ["2024-01-02", None],
    }
    path.write_text(header + "Paris,30,?\n", "utf-8")
    with pytest.raises(InputError, match=r"Paris.* line 7"):
        read(path)


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("People")
    rows = [["Title"], [], ["code", "day", "sum"], [7, datetime(2024, 1, 2), "=1+1"], [8, 2.5]]
    for row in rows:
        sheet.append(row)
    sheet["A4"].number_format = "000"
    other = book.create_sheet("Other")
    for row in (["a", "b"], ["x", "y"]):
        other.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_workbook_gives_its_first_table_and_says_so(workbook):
    raw = read(workbook)
    assert cells_of(raw.table) == {
        "code": ["007", "8"],
        "day": ["2024-01-02", "2.5"],
        "sum": ["=1+1", "(blank)"],
    }
    assert "'People'" in raw.notes[0]


def test_a_formula_gives_its_stored_result(workbook):
    computed = workbook.with_name("computed.xlsx")
    with zipfile.ZipFile(workbook) as source, zipfile.ZipFile(computed, "w") as target:
        for name in source.namelist():
            before, formula, after = source.read(name).partition(b"<f>1+1</f>")
            result = b"<v>2</v>" + after[after.index(b"</c>") :] if formula else b""
            target.writestr(name, before + formula + result)
    assert cells_of(read(computed).table)["sum"] == ["2", "(blank)"]


def test_sheets_are_chosen_by_name(workbook):
    assert cells_of(read(workbook, sheet="other").table) == {"a": ["x"], "b": ["y"]}
    with pytest.raises(InputError, match="did you mean 'People'"):
        read(workbook, sheet="peeple")
