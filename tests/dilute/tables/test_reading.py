import gzip
import os
import re

import pytest

import dilute
from dilute.errors import InputError
from dilute.tables import limits
from dilute.tables.files import read_rows
from dilute.tables.reading import find_column
from tests.files import cells_of, read

CLEAN = {
    "length (cm)": ["007", "12", "9"] * 12,
    "town": ["Orléans", "NA", "None", "null"] * 9,
    "kept": ["yes", "no"] * 18,
}
HEADER, *ROWS = [",".join(CLEAN), *map(",".join, zip(*CLEAN.values(), strict=True))]


def text(*lines):
    return "\n".join(lines) + "\n"


TEXT = text(HEADER, *ROWS)
QUOTED = text(*('"' + line.replace(",", '","') + '"' for line in (HEADER, *ROWS)))


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, **options)

    return load


SAME = {
    "clean": TEXT,
    "semicolons": TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "excel's hint": "sep=:\n" + TEXT.replace(",", ":"),
    "windows": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": TEXT.replace("\n", "\r"),
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "no last line end": TEXT.strip(),
    "quotes": QUOTED,
    "spaces": TEXT.replace(",", " , "),
    "spaces around quotes": QUOTED.replace(",", " , "),
    "trailing separator": TEXT.replace("\n", ",\n"),
    "trailing separator on rows": text(HEADER, *(row + "," for row in ROWS)),
    "trailing separator on header": text(HEADER + ",", *ROWS),
    "empty first column": text(*("," + line for line in (HEADER, *ROWS))),
    "empty rows": text("", HEADER, "", *ROWS[:5], "  ", ",,", *ROWS[5:], ",,", ""),
}
NOTED = {
    "title": text("Report", "", HEADER, *ROWS),
    "padded title": text("Report,,", ",,", HEADER, *ROWS),
    "comments": text("# Exported on Monday, at noon", "# by hand", HEADER, *ROWS),
    "footnotes": text(HEADER, *ROWS, "", "Quelle: Statistikamt", "Stand 2024,,"),
    "totals in any language": text(HEADER, *ROWS, "336,Ogółem,"),
    "doubled header": text(HEADER, HEADER, *ROWS),
    "joined files": text(HEADER, *ROWS[:9], "\ufeff" + HEADER, *ROWS[9:]),
}


@pytest.mark.parametrize("name", [*SAME, *NOTED])
def test_other_ways_of_saving_give_the_clean_table(name, load):
    raw = load((SAME | NOTED)[name])
    assert cells_of(raw.table) == CLEAN
    assert len(raw.notes) == (name in NOTED)


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (TEXT.encode("cp1252"), "line 2 .* encoding='cp1252'", {"encoding": "cp1252"}),
        (TEXT.replace(",", "~"), "one column.* separator", {"separator": "~"}),
        (text(HEADER, "cm,name,flag", *ROWS), "line 2 .* header_rows=2", {"header_rows": 2}),
        (text("size,place,result", HEADER, *ROWS), "line 2 .* skip_rows=1", {"skip_rows": 1}),
        (text("size,,result", HEADER, *ROWS), "line 2 .* skip_rows=1", {"skip_rows": 1}),
        (text("a,b,c,d,e", HEADER, *ROWS), "line 2 .* skip_rows=1", {"skip_rows": 1}),
    ],
    ids=range(6),
)
def test_what_is_unclear_stops_and_names_the_option_that_settles_it(
    content, message, options, load
):
    with pytest.raises(InputError, match=message):
        load(content)
    assert cells_of(load(content, **options).table) == CLEAN


def test_data_is_not_taken_for_a_header(load):
    with pytest.raises(InputError, match=r"line 1 .* looks like data.* no_header"):
        load(text(*ROWS))
    table = load(text(*ROWS), no_header=True).table
    assert table.names == ("column1", "column2", "column3")
    assert list(cells_of(table).values()) == list(CLEAN.values())


def test_data_is_not_taken_for_a_header_when_most_columns_are_unique(load):
    rows = [f"Person {name},{name}@example.org,{name > 'k'}" for name in "abcdefghijklmnopqrst"]
    with pytest.raises(InputError, match="no_header"):
        load(text(*rows))


def test_a_heading_may_be_a_value_of_its_column(load):
    assert load(text("length (cm),town,yes", *ROWS)).table.names[-1] == "yes"


def test_a_survey_s_second_header_is_skipped_with_a_note(load):
    rows = [",".join("yn"[(row >> bit) & 1] for bit in range(6)) for row in range(64)]
    content = text("a,b,c,d,e,f", ",".join(["Response"] * 6), *rows)
    raw = load(content)
    assert len(raw.table) == 64
    assert "header of 2 rows" in raw.notes[0]
    assert len(load(content, header_rows=1).table) == 65


PEOPLE = [
    [f"R{row * 7919}", "ab"[row % 2], "xyz"[row % 3], "Bus" * (row % 4 > 0), "Rad" * (row % 5 > 1)]
    for row in range(200)
]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            ["id,a,b,Wie?,", ",Antwort,Antwort,Bus,Rad"],
            ("id", "a", "b", "Wie? - Bus", "Wie? - Rad"),
        ),
        (
            ["id,a,b,Wie?,Wie?", ",Antwort,Antwort,Bus,Rad", "i,Zahl,Text,Kreuz,Kreuz"],
            ("id", "a", "b", "Wie? - Bus", "Wie? - Rad"),
        ),
        (
            ["id,a,b,c,d", "Nr.,Alter?,Ort?,Bus?,Rad?", "{QID0},{QID1},{QID2},{QID3},{QID4}"],
            ("id", "a", "b", "c", "d"),
        ),
        (
            [",Vorher,,Nachher,", "id,a,b,a,b"],
            ("id", "Vorher - a", "Vorher - b", "Nachher - a", "Nachher - b"),
        ),
        (["id,a,b,c,d", "Nr.,Alter?,Ort?,Bus?,Rad?"], ("id", "a", "b", "c", "d")),
    ],
)
def test_a_survey_s_header_is_no_person_by_default_or_after_the_first_advice(header, names, load):
    content = text(*header, *map(",".join, PEOPLE))
    try:
        table = load(content).table
    except InputError as error:
        option, value = re.search(r"(\w+)=(\d+)", str(error)).groups()
        table = load(content, **{option: int(value)}).table
    assert (table.names, len(table)) == (names, 200)


def test_too_few_header_rows_get_a_note(load):
    content = text("id,a,b,c,d", "Nr,A,B,C,D", "i,j,k,l,m", *map(",".join, PEOPLE))
    assert "line 3 looks like headings" in load(content, header_rows=2).notes[0]


def test_a_repeated_heading_gets_a_suffix_that_no_other_has(load):
    raw = load(text("why,why,why (2)", *ROWS))
    assert raw.table.names == ("why", "why (3)", "why (2)")
    assert "column 2" in raw.notes[0]


def test_a_last_person_is_no_total_and_no_footnote(load):
    assert len(load(text(HEADER, *ROWS, "335,Ogółem,")).table) == 37
    assert len(load(text(HEADER, *ROWS, "9,,")).table) == 37
    assert len(load(text("name,n", "a,1", "b,2", "c,3")).table) == 3


def test_a_row_of_totals_is_skipped_with_a_note(load):
    raw = load(text("name,n", "a,1", "b,2", "Total,3"))
    assert cells_of(raw.table) == {"name": ["a", "b"], "n": ["1", "2"]}
    assert "line 4" in raw.notes[0]


def test_decimal_commas_do_not_hide_the_separator(load):
    assert cells_of(load("a;b\n1,5;2,5\n3,5;4\n").table) == {"a": ["1,5", "3,5"], "b": ["2,5", "4"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(HEADER, *ROWS[:3], "", "9,NA", *ROWS), "line 6 .* 2 cell.* has 3"),
        (text(HEADER, '9,"two\nlines",no', "9,a,b,no", *ROWS), "line 4 .* 4 cell"),
        (text(HEADER, *ROWS[:2], '9,NA,"no', *ROWS), "line 4 .* opens a quote"),
        (text(HEADER, '9,NA,"no', *ROWS, '9,NA,"no', *ROWS), "line 2 .* opens a quote"),
        ('[{"a": 1, "b": 2},\n {"a": 3, "b": 4}]', "is JSON"),
        ("", "no rows"),
        (text(HEADER), "a header and no rows"),
        (gzip.compress(TEXT.encode())[:-20], "damaged gzip"),
        (b"PK\x03\x04 and no more", "as a workbook"),
        (b"PAR1\x15 and no more", "Parquet"),
        (b"\xd0\xcf\x11\xe0", "as a workbook"),
        (b"$FL2@(#) SPSS DATA FILE", "as an SPSS"),
    ],
    ids=range(12),
)
def test_a_broken_file_is_refused_with_its_cause(content, message, load):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read(path)


def test_unknowns_blanks_and_sets(load):
    content = text("a,b", "?,1", ",1", "n/a,1", "{y|x},1", "{x|y},1", "{x|y,1")
    raw = load(content, unknown="N/A")
    both = frozenset("xy")
    assert cells_of(raw.table)["a"] == [None, "(blank)", None, both, both, "{x|y"]
    assert raw.table["a"].domain == ("(blank)", "x", "y", "{x|y")
    assert len(raw.table["a"].sets) == 1
    assert "not a well-formed set" in raw.notes[0]
    assert cells_of(load(content, unknown="").table)["a"][:3] == [None, None, "n/a"]


def test_a_text_may_be_unknown_in_one_column_alone(load):
    content = text("age,x=y,score", "99,99,99", "5,5,a=b", "5,5,5")
    raw = load(content, unknown=["AGE=99", "x=y=5", "a=b", "score=77"])
    assert cells_of(raw.table) == {
        "age": [None, "5", "5"],
        "x=y": ["99", None, None],
        "score": ["99", None, "5"],
    }
    assert "no cell is '77'" in raw.notes[0]
    assert raw.record(["age"]) == {"unknown": ["age=99"]}
    assert raw.record(["score"]) == {"unknown": ["a=b"]}
    with pytest.raises(InputError, match="did you mean 'age'"):
        load(content, unknown="agee=99")


def test_a_file_s_name_may_be_in_another_encoding(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.csv")
    with pytest.raises(InputError, match=r"caf\\udce9.csv"):
        read(path)
    path.write_text(TEXT, "utf-8")
    assert cells_of(read(path).table) == CLEAN
    out, report = path.with_stem(f"{path.stem}-release"), path.with_suffix(".html")
    dilute.optimize(path, decision="kept", as_is=True, work_limit=0.3, out=out, report=report)
    assert r"caf\udce9.csv" in report.read_text("utf-8")
    assert dilute.verify(path, out).valid


def test_the_rows_of_a_ragged_file(tmp_path):
    (tmp_path / "groups.csv").write_text("1,5; low;*\n\n2,5;*\n3;high;*\n", "utf-16")
    expected = [["1,5", "low", "*"], ["2,5", "*"], ["3", "high", "*"]]
    assert read_rows(tmp_path / "groups.csv") == expected


def test_spellings_merge_into_the_commonest(load):
    content = text("a,b", "CAFÉ,1", "café,1", "cafe\u0301,1", "café,1", "{café|Café},1", "cafe,1")
    raw = load(content)
    assert cells_of(raw.table)["a"] == ["café"] * 5 + ["cafe"]
    assert "'CAFÉ' as 'café'" in raw.notes[0]
    assert len(load(content, keep_spellings=True).table["a"].domain) == 5


@pytest.mark.parametrize("content", [TEXT, gzip.compress(TEXT.encode())], ids=["plain", "gzip"])
@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_BYTES", 200), ("MAX_ROWS", 35), ("MAX_COLUMNS", 2), ("MAX_CELLS", 99)],
)
def test_limits(limit, value, content, load, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=r"more than the limit .* fewer"):
        load(content)


def test_columns_are_found_whatever_the_case():
    assert find_column(["Age", "Class"], "class", "decision") == "Class"
    assert find_column(["a", "A"], "A", "decision") == "A"
    assert find_column(["column1", "column2"], "2", "decision") == "column2"
    with pytest.raises(InputError, match=r"decision.* did you mean 'Class'"):
        find_column(["Age", "Class"], "clas", "decision")
    with pytest.raises(InputError, match="could be 'ab', 'AB'"):
        find_column(["ab", "AB"], "Ab", "decision")
