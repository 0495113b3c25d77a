"""Dates in their usual spellings, as days since 1970."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from dilute.preparation.vocabulary import fold
from mining.compiled import Floats

USUAL_LAST_YEAR = 2039  # 39 is 2039 and 40 is 1940

# Where two languages fit a column equally, the earlier one is taken.
LANGUAGES = tuple(
    """en de fr es it pt nl pl sv da nb fi cs sk sl hr hu ro tr id ca gl eu et lv lt is sq
    ru uk bg sr el he ar""".split()  # noqa: SIM905
)

_TIME = r"(?i)(?:T|,? +)\d{1,2}:\d\d.*$"
_ANY_TIME = re.compile(r"[:T ]\d\d?[:h]\d\d(?!\d).*$")  # also SAS's 02MAR64:10:30, and 10h30
_EAST_ASIAN_UNITS = re.compile("[年月日년월일]")
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOST_WORDS = 50  # months, weekdays and the small words between them

# Separators are turned into spaces first. A two-digit year comes last, and gets its century.
_SHAPES = (
    (r"\d{4} \d\d? \d\d?", "%Y %m %d"),
    (r"\d\d? \d\d? \d{4}", "{} %Y"),
    (r"\d\d? \d\d? \d\d", "{} %y"),
    (r"\d\d? [a-z]{3} \d{4}", "%d %b %Y"),
    (r"\d\d? [a-z]{3} \d\d", "%d %b %y"),
    (r"[a-z]{3} \d\d? \d{4}", "%b %d %Y"),
    (r"\d{4} [a-z]{3} \d\d?", "%Y %b %d"),
    (r"[a-z]{3} \d{4}", "%b %Y"),
    (r"[a-z]{3} \d\d", "%b %y"),
    (r"(?:19|20)\d\d \d\d", "%Y %m"),
    (r"\d\d? (?:19|20)\d\d", "%m %Y"),
    (r"(?:19|20)\d{6}", "%Y%m%d"),
)


def parse_dates(
    texts: Sequence[str], day_first: bool, language: str | None, last_year: int
) -> Floats:
    """Each text's day, or NaN. The time of day is ignored."""
    codes, dates = pd.Series(texts, dtype="str").str.replace(_TIME, "", regex=True).factorize()
    in_english = [_translate(date, language) for date in dates] if language else dates
    tidy = _tidy(pd.Series(in_english, dtype="str"))
    days = np.full(len(tidy), np.nan)
    for shape, form in _SHAPES:
        fits = tidy.str.fullmatch(shape).to_numpy(np.bool_)
        if fits.any():
            full_form = form.format("%d %m" if day_first else "%m %d")
            days[fits] = _days(tidy[fits], full_form, last_year)
    return np.asarray(days[codes])


def likeliest_language(texts: Sequence[str]) -> str | None:
    """The language that has months for most of the words in these dates, if they have words."""
    words = {word for text in texts for word in _WORD.findall(fold(text[:100]))}
    if not 0 < len(words) <= _MOST_WORDS:
        return None
    if len(words) < 3 and not any(re.search(r"\d\D+\d", text) for text in texts):
        return None  # STU1001 is a student, though it could be November in Croatian
    long = [word for word in words if len(word) > 2]
    if not long:
        return "en"
    return max(LANGUAGES, key=lambda name: sum(bool(_month(word, name)) for word in long))


def _translate(date: str, language: str) -> str:
    """`mardi 1er déc. 2020` becomes `1 dec 2020`. A weekday may look like a month, but is first."""
    date = fold(_ANY_TIME.sub("", _EAST_ASIAN_UNITS.sub(" ", date[:100])))
    months = [(w, m) for w in _WORD.findall(date) if (m := _month(w, language) or _month(w, "en"))]
    if not months:
        return date
    word, month = months[-1]
    before, _, after = date.rpartition(word)
    return f"{_WORD.sub(' ', before)} {month} {_WORD.sub(' ', after)}"


@lru_cache(maxsize=4096)
def _month(word: str, language: str) -> str | None:
    """The one month whose name starts so or, as `mrz` for `marz`, has these three letters."""
    if len(word) < 3:
        return None
    for pattern in [word, ".*".join(word)] if len(word) == 3 else [word]:
        if months := {month for name, month in _month_names(language) if re.match(pattern, name)}:
            return months.pop() if len(months) == 1 else None
    return None


@cache
def _month_names(language: str) -> frozenset[tuple[str, str]]:
    from babel.dates import get_month_names  # which few tables need

    return frozenset(
        (word, _ENGLISH[number - 1])
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
        for word in _WORD.findall(fold(name))
    )


def _tidy(dates: "pd.Series[str]") -> "pd.Series[str]":
    """`Monday, September 1st, 2020` becomes `sep 1 2020`."""
    tidy = dates.str.lower()
    for pattern, replacement in (
        (r"^\d+[.,]\d+$", ""),  # a decimal number is no month
        (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", ""),
        (r"(\d)(?:st|nd|rd|th)\b", r"\1"),
        (r"([a-z]{3})[a-z]*", r" \1 "),
        (r"[-/., ]+", " "),
    ):
        tidy = tidy.str.replace(pattern, replacement, regex=True)
    return tidy.str.strip()


def _days(dates: "pd.Series[str]", form: str, last_year: int) -> Floats:
    if form.endswith("%y"):
        years = last_year - (last_year - dates.str[-2:].astype(np.int64)) % 100
        dates, form = dates.str[:-2] + years.astype("str"), form.replace("%y", "%Y")
    days = pd.to_datetime(dates, format=form, errors="coerce").to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.astype(np.int64))
