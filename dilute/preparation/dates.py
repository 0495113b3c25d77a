"""Dates in their usual spellings, as days since 1970."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mining.compiled import Floats

_TIME = r"(?i)(?:T|,? +)\d{1,2}:\d\d.*$"
_LAST_SHORT_YEAR = 2039  # 39 is 2039 and 40 is 1940

# Separators are turned into spaces first.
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


def parse_dates(texts: Sequence[str], *, day_first: bool) -> Floats:
    """Each text's day, or NaN. The time of day is ignored."""
    codes, dates = pd.Series(texts, dtype="str").str.replace(_TIME, "", regex=True).factorize()
    tidy = _tidy(pd.Series(dates, dtype="str"))
    days = np.full(len(tidy), np.nan)
    for shape, form in _SHAPES:
        fits = tidy.str.fullmatch(shape).to_numpy(np.bool_)
        if fits.any():
            days[fits] = _days(tidy[fits], form.format("%d %m" if day_first else "%m %d"))
    return np.asarray(days[codes])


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


def _days(dates: "pd.Series[str]", form: str) -> Floats:
    parsed = pd.to_datetime(dates, format=form, errors="coerce")
    if "%y" in form:
        parsed = parsed.mask(parsed.dt.year > _LAST_SHORT_YEAR, parsed - pd.DateOffset(years=100))
    days = parsed.to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.astype(np.int64))
