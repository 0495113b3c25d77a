import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

import dilute
from dilute.errors import InputError
from tests.files import cells_of, read, read_as_version_1

SAVED = Path(__file__).parent / "saved"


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


def wards():
    """LibreOffice saved this workbook as `saved/wards.ods` and `saved/wards.xls`."""
    book = openpyxl.Workbook()
    book.active.title = "Payroll"
    book.active.sheet_state = "hidden"
    for row in (["name", "pay"], ["Ann", 1], ["Bo", 2]):
        book.active.append(row)
    sheet = book.create_sheet("Wards")
    book.active = sheet
    for row in [
        ["Patients"],
        ["ward", "hiv", "note", "day", "dose", "ill"],
        ["A", "pos", "x", datetime(2024, 1, 2), 0.7, "secret"],
        [None, "neg", "y", datetime(2024, 1, 3), 1, "yes"],
        [None, "neg", "x", "lost", None, "no"],
        ["B", "pos", "y", datetime(2024, 1, 2), 2, "yes"],
        [],
        [None, "neg", "y", datetime(2024, 1, 3), 2, "no"],
    ]:
        sheet.append(row)
    for block in ("A1:F1", "A3:A5", "D5:E5", "A6:A8", "F6:F7"):
        sheet.merge_cells(block)
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions.group("B", "C", hidden=True)
    return book


@pytest.fixture(params=["xlsx", "ods", "xls"])
def partly_hidden(request, tmp_path):
    if request.param != "xlsx":
        return SAVED / f"wards.{request.param}"
    wards().save(tmp_path / "wards.xlsx")
    return tmp_path / "wards.xlsx"


def test_a_workbook_is_read_as_it_is_shown(partly_hidden):
    raw = read(partly_hidden)
    assert cells_of(raw.table) == {
        "ward": ["A", "A", "B", "B"],
        "day": ["2024-01-03", "lost", "2024-01-02", "2024-01-03"],
        "dose": ["1", "lost", "2", "2"],
        "ill": ["yes", "no", "yes", "no"],
    }
    assert "1 hidden or filtered-out row(s), the hidden column 'hiv'" in raw.notes[1]


def test_merges_for_looks_make_no_column_and_no_person(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", None, "b"], ["North"], ["x", None, 1], ["South"], ["y", None, 2]):
        book.active.append(row)
    for block in ("A1:B1", "A2:C2", "A3:B3", "A4:C4", "A5:B5"):
        book.active.merge_cells(block)
    book.save(tmp_path / "book.xlsx")
    raw = read(tmp_path / "book.xlsx")
    assert cells_of(raw.table) == {"a": ["x", "y"], "b": ["1", "2"]}
    assert "2 caption(s)" in raw.notes[0]


def test_hidden_parts_are_read_when_asked_for(partly_hidden):
    cells = cells_of(read(partly_hidden, unhide=True).table)
    assert (cells["hiv"][:2], cells["ill"][0]) == (["pos", "neg"], "secret")
    assert read(partly_hidden, sheet="Payroll").table.names == ("name", "pay")


def test_a_hidden_sheet_is_no_last_resort(tmp_path):
    book = wards()
    book["Wards"].delete_cols(2, 5)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match=r"no visible sheet .* sheet='Payroll'"):
        read(tmp_path / "book.xlsx")


def test_escaped_characters_and_array_formulas(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], ["yes_x000D_", 1], ["x_x000D_\ny _xD83D__xDE00_", 1]):
        book.active.append(row)
    book.active["B3"] = ArrayFormula("B3", "=SUM(B2*2)")
    book.save(tmp_path / "book.xlsx")
    expected = {"a": ["yes", "x\r\ny \U0001f600"], "b": ["1", "=SUM(B2*2)"]}
    assert cells_of(read(tmp_path / "book.xlsx").table) == expected
    assert cells_of(read_as_version_1(tmp_path / "book.xlsx").table)["a"][0] == "yes_x000D_"


def test_a_manifest_finds_its_sheet_without_naming_it(tmp_path):
    book, original, out = openpyxl.Workbook(), tmp_path / "book.xlsx", tmp_path / "out.csv"
    for sheet, values in [(book.active, "xxyy"), (book.create_sheet("Oncology"), "xyyyxy")]:
        for row in [("a", "d"), *zip(values, "001101", strict=False)]:
            sheet.append(row)
    book.save(original)
    dilute.optimize(original, decision="d", sheet="oncology", as_is=True, work_limit=1, out=out)
    assert "oncology" not in "".join(p.read_text().lower() for p in tmp_path.glob("out.*"))
    assert dilute.verify(original, out).valid


def test_a_release_of_version_1_verifies_with_its_hidden_rows_and_unfilled_cells(tmp_path):
    wards().save(tmp_path / "wards.xlsx")
    assert dilute.verify(tmp_path / "wards.xlsx", SAVED / "version-1.csv").valid
