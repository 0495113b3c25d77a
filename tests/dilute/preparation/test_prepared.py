import json
import random
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

import dilute
from dilute import InputError
from dilute.preparation import limits
from dilute.preparation.recipe import Recipe
from mining.thresholds import Thresholds
from tests.files import publish
from tests.preparing import cells_of, draws, frame_with, prepare, public_part, rebuilt


def messy(rows, seed):
    rng = random.Random(seed)

    def column(make, *oddities):
        return [rng.choice(oddities) if rng.random() < 0.1 else make() for _ in range(rows)]

    return frame_with(
        secret_id=[f"K{rng.getrandbits(40)}" for _ in range(rows)],
        pay=column(lambda: f"${rng.randint(1000, 99999):,}", "?", "", "n/a"),
        born=column(lambda: f"{rng.randint(1, 28)}.3.{rng.randint(1940, 2000)}", "?"),
        job=[*column(lambda: rng.choice("pqr"), "?", "{p|q}")[2:], "astronaut", "{p|diver}"],
        kids=[*column(lambda: rng.randint(0, 3), "")[1:], 11],
        site=["Leeds"] * rows,
    )


@pytest.mark.parametrize("options", [{}, {"as_is": True}, {"min_count": 20, "ordered": "kids"}])
@pytest.mark.parametrize("rows", [80, 400])
def test_the_public_recipe_rebuilds_the_table(rows, options):
    frame = messy(rows, seed=rows)
    prepared = prepare(frame, **options)
    again = rebuilt(frame, prepared)
    assert again.mined.names == prepared.mined.names
    for name in prepared.table.names:
        assert again.table[name].domain == prepared.table[name].domain
        assert cells_of(again.table, name) == cells_of(prepared.table, name)


def test_the_recipe_remembers_how_the_file_was_read(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("a,d\nx,yes\n-,no\ny,no\nx,no\n")
    prepared = prepare(path, unknown="-")
    assert cells_of(rebuilt(path, prepared).table, "a") == ["x", None, "y", "x"]


def test_the_public_part_names_nothing_private():
    frame = messy(400, seed=1)
    frame.loc[7, "d"] = "leprosy"
    public = public_part(prepare(frame))
    private = ["astronaut", "diver", "leprosy", "secret_id", '"11', *frame.secret_id]
    private += [text for text in (*frame.pay, *frame.born) if len(text) > 3]
    assert [text for text in private if text in public] == []


@pytest.mark.parametrize(("rows", "least"), [(20, 1), (21, 3), (100, 3), (101, 5)])
def test_what_few_have_is_pooled(rows, least):
    rare = ["one", "two", "two", "three", "three", "three", *["four"] * 4]
    cells = [*rare, *("ab" * rows)][:rows]
    named = set(prepare(frame_with(x=cells)).table["x"].domain) - {"(other)"}
    assert named == {value for value in cells if cells.count(value) >= least}


@pytest.mark.parametrize(
    "cells", [["yes"] * 2 + ["no"] * 58, ["HIV"] + [""] * 59, [35, 71] + [""] * 58]
)
def test_a_column_in_which_other_could_mean_only_one_thing_is_left_out(cells):
    assert "x" not in prepare(frame_with(x=cells)).table.names


def test_pooling_reaches_into_sets():
    cells = ["a"] * 50 + ["b"] * 44 + ["c"] * 4 + ["{a|z}", "{y|z}"]
    pooled = cells_of(prepare(frame_with(x=["a", *cells])).table, "x")
    assert pooled[-3:] == ["(other)", {"a", "(other)"}, "(other)"]


def test_other_rows_get_the_same_bins_and_spellings():
    prepared = prepare(frame_with(x=[n % 50 for n in range(200)], y=["Up", "Down"] * 100))
    held_out = rebuilt(frame_with(x=[-5, 700], y=["UP", "sideways"]), prepared).table
    assert cells_of(held_out, "x") == ["under 10", "40 or more"]
    assert cells_of(held_out, "y") == ["Up", None]


def test_constants_are_released_but_not_mined():
    prepared = prepare(messy(80, seed=2))
    assert set(prepared.table.names) - set(prepared.mined.names) == {"site"}


def test_as_is_changes_nothing():
    prepared = prepare(messy(200, seed=3), as_is=True)
    assert prepared.mined.columns == prepared.raw.columns
    assert prepared.recipe == Recipe.as_is()


def test_a_release_is_not_prepared_again(tmp_path):
    out, prepared = (
        tmp_path / "release.csv",
        prepare(frame_with(x=range(0, 600, 3)), category="x", min_count=1),
    )
    thresholds = Thresholds(Fraction(1, 10), Fraction(1))
    publish(prepared, prepared.table, thresholds, out)
    assert len(prepare(out).table["x"].domain) == 200


def test_rows_are_chosen_by_a_column_that_is_not_released():
    prepared = prepare(frame_with(id=[f"P{n}" for n in range(20)]))
    assert prepared.rows_where("ID", "p7").nonzero()[0].tolist() == [7]
    with pytest.raises(InputError, match="no row has 'P20'"):
        prepared.rows_where("id", "P20")


def test_no_repr_holds_a_value():
    prepared = prepare(messy(80, seed=1))
    assert repr(prepared) == "<Prepared table of 80 rows, 7 columns; decision 'd'>"
    assert repr(prepared.roles[-1]) == "<Role of 'site': passed through>"


def test_least_counts_are_true_and_cover_columns_with_nothing_to_pool():
    frame = messy(400, seed=2)
    prepared = prepare(frame, verbatim="kids", edges="pay=0,50000")
    least = prepared.recipe.least_counts({c.name: c.domain for c in prepared.table.columns})
    assert least["noise"] == {"a": 5, "b": 5, "c": 5} and least["job"] == {"p": 5, "q": 5, "r": 5}
    assert least["pay"]["under 0"] == 0 and "kids" not in least
    for name, counts in least.items():
        assert all(cells_of(prepared.table, name).count(v) >= n for v, n in counts.items())


def test_a_release_of_the_first_version_is_rebuilt_as_it_was_read_then():
    """Today's preparation reads every column of this original differently."""
    folder = Path(__file__).parent / "version-1"
    assert dilute.verify(folder / "original.csv", folder / "release.csv").valid
    stored = json.loads((folder / "release.manifest.json").read_text(encoding="utf-8"))
    least = Recipe.from_json(stored["preparation"]).least_counts(stored["domains"])
    assert least == {"job": {"clerk": 5, "nurse": 5}}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": None}, "decision is required"),
        ({"decision": "secret_id"}, "would be left out"),
        ({"decision": "site"}, "is constant"),
        ({"drop": "d"}, "drop names the decision"),
        ({"drop": "pai"}, "pay"),
        ({"drop": "pay", "bins": "pay=3"}, "drop and bins both"),
        ({"drop": ["noise", "pay", "born", "job", "kids"]}, "no column is left"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        prepare(messy(80, seed=4), **options)


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="limit is 2,000; leave 'x' out"):
        prepare(frame_with(x=range(2001)), as_is=True)
    with pytest.raises(InputError, match="limit is 1,000"):
        prepare(pd.DataFrame({name: ["a", "b"] for name in ["d", *map("c{}".format, range(1000))]}))
    monkeypatch.setattr(limits, "MAX_ROWS_BY_VALUES", 100)
    with pytest.raises(InputError, match="20 rows times 7 values"):
        prepare(frame_with(x="ab" * 10))


@pytest.mark.parametrize("stored", [None, {}, Recipe().to_json() | {"bins": {"x": 3}}])
def test_a_damaged_recipe(stored):
    with pytest.raises(ValueError, match="damaged"):
        Recipe.from_json(stored)


def test_a_text_made_unknown_is_published_only_where_the_recipe_needs_it():
    frame = frame_with(
        name=[f"Ilona Fekete {chr(0x100 + row)}" for row in range(120)],
        job=["mayor of Pécs", *draws(lambda rng: rng.choice(["clerk", "nurse"]), 119)],
        age=[999, *draws(lambda rng: rng.randrange(20, 80), 119, seed=1)],
    )
    prepared = prepare(frame, unknown=[frame["name"][3], "job=mayor of Pécs", "999", "absent"])
    assert prepared.recipe.reading == {"unknown": ["999"]}
    assert "the public manifest lists as unknown: '999'" in prepared.steps
    again = rebuilt(frame, prepared).table
    for name in ("job", "age"):
        assert cells_of(again, name) == cells_of(prepared.table, name)
        assert cells_of(again, name)[0] is None
