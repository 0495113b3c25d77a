import random
import re
from collections import Counter

import pytest

from dilute import InputError
from tests.preparing import cells_of, draws, frame_with, prepare, public_part, released


def holds(label, number):
    """Read a label as a person would."""
    if match := re.fullmatch(r"under (\S+)", label):
        return number < float(match[1])
    if match := re.fullmatch(r"(\S+) or more", label):
        return number >= float(match[1])
    if match := re.fullmatch(r"(\S+) to under (\S+)", label):
        return float(match[1]) <= number < float(match[2])
    low, _, high = label.partition(" to ")
    return float(low) <= number <= float(high or low)


DRAWS = [
    lambda r: r.randint(18, 90),
    lambda r: round(r.gauss(0, 3), 3),
    lambda r: round(r.lognormvariate(10, 2), 2),
    lambda r: round(r.uniform(92.2, 94.8), 3),
    lambda r: r.random() * 1e-6,
    lambda r: r.choice([0, 0, r.randint(100, 9000)]),
    lambda r: r.choice([40, r.randint(1, 80)]),
]


@pytest.mark.parametrize("rows", [12, 700])
@pytest.mark.parametrize("draw", DRAWS)
def test_labels_are_true_and_bins_are_open_and_never_one_person(draw, rows):
    for seed in range(2):
        rng = random.Random(seed)
        numbers = [draw(rng) for _ in range(rows)]
        prepared = prepare(frame_with(x=numbers), bins="x=5")
        labels, domain = cells_of(prepared.table, "x"), prepared.table["x"].domain
        assert all(map(holds, labels, numbers))
        assert domain[0].startswith("under") and domain[-1].endswith("or more")
        assert min(Counter(labels)[label] for label in domain) >= (5 if rows > 100 else 2)
        assert prepared.ordered == {"x": len(domain)}


def test_edges_are_round():
    rng = random.Random(0)
    prepared = prepare(frame_with(x=[rng.uniform(0, 100_000) for _ in range(5000)]))
    assert prepared.recipe.bins["x"].edges == (20_000, 40_000, 60_000, 80_000)


def test_a_rare_number_joins_its_neighbour_unnamed():
    prepared = prepare(frame_with(x=[3] + [15] * 50 + [16] * 50 + [17] * 50 + [20, 22]))
    assert prepared.table["x"].domain == ("under 16", "16", "17 or more")


def test_sentinels_and_words_stay_outside_the_order():
    cells = [*range(20, 80)] * 2 + [999] * 30 + [-1] * 9 + ["NA"] * 6 + [""] * 5 + ["about 47"]
    prepared = prepare(frame_with(x=cells))
    outside = prepared.table["x"].domain[prepared.ordered["x"] :]
    assert set(outside) == {"-1", "999", "NA", "(blank)", "(other)"}


def test_a_stray_number_is_not_named_even_in_a_small_table():
    prepared = prepare(frame_with(x=[31, 45, 52, 28, 67, 39, 71, 24, 58, "about 47"]))
    assert cells_of(prepared.table, "x")[-1] == "(other)"


def test_decimal_commas_give_the_bins_of_decimal_points():
    numbers = [f"{n * 37.25:,.2f}" for n in range(200)]
    german = [text.translate(str.maketrans(",.", ".,")) + " €" for text in numbers]
    table = prepare(frame_with(a=numbers, b=german), allow_copy="b").table
    assert cells_of(table, "a") == cells_of(table, "b")
    assert len(table["a"].domain) == 5


def test_dates_are_binned_by_year_and_ambiguity_is_reported():
    born = [f"{1 + i % 12}/{1 + i % 7}/{1950 + i % 50}" for i in range(200)]
    prepared = prepare(frame_with(x=born))
    assert prepared.table["x"].domain[:2] == ("before 1960", "1960 to 1969")
    assert "read as month-first" in prepared.steps[0]
    told = prepare(frame_with(x=born), notation="x=day-first", edges="x=1950-02-01")
    assert cells_of(told.table, "x")[50] == "1950-02 or later"  # 3/2/1950
    assert cells_of(told.table, "x")[0] == "before 1950-02"


def test_times_within_a_few_days_do_not_show():
    times = [f"2024-05-0{1 + n % 2} 09:{n:02}" for n in range(40)]
    assert prepare(frame_with(x=times)).table["x"].domain == ("2024-05-01", "2024-05-02")


def test_a_numeric_decision_is_binned():
    prepared = prepare(frame_with(d=[n % 21 for n in range(210)]))
    assert len(prepared.table["d"].domain) == 3


def test_given_edges():
    prepared = prepare(frame_with(x=[n % 80 for n in range(200)]), edges="x=18,65")
    assert prepared.table["x"].domain == ("under 18", "18 to 64", "65 or more")


@pytest.mark.parametrize("edges", ["x=65,18", "x=old", "x=", "noise=1,2"])
def test_bad_edges(edges):
    with pytest.raises(InputError, match="edges"):
        prepare(frame_with(x=[n % 80 for n in range(200)]), edges=edges)


def amounts(low, high):
    return draws(lambda r: r.randint(low, high))


def days(first, last):
    return draws(lambda r: f"{r.randint(first, last)}-{r.randint(1, 12):02}-{r.randint(1, 28):02}")


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (amounts(18, 80), [99] * 25),
        (amounts(18, 90), [998] * 6 + [999]),
        (amounts(0, 14), [77, 88, 99] * 9),
        (amounts(1, 5), [8, 9, 9]),
        (amounts(1, 7), [9]),
        (amounts(0, 10), [97, 98, 99]),
        (amounts(0, 60), [-66, -77, -88, -99] * 9),
        (amounts(900, 9000), [-99]),
        (amounts(-20, 40), [-999] * 2),
        ([n / 10 for n in amounts(150, 400)], [999.9] * 8),
        (days(2010, 2019), ["9999-12-31"] * 150),
        (days(2010, 2019), ["0001-01-01", "2999-12-31", "4712-12-31"]),
        (days(1930, 1999), ["1900-01-01"] * 20 + ["1899-12-30"]),
    ],
)
def test_codes_for_no_amount_join_no_bin_and_rare_ones_are_not_named(real, codes):
    cells = released([*real, *codes])
    expected = [str(code) if codes.count(code) >= 5 else "(other)" for code in codes]
    assert cells[len(real) :] == expected and not set(expected) & set(cells[: len(real)])
    public = public_part(prepare(frame_with(x=[*real, *codes])))
    assert not [
        code
        for code in codes
        if codes.count(code) < 5 and len(str(code)) > 1
        if str(code) in public
    ]


@pytest.mark.parametrize(
    "numbers",
    [
        amounts(0, 99),
        amounts(-6, 30),
        [*draws(lambda r: min(int(r.expovariate(1)), 5)), 7],
        draws(lambda r: r.randint(20, 45) * 50),
        draws(lambda r: r.choice([0, 0, 0, *range(1013, 9000, 311)])),
        draws(lambda r: round(92.2 + 0.1013 * r.randint(0, 25), 3)),
        draws(lambda r: r.randint(10, 30) * 10 + 9.99),
    ],
)
def test_amounts_that_resemble_codes_are_binned(numbers):
    assert all(map(holds, released(numbers), numbers))


@pytest.mark.parametrize(
    "codes",
    [
        "250.01 250.02 401.9 410.71 414.01 427.31 428 434.91 486 493.9 496 584.9 599 715.9",
        "1211 2141 2221 2330 2411 3112 3221 4110 5120 5223 6111 7112 8332 9112 9999",
        "111 125 131 142 169 234 257 265 277 296 297 298 394 601 923 931",
    ],
)
def test_nominal_codes_are_categories(codes):
    cells = draws(lambda r: r.choice(codes.split()))
    assert released(cells) == cells


@pytest.mark.parametrize(
    ("rest", "labels"),
    [
        (range(500, 4000, 250), ["0", "over 0"]),
        ([1, 1, 2, 2, 3, 4], ["0", "over 0"]),
        ([n / 100 for n in range(-14, 15) if n], ["under 0", "0", "over 0"]),
        ([-30, *range(10, 30)], ["0 or less", "over 0"]),
    ],
)
def test_mostly_zero_is_zero_against_the_rest(rest, labels):
    numbers = [0] * 1900 + list(rest)
    expected = [labels[-1 if n > 0 else 0 if n < 0 else -2] for n in numbers]
    assert released(numbers) == expected
