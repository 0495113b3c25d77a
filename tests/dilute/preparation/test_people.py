import random

import pandas as pd
import pytest

from dilute import InputError
from tests.preparing import cells_of, draws, frame_with, prepare, public_part, rebuilt

GIVEN = ["Zsolt", "Ilona", "Gergő", "Piroska", "Csaba", "Tünde", "Levente", "Réka"]
FAMILY = ["Kovács", "Szabó", "Halász", "Fekete", "Vörös", "Takács", "Molnár", "Bíró"]
LABELS = {
    "counter": lambda p: p + 1,
    "long number": lambda p: random.Random(p).randrange(100_000, 999_999),
    "code": lambda p: f"{chr(65 + p % 26)}{random.Random(p).randrange(100, 999)}",
    "like a month": lambda p: f"STU{2000 + p}",
    "short code": lambda p: f"B{p + 1:02}",
    "full name": lambda p: f"{FAMILY[p % 8]} {GIVEN[p // 8]}",
    "one word": lambda p: "王李张刘陈杨赵黄"[p % 8] + "伟芳娜敏静丽强磊"[p // 8],
    "e-mail": lambda p: f"u{p}@example.org",
}


def visits(label, people=60, *, shuffled=False, traits=True, heading="Beteg", **more):
    """A table of visits, and whose each row is."""
    rng = random.Random(0)
    owners = [p for p in range(people) for _ in range(rng.randint(4, 12) if traits else 8)]
    if shuffled:
        rng.shuffle(owners)
    if traits:
        more |= {
            "nem": lambda p: random.Random(p + 100).choice("fn"),
            "megye": lambda p: random.Random(p + 200).choice("xyz"),
            "bér": lambda p: random.Random(p + 300).randrange(20_000, 90_000),
        }
    makers = {heading: LABELS[label]} | more
    return frame_with(**{name: [make(p) for p in owners] for name, make in makers.items()}), owners


def same_people(found, owners):
    return len(set(zip(found, owners, strict=True))) == len(set(found)) == len(set(owners))


@pytest.mark.parametrize("layout", [{}, {"shuffled": True}, {"traits": False}])
@pytest.mark.parametrize("label", LABELS)
def test_a_repeating_identifier_is_left_out_and_counts_people(label, layout):
    frame, owners = visits(label, **layout)
    prepared = prepare(frame)
    assert set(frame) - set(prepared.table.names) == {"Beteg"}
    assert same_people(prepared.people, owners)
    assert same_people(rebuilt(frame, prepared).people, owners)
    assert "Beteg" not in public_part(prepared)


@pytest.mark.parametrize("options", [{}, {"person": "Beteg"}, {"drop": "Beteg"}])
def test_a_column_that_a_sheet_hides_still_says_whose_each_row_is(tmp_path, options):
    frame, owners = visits("code", traits=False)
    frame["job"] = ["mayor" if p == 7 else ["clerk", "nurse"][p % 2] for p in owners]
    with pd.ExcelWriter(path := tmp_path / "visits.xlsx") as book:
        frame.to_excel(book, index=False, startrow=2)
        book.sheets["Sheet1"]["C1"] = "Visits"
        book.sheets["Sheet1"].column_dimensions["C"].hidden = True
    prepared = prepare(path, **options)
    assert same_people(prepared.people, owners)
    assert same_people(rebuilt(path, prepared).people, owners)
    assert "mayor" not in public_part(prepared) and "Beteg" not in public_part(prepared)
    with pytest.raises(InputError, match="hidden column; unhide"):
        prepare(path, category="Beteg")


@pytest.mark.parametrize("label", ["full name", "code", "long number"])
def test_even_a_few_people_with_many_rows(label):
    frame, owners = visits(label, people=10, traits=False)
    assert same_people(prepare(frame).people, owners)


@pytest.mark.parametrize("label", ["counter", "one word"])
@pytest.mark.parametrize("with_birth_dates", [False, True])
def test_short_runs_or_birth_dates_are_evidence_enough(label, with_birth_dates):
    def born(person):
        return f"{random.Random(person).randint(1940, 2000)}-05-{person % 28 + 1}"

    frame, owners = visits(label, shuffled=with_birth_dates, nap=born)
    frame = frame[["d", "noise", "Beteg", *["nap"] * with_birth_dates]]
    assert same_people(prepare(frame).people, owners)


def test_rarity_counts_people():
    frame, owners = visits("code", job=lambda p: "judge" if p < 2 else "ab"[p % 2])
    frame["kg"] = [200 + row if p == 0 else 60 + row % 3 for row, p in enumerate(owners)]
    frame["visit"] = [f"V{row}" for row in range(len(owners))]
    prepared = prepare(frame, bins="kg=40")
    for name in prepared.table.names:
        pairs = set(zip(cells_of(prepared.table, name), owners, strict=True))
        for value in set(prepared.table[name].domain) - {"(other)"}:
            assert sum(cell == value for cell, _ in pairs) >= 5
    assert "judge" not in public_part(prepared)
    assert "judge" in public_part(prepare(frame, person="none"))


def test_exact_birth_dates_are_never_named_however_often_they_repeat():
    born = draws(lambda r: f"{1950 + 4 * (n := r.randrange(8))}-03-1{n}")
    assert not set(born) & set(prepare(frame_with(született=born)).table["született"].domain)


def test_the_user_can_name_the_column_which_is_not_released():
    frame = frame_with(who=draws(lambda r: r.choice("abcdefghij")), dropped=range(300))
    for options in ({}, {"as_is": True}):
        prepared = prepare(frame, person="WHO", drop="dropped", **options)
        assert prepared.table.names == ("noise", "d") and same_people(prepared.people, frame.who)
        assert same_people(
            rebuilt(frame[["who", "d", "dropped", "noise"]], prepared).people, frame.who
        )
    with pytest.raises(InputError, match="lacks the column that says whose"):
        rebuilt(frame[["noise", "d"]], prepared)
    with pytest.raises(InputError, match="person names the decision"):
        prepare(frame, person="d")


def test_what_repeats_is_not_always_a_person():
    towns = sorted(draws(lambda r: r.randrange(30), 900))
    frame = frame_with(
        town=[LABELS["one word"](town) for town in towns],
        county=[town % 7 for town in towns],
        land=["ns"[town % 7 % 2] for town in towns],
        age=draws(lambda r: r.randint(18, 80), 900, seed=1),
        doctor=draws(lambda r: LABELS["full name"](r.randrange(40)), 900, seed=2),
        store_id=draws(lambda r: r.randrange(20), 900, seed=3),
        kód=draws(lambda r: f"K{100 + min(int(r.expovariate(0.09)), 60)}", 900, seed=6),
        position=draws(lambda r: f"{r.choice(FAMILY)} {r.choice(GIVEN)}", 900, seed=5),
        icd=draws(lambda r: f"E{r.randint(10, 49)}.9", 900, seed=4),
    )
    frame["nap"] = draws(lambda r: r.randint(20200101, 20200131), 900, seed=7)
    for table in (frame, frame.sort_values("age"), frame.sort_values("nap")):
        prepared = prepare(table)
        assert prepared.people is None
        assert set(frame) - set(prepared.table.names) == {"doctor", "store_id"}
