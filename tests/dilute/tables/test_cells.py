import csv
import io
import re
from itertools import product
from random import Random

import pytest

from dilute.releases.parsing import parse_release
from dilute.tables.cells import format_cell, parse_cell
from dilute.tables.writing import table_csv, to_frame
from mining.table import Table
from tests.files import awkward_text, cells_of, read


def parse_by_hand(text):
    """The notation, one character at a time."""
    if text == "?":
        return None
    if len(text) < 2 or text[0] != "{" or text[-1] != "}":
        return (text or "(blank)",)
    members, characters = [""], iter(text[1:-1])
    for character in characters:
        if character == "|":
            members.append("")
        elif character == "\\" and (escaped := next(characters, "x")) in "\\{}|=+-@":
            members[-1] += escaped
        elif character in "\\{}":
            return (text,)
        else:
            members[-1] += character
    return tuple(members) if all(members) and len(set(members)) == len(members) else (text,)


@pytest.mark.parametrize(
    ("members", "text"),
    [
        (None, "?"),
        (("a",), "a"),
        (("a|b}",), "a|b}"),
        (("-1.5",), "-1.5"),
        (("a", "b"), "{a|b}"),
        (("a|b", "{c}", "\\"), r"{a\|b|\{c\}|\\}"),
        (("?",), "{?}"),
        (("{a",), r"{\{a}"),
        ((" a",), "{ a}"),
        (("=A1",), "{=A1}"),
        (("-1+A1",), "{-1+A1}"),
        (("+A1",), "{+A1}"),
        (("@SUM(A1)",), "{@SUM(A1)}"),
        (("x;=1+1;y",), r"{x;\=1+1;y}"),
        (("a;b=c",), "a;b=c"),
    ],
)
def test_notation(members, text):
    assert format_cell(members) == text
    assert parse_cell(text) == members


def test_any_cell_survives_a_round_trip():
    random = Random(0)
    for _ in range(3000):
        members = tuple(sorted({awkward_text(random) for _ in range(random.randint(1, 3))}))
        assert parse_cell(format_cell(members)) == members


def test_the_parser_agrees_with_a_hand_written_one_on_any_text():
    random = Random(1)
    short = ("".join(text) for size in range(6) for text in product("{}|\\ab", repeat=size))
    fuzzed = ("{" + awkward_text(random) + awkward_text(random) + "}" for _ in range(5000))
    for text in (*short, *fuzzed):
        members = parse_cell(text)
        assert members == parse_by_hand(text)
        assert parse_cell(format_cell(members)) == members


def test_a_long_unclosed_set_is_one_value():
    text = "{" + "ab|" * 100_000
    assert parse_cell(text) == (text,)


@pytest.mark.parametrize("seed", range(25))
def test_any_table_survives_a_file_and_a_frame_and_holds_no_formula(seed, tmp_path):
    random = Random(seed)

    def column():
        values = sorted({awkward_text(random) for _ in range(4)})
        return [random.sample(values, random.randint(0, min(3, len(values)))) for _ in range(8)]

    table = Table.of({awkward_text(random) + str(index): column() for index in range(3)})
    path = tmp_path / "table.csv"
    path.write_bytes(table_csv(table))
    exact = {"keep_spellings": True, "header_rows": 1, "separator": ",", "encoding": "utf-8"}
    assert cells_of(read(path, **exact).table) == cells_of(table)
    from_frame = read(to_frame(table), keep_spellings=True).table
    assert list(cells_of(from_frame).values()) == list(cells_of(table).values())
    assert not formulas_in(table_csv(table))


def formulas_in(data):
    """The cells that a spreadsheet might run, whichever separator it takes."""
    return [
        text
        for separator in ",;\t"
        for row in csv.reader(io.StringIO(data.decode(), newline=""), delimiter=separator)
        for text in row
        if re.match(r"\s*(?:[=+@]|-(?!\d)|-[\d,]+[-+*])", text)
    ]


@pytest.mark.parametrize("value", ["x;=1+1;y", 'x; "@A1";y', "x\t+A1\t", "x\n-A1;", "5+A1"])
def test_no_other_separator_makes_a_formula(value):
    table = Table.of({"a": ["-1", "2"], "b": [value, {value, "z"}], value: [value, value]})
    data = table_csv(table)
    assert not formulas_in(data)
    domains = {column.name: column.domain for column in table.columns}
    assert cells_of(parse_release(data, "it", domains)) == cells_of(table)
