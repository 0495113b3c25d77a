import math
import random
from datetime import date

import pytest

from dilute.preparation.bins import Notation
from tests.preparing import cells_of, draws, frame_with, prepare, released


@pytest.mark.parametrize(
    ("text", "notation", "number"),
    [
        ("-12.5", "decimal-point", -12.5),
        ("1,234,567.5", "decimal-point", 1234567.5),
        ("12,34,567", "decimal-point", 1234567),
        ("1'200", "decimal-point", 1200),
        ("1.5e3", "decimal-point", 1500),
        (".5", "decimal-point", 0.5),
        ("$56.7M", "decimal-point", 56_700_000),
        ("£1.2m", "decimal-point", 1_200_000),
        ("1.8 m", "decimal-point", 1.8),
        ("($1,200.00)", "decimal-point", -1200),
        ("-$3", "decimal-point", -3),
        ("USD 40", "decimal-point", 40),
        ("12%", "decimal-point", 12),
        ("3,5", "decimal-comma", 3.5),
        ("1.234,50 €", "decimal-comma", 1234.5),
        ("1\xa0234,5", "decimal-comma", 1234.5),
        ("\u22127,25", "decimal-comma", -7.25),
    ],
)
def test_numbers(text, notation, number):
    assert Notation(notation).parse([text]).tolist() == [number]


@pytest.mark.parametrize("text", ["NA", "nan", "inf", "1e999", "3,5", "18-29", "1.2.3", "", "٣"])
def test_what_is_no_number(text):
    assert math.isnan(Notation("decimal-point").parse([text])[0])


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("1964-03-02", "day-first"),
        ("1964/3/2", "month-first"),
        ("19640302", "day-first"),
        ("1964-03-02T23:59:01+02:00", "day-first"),
        ("02.03.1964", "day-first"),
        ("2/3/64", "day-first"),
        ("3/2/1964 1:05 PM", "month-first"),
        ("02-Mar-64", "month-first"),
        ("02MAR1964", "month-first"),
        ("Monday, March 2nd, 1964", "day-first"),
    ],
)
def test_dates(text, notation):
    assert Notation(notation).parse([text]).tolist() == [(date(1964, 3, 2) - date(1970, 1, 1)).days]


@pytest.mark.parametrize("text", ["2021-02-30", "2020.11", "1984", "soon"])
def test_what_is_no_date(text):
    assert math.isnan(Notation("day-first").parse([text])[0])


def spelt(form, months):
    return lambda day: form.format(d=day.day, m=months.split()[day.month - 1], y=day.year)


@pytest.mark.parametrize(
    "spell",
    [
        spelt("{d} {m} {y}", "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."),
        spelt("mar. {d}er {m} {y} 10h30", "janv fevr mars avr mai juin juil aout sept oct nov dec"),
        spelt("{d}. {m} {y}", "Jänner Feb März Apr Mai Juni Juli Aug Sep Okt Nov Dez"),
        spelt("{d:02}{m}{y}", "JAN FEB MRZ APR MAI JUN JUL AUG SEP OKT NOV DEZ"),
        spelt("{d:02}{m}{y}:00:00:00", "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
        spelt("{d} de {m} de {y}", "enero feb marzo abril mayo junio julio ago sept oct nov dic"),
        spelt("{d} {m} {y} r.", "stycznia lutego marca kwi maja cze lip sie września paź lis gru"),
        spelt("{d} {m} {y} г.", "янв фев марта апр мая июня июля авг сент окт нояб дек"),  # noqa: RUF001
        spelt("{y}年{m}月{d}日", "1 2 3 4 5 6 7 8 9 10 11 12"),
    ],
)
def test_months_in_other_languages(spell):
    days = draws(lambda r: date(r.randint(2001, 2002), r.randint(1, 12), r.randint(1, 28)), 120)
    edges = "x=" + ",".join(f"{year}-{month:02}" for year in (2001, 2002) for month in range(1, 13))
    assert released([spell(day) for day in days], edges=edges) == released(days, edges=edges)


@pytest.mark.parametrize(
    ("heading", "first", "last", "options"),
    [
        ("x", 1925, 1959, {}),
        ("x", 1931, 2005, {}),
        ("x", 1995, 2020, {}),
        ("x", 2022, 2034, {}),
        ("Geburtsdatum", 1922, 1934, {}),
        ("x", 2030, 2075, {"last_year": "x=2099"}),
    ],
)
def test_two_digit_years(heading, first, last, options):
    days = draws(lambda r: date(r.randint(first, last), r.randint(1, 12), r.randint(1, 28)))
    short = [f"{day:%d.%m.%y}" for day in days]
    assert released(short, heading, **options) == released(days, heading)


@pytest.mark.parametrize(
    ("make", "unit"),
    [
        (lambda r: r.randint(600, 6000), ""),
        (lambda r: r.randint(200, 900) * 100, ""),
        (lambda r: r.randint(20_000, 90_000), " €"),
        (lambda r: r.randint(2000, 3_000_000), ""),
    ],
)
def test_points_that_group_thousands(make, unit):
    numbers = draws(make, 40)
    assert released([f"{n:,}{unit}".replace(",", ".") for n in numbers]) == released(numbers)


def test_three_decimals_are_thousands_only_beside_decimal_commas():
    numbers = draws(lambda r: f"{r.uniform(1, 9):.3f}")
    assert released(numbers)[0] == "7.5 or more"
    frame = frame_with(
        x=numbers, y=draws(lambda r: f"{r.randint(50, 99)},{r.randint(0, 9)}", seed=1)
    )
    assert cells_of(prepare(frame).table, "x")[0] == "7500 or more"


def test_no_mixture_of_pieces_breaks_preparation():
    pieces = [
        "",
        "0",
        "1",
        "9",
        "99",
        "-",
        ".",
        ",",
        "/",
        " ",
        ";",
        "e308",
        "e-320",
        "€",
        "Mär",
        "2020",
    ]
    pieces += ["9999-12-31", "0001-01-01", "12", ":30", "?", "{1|2}", "[", "]", "²", "٣", "9" * 25]
    for seed in range(40):
        rng = random.Random(seed)
        few = rng.sample(pieces, 3) + [
            str(rng.randrange(10 ** rng.randint(1, 4))) for _ in range(4)
        ]
        cells = ["".join(rng.choices(few, k=rng.randint(1, 1 + seed % 3))) for _ in range(30)]
        if "x" in prepare(frame_with(x=cells)).table.names:
            released(cells)
