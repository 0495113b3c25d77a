"""What a raw column looks like: its heading's words, its counts, and its values as amounts."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from dilute.preparation import vocabulary
from dilute.preparation.bins import DATE_NOTATIONS, Notation
from dilute.preparation.dates import USUAL_LAST_YEAR, likeliest_language
from dilute.preparation.numbers import units
from dilute.preparation.recoding import count_people
from dilute.tables.cells import BLANK
from mining.compiled import Floats, Ints
from mining.table import Column

FEW = 12  # up to this many values are a scale or a list of categories

_SAMPLE = 500
_LEAST_PARSED = 0.8
_MOST_WORDS_AMONG_NUMBERS = 6  # such as NA, none and refused
_LONGEST_PLAN = 25 * 365  # days; dates over a longer period reach into the past, not the future


@dataclass(frozen=True, eq=False)
class Quantities:
    """A column's values as numbers or days, NaN where a value is neither."""

    notation: Notation
    values: Floats
    has_rival: bool  # another notation fits as well, and gives other values
    has_short_years: bool = False

    @property
    def is_date(self) -> bool:
        return self.notation.is_date


@dataclass(frozen=True, eq=False)
class Profile:
    """A raw column under inspection. `notation` and `last_year` are the user's, if any."""

    column: Column
    notation: str | None = None
    last_year: int | None = None
    people: Ints | None = None
    among_decimal_commas: bool = False  # other columns of the table have them

    def counting(self, people: Ints) -> Profile:
        """This profile with counts of people rather than rows. No value is parsed again."""
        profile = replace(self, people=people)
        vars(profile)["measure"] = self.measure
        return profile

    @cached_property
    def words(self) -> list[str]:
        """The heading's words: `customerID_2` has `customer` and `id`."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", self.column.name)
        return re.findall(r"[^\W\d_]+", spaced.replace("#", " number ").lower())

    def says(self, words: frozenset[str]) -> bool:
        """Is a short heading about one of these? `age_group` is about age, `job_joy` not a job."""
        own = [vocabulary.fold(word) for word in self.words if word not in vocabulary.QUALIFIERS]
        return 0 < len(own) <= 3 and own[-1] in words

    @property
    def is_of_birth(self) -> bool:
        return any(map(vocabulary.BIRTH.fullmatch, self.words))

    @property
    def holds_dates(self) -> bool:
        return self.measure is not None and self.measure.is_date

    @cached_property
    def counts(self) -> Ints:
        """How many people have each value."""
        return count_people(self.column, self.people)

    @cached_property
    def filled(self) -> Ints:
        """The values that some row has, but for the blank."""
        used = np.flatnonzero(self.counts)
        domain = self.column.domain
        return np.asarray(used[used != domain.index(BLANK)] if BLANK in domain else used)

    @cached_property
    def sample(self) -> list[str]:
        """Some hundreds of the filled values, evenly spread."""
        stride = len(self.filled) // _SAMPLE + 1
        return [self.column.domain[index] for index in self.filled[::stride]]

    def share_matching(self, pattern: str) -> float:
        """The share of values that are wholly of this shape."""
        fits = re.compile(pattern).fullmatch
        matches = sum(bool(fits(text[:300])) for text in self.sample)
        return matches / max(len(self.sample), 1)

    @cached_property
    def measure(self) -> Quantities | None:
        """The values as amounts, if all but a few are numbers, or dates."""
        texts = [text for text in self.sample if re.search(r"\d", text)]
        words = len(self.sample) - len(texts)
        if not self.notation and words > max(_MOST_WORDS_AMONG_NUMBERS, len(texts) / 4):
            return None
        for names in [(self.notation,)] if self.notation else self._likely_notations(texts):
            rivals = [_in_best_language(name, texts) for name in names]
            shares = {notation: _parsed_share(texts, notation) for notation in rivals}
            if (most := max(shares.values())) >= _LEAST_PARSED or self.notation:
                close = [n for n in rivals if shares[n] >= most * _LEAST_PARSED]
                return self._best_measure(close, texts)
        return None

    def _likely_notations(self, texts: list[str]) -> list[tuple[str, ...]]:
        """Groups of rival notations, in the order to try them."""
        if not texts:
            return []
        numbers: tuple[str, ...] = ("decimal-point",)
        if any(re.search(r",|\d\.\d{3}(?!\d)", text) for text in texts):
            numbers = ("decimal-point", "decimal-comma")
            if self.among_decimal_commas or _points_group_thousands(texts):
                numbers = numbers[::-1]
        has_slash = any("/" in text for text in texts)
        dates = DATE_NOTATIONS[::-1] if has_slash else DATE_NOTATIONS
        # Dates come first, since 19840131 would pass for a number.
        could_be_dates = sum(len(text) > 5 for text in texts) >= _LEAST_PARSED * len(texts)
        return [dates, numbers] if could_be_dates else [numbers]

    def _best_measure(self, notations: list[Notation], texts: list[str]) -> Quantities | None:
        """Read by the notation that fits the most values, the first on a tie."""
        readings = {n: n.parse(self.column.domain) for n in notations}
        misfits = {n: int(np.isnan(values).sum()) for n, values in readings.items()}
        best = min(readings, key=misfits.__getitem__)
        may_have_units = not (
            self.notation or best.is_date or self.share_matching(r"[\d.,-]+") == 1
        )
        if may_have_units and len(units(texts, decimal_comma=best.name == "decimal-comma")) > 1:
            return None
        has_rival = any(
            misfits[n] == misfits[best] and not np.array_equal(values, readings[best], True)
            for n, values in readings.items()
        )
        earlier = replace(best, last_year=USUAL_LAST_YEAR - 100)
        if not best.is_date or np.array_equal(earlier.parse(texts), best.parse(texts), True):
            return Quantities(best, readings[best], has_rival)
        best = replace(best, last_year=self.last_year or self._likeliest_last_year(best, texts))
        return Quantities(best, best.parse(self.column.domain), has_rival, has_short_years=True)

    def _likeliest_last_year(self, notation: Notation, texts: list[str]) -> int:
        """The century that keeps two-digit years closest together. Nobody is born in the future."""

        def period(last_year: int) -> float:
            days = replace(notation, last_year=last_year).parse(texts)
            return round(float(np.nanmax(days) - np.nanmin(days)) / 365) * 365

        this_year = date.today().year
        past = [this_year, *range(this_year // 10 * 10 - 1, this_year - 30, -10)]
        may_be_future = not self.is_of_birth and period(USUAL_LAST_YEAR) <= _LONGEST_PLAN
        return min([USUAL_LAST_YEAR, *past] if may_be_future else past, key=period)


def _points_group_thousands(texts: list[str]) -> bool:
    """Is 4.750 thousands, if it could as well be a fraction?

    It is among sums of money, if most such numbers are round, or beside plain numbers: whoever
    writes 4.750 for a fraction writes 850.000 too, and 4.751 is a long way from 850.
    """
    grouped = [found[0] for text in texts if (found := re.search(r"\d\.\d{3}", text))]
    if not grouped or any("," in text for text in texts):
        return False
    round_share = sum(number.endswith("0") for number in grouped) / len(grouped)
    plain = [text for text in texts if re.fullmatch(r"\D*[1-9]\d{0,2}\D*", text)]
    has_hundreds = any(re.search(r"\d{3}", text) for text in plain)
    is_money = any(re.search(r"[$£€]|EUR|kr|zł", text) for text in texts)
    return is_money or has_hundreds or round_share > (0 if plain else 0.5)


def _in_best_language(name: str, texts: list[str]) -> Notation:
    plain = Notation(name)
    if not plain.is_date or not (language := likeliest_language(texts)):
        return plain
    return max(plain, Notation(name, language), key=lambda n: _parsed_share(texts, n))


def _parsed_share(texts: list[str], notation: Notation) -> float:
    return float(np.isfinite(notation.parse(texts)).sum()) / max(len(texts), 1)
