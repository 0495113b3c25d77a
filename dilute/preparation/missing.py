"""Numbers and dates that stand for no amount, such as 99 for "refused" or 9999-12-31."""

import math
import re

import numpy as np

from dilute.preparation.labels import spell
from dilute.preparation.profile import FEW
from mining.compiled import Floats, Ints

_NUMBER = re.compile(r"-?(9+[5-9]|([6-8])\2+)(\.9+)?|[7-9]|9\.9+|-[1-9]")
_DATE = re.compile(r"\d+-(01-01|12-3[01])|(0|1[0-7]|2[1-9]|[3-9]).*")  # or in no living century
_CROWD = 20  # people; the values of a real amount thin out before they end


def real_range(values: Floats, counts: Ints, common: float, is_date: bool) -> tuple[int, int]:
    """Where the real amounts start and stop among rising, distinct values. Codes lie outside."""

    def is_usual(value: float) -> bool:
        if is_date:
            return bool(_DATE.fullmatch(str(np.datetime64(int(value), "D"))))
        return bool(_NUMBER.fullmatch(spell(value)))

    low, high = 0, len(values)
    while high - low > 2 and is_usual(values[low]) and (is_date or values[low] < 0):
        low += 1
    while high - low > 2 and is_usual(values[high - 1]):
        high -= 1
    stop = low + _before_gap(values[low:], counts[low:], high - low)
    if not is_date and _negatives_are_codes(values[:stop], counts[:stop], low, common):
        return low, stop
    return stop - _before_gap(-values[:stop][::-1], counts[:stop][::-1], stop - low), stop


def round_bound(real: float, code: float) -> float:
    """The roundest number past the last real amount, and not past the code."""
    if code < real:
        return 0.0 - round_bound(-real, -code)
    steps = (10.0**power for power in range(math.ceil(math.log10(abs(code) + 1)), -1, -1))
    return next((bound for step in steps if (bound := code // step * step) > real), code)


def _before_gap(values: Floats, counts: Ints, first_suspect: int) -> int:
    """How many values come before the first suspect that stands apart from them."""
    for index in range(first_suspect, len(values)):
        last = values[index - 1]
        gap = values[index] - last
        is_far = gap > last - values[0]
        is_break = gap > 1.5 * np.diff(values[:index][-FEW:]).max()
        near_end = counts[np.searchsorted(values, last - gap, side="right") : index].sum()
        is_abrupt = near_end >= _CROWD and (counts[index] > 2 or counts[index - 1] >= _CROWD)
        if is_far or (is_break and is_abrupt):
            return index
    return len(values)


def _negatives_are_codes(values: Floats, counts: Ints, suspects: int, common: float) -> bool:
    """Among amounts that are never negative, -1 is a code, however near it lies."""
    if not suspects or values[suspects] < 0:
        return False
    runs_on = values[suspects] == 0 and values[0] == -suspects
    if runs_on and suspects > (1 if len(values) - suspects <= FEW else 3):
        return False  # a scale, or a temperature
    return not runs_on or counts[:suspects].max() >= common
