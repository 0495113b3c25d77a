"""The order of an ordered column's values."""

import re
from collections.abc import Sequence

import numpy as np

from dilute.errors import InputError, named
from dilute.preparation.bins import Notation
from dilute.preparation.profile import Profile
from dilute.preparation.recoding import OTHER, reorder
from dilute.preparation.vocabulary import LADDERS
from dilute.tables.cells import BLANK, spelling_key
from mining.table import Column

_FIRST_NUMBER = re.compile(r"((?<![\w.])-)?\d[\d,]*(\.\d+)?")
_BELOW = re.compile(r"^(<|≤|under|below|less|up to|before)|or (less|fewer|under|younger)$")
_ABOVE = re.compile(r"^(>|over|above|more|after)")


def put_in_order(column: Column, listed: Sequence[str], notation: str | None) -> tuple[Column, int]:
    """The column with its ordered values first, and how many those are.

    Without a list, the order is that of numbers, dates, ranges such as `18-29`, or a known ladder.
    """
    values = [value for value in column.domain if value not in (BLANK, OTHER)]
    if listed:
        ranked = _as_listed(column.name, values, listed)
    else:
        ranked = _by_amount(column, notation) or _by_ladder(values) or _by_first_number(values)
        if not ranked:
            example = named("ordered", f"{column.name}=A,B,C")
            raise InputError(
                f"{named('ordered')} finds no natural order in {column.name!r}; "
                f"list its values from low to high, as in {example}"
            )
    placed = set(ranked)
    return reorder(column, [*ranked, *(v for v in column.domain if v not in placed)]), len(ranked)


def _as_listed(name: str, values: list[str], listed: Sequence[str]) -> list[str]:
    rank = {spelling_key(value): index for index, value in enumerate(listed)}
    if missing := [value for value in values if spelling_key(value) not in rank]:
        raise InputError(
            f"{named('ordered')} leaves out the value {missing[0]!r} of {name!r}; list it too"
        )
    return sorted(values, key=lambda value: rank[spelling_key(value)])


def _by_amount(column: Column, notation: str | None) -> list[str]:
    measure = Profile(column, notation).measure
    if measure is None:
        return []
    unread = np.isnan(measure.values)
    if any(re.search(r"\d", column.domain[index]) for index in np.flatnonzero(unread)):
        return []  # such as `5more`, which the first number can place
    return [column.domain[i] for i in np.argsort(measure.values, kind="stable") if not unread[i]]


def _by_ladder(values: list[str]) -> list[str]:
    rungs = {value: re.sub(r"[_-]", " ", spelling_key(value)) for value in values}
    for ladder in LADDERS:
        if set(rungs.values()) <= set(ladder):
            return sorted(values, key=lambda value: ladder.index(rungs[value]))
    return []


def _by_first_number(values: list[str]) -> list[str]:
    firsts = {value: match[0] for value in values if (match := _FIRST_NUMBER.search(value))}
    if len(firsts) < max(len(values) - 1, 2):
        return []
    numbers = Notation("decimal-point").parse([first.rstrip(",") for first in firsts.values()])
    sides = [
        bool(_ABOVE.search(spelling_key(v))) - bool(_BELOW.search(spelling_key(v))) for v in firsts
    ]
    keys = list(zip(numbers.tolist(), sides, strict=True))
    if np.isnan(numbers).any() or len(set(keys)) < len(keys):
        return []
    return [value for _, value in sorted(zip(keys, firsts, strict=True))]
