import math
from datetime import date

import pytest

from dilute.preparation.bins import Notation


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
