import json
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import dilute
from dilute.errors import CheckError, InputError
from dilute.releases import checking, saving
from dilute.releases.opening import open_release
from dilute.tables.writing import table_csv
from mining.table import Table
from mining.thresholds import Thresholds
from tests.files import TABLE_1, TABLE_5, awkward_text, cells_of, publish_as_is, table_of

ORIGINAL, WIDE = table_of(TABLE_1), table_of(TABLE_5)


def test_a_release_is_sorted_and_checked_in_the_original_order(tmp_path):
    out, seen = tmp_path / "release.csv", []
    published = publish_as_is(ORIGINAL, WIDE, out, budget=10, faults=lambda t: seen.append(t) or [])
    header, *rows = TABLE_5.splitlines()
    by_content = sorted(rows, key=lambda row: row.split(","))
    assert out.read_text().splitlines() == [header, *by_content]
    assert [rows[row] for row in published.order] == by_content
    assert [cells_of(table) for table in seen] == [cells_of(WIDE)]
    assert cells_of(open_release(out).table) == cells_of(published.table)
    assert open_release(out).manifest == published.manifest
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        out.name,
        "release.manifest.json",
        "release.readme.html",
    ]


def test_keep_order(tmp_path):
    publish_as_is(ORIGINAL, WIDE, tmp_path / "release.csv", budget=10, keep_order=True)
    assert (tmp_path / "release.csv").read_text() == TABLE_5


def test_the_public_files_do_not_depend_on_the_original_s_order(tmp_path):
    def files(seed):
        def shuffled(text):
            header, *rows = text.splitlines()
            Random(seed).shuffle(rows)
            return table_of("\n".join([header, *rows]))

        out = tmp_path / f"{seed}.csv"
        publish_as_is(shuffled(TABLE_1), shuffled(TABLE_5), out, budget=10)
        return out.read_bytes(), out.with_suffix(".manifest.json").read_bytes()

    assert len({files(seed) for seed in range(6)}) == 1


def test_the_manifest_neither_counts_nor_marks_rules(tmp_path):
    publish_as_is(ORIGINAL, WIDE, tmp_path / "release.csv", budget=10)
    manifest = json.loads((tmp_path / "release.manifest.json").read_text())
    assert " ".join(manifest) == (
        "format_version rows decision support accuracy min_z max_length budget groups "
        "no_deducible_cells had_sets domains preparation rules counts"
    )
    assert [list(rule) for rule in manifest["rules"]] == [["if", "then"]] * 17
    places = [(len(r["if"]), r["then"], *r["if"].items()) for r in manifest["rules"]]
    assert places == sorted(places)


def test_unknown_stays_unknown_and_a_whole_domain_is_a_set(tmp_path):
    original = Table.of({"a": ["x", "y", None], "d": ["p", "q", "q"]})
    widened = Table.of({"a": [{"x", "y"}, "y", None], "d": ["p", "q", "q"]})
    publish_as_is(original, widened, tmp_path / "out.csv", budget=9, keep_order=True)
    assert (tmp_path / "out.csv").read_text() == "a,d\n{x|y},p\ny,q\n?,q\n"


@pytest.mark.parametrize("seed", range(12))
def test_any_headings_values_and_thresholds_survive(seed, tmp_path):
    random = Random(seed)
    names = sorted({awkward_text(random) for _ in range(4)})
    table = Table.of({name: [awkward_text(random) for _ in range(4)] for name in names})
    thresholds = Thresholds(Fraction(1, random.randint(1, 9)), Fraction("0.28"), Fraction(1), None)
    publish_as_is(table, table, tmp_path / "out.csv", thresholds, keep_order=True)
    release = open_release(tmp_path / "out.csv")
    assert cells_of(release.table) == cells_of(table)
    assert release.manifest.thresholds == thresholds


@pytest.mark.parametrize(
    ("widened", "given", "error", "message"),
    [
        (WIDE, {"budget": 9}, CheckError, "10 unexpected rules on a budget of 9, such as A=1"),
        (ORIGINAL.take(np.arange(8)[::-1]), {}, CheckError, "does not contain its original"),
        (ORIGINAL, {"faults": lambda table: ["not met"]}, CheckError, "not met"),
    ],
)
def test_a_failed_check_writes_nothing(widened, given, error, message, tmp_path):
    for out in (None, tmp_path / "release.csv"):
        with pytest.raises(error, match=message):
            publish_as_is(ORIGINAL, widened, out, **given)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-8], lambda data: data[:-3], lambda data: data[:-2] + b"2\n"]
)
def test_it_is_the_written_bytes_that_are_checked(damage, tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "table_csv", lambda table: damage(table_csv(table)))
    with pytest.raises(CheckError):
        publish_as_is(ORIGINAL, ORIGINAL, tmp_path / "release.csv")
    assert not list(tmp_path.iterdir())


def test_neither_the_input_nor_an_earlier_release_is_overwritten(tmp_path):
    original, out = tmp_path / "original.csv", tmp_path / "release.csv"
    original.write_text(TABLE_1)
    publish_as_is(ORIGINAL, ORIGINAL, out)
    with pytest.raises(InputError, match="is an input"):
        saving.check_release_target(original, [original], force=True)
    with pytest.raises(InputError, match="would hold CSV"):
        saving.check_release_target(tmp_path / "release.xlsx", [original], force=True)
    with pytest.raises(InputError, match=r"intersected.* force=True"):
        publish_as_is(ORIGINAL, WIDE, out, budget=10)
    assert not dilute.verify(original, out).unexpected
    publish_as_is(ORIGINAL, WIDE, out, budget=10, force=True)
    assert len(dilute.verify(original, out).unexpected) == 10
