"""Names for bins. They are words, so that no spreadsheet takes one for a date or a formula."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_AMOUNTS = ("under", "or more")
_TIMES = ("before", "or later")


def number_labels(edges: Sequence[float], *, whole: bool, years: bool = False) -> tuple[str, ...]:
    """`under 30`, `30 to 39`, `40 or more`; for fractions or large numbers, `30 to under 40`."""
    starts = [spell(edge) for edge in edges]
    if whole and all(edge.is_integer() and abs(edge) <= (9999 if years else 200) for edge in edges):
        ends = [spell(edge - 1) for edge in edges]
    else:
        ends = [f"under {start}" for start in starts]
    return _labels(starts, ends, _TIMES if years else _AMOUNTS) or ("(a number)",)


def date_labels(edges: Sequence[float]) -> tuple[str, ...]:
    """In years if every edge starts one, else in months, else in days."""
    days = np.array(edges, np.int64).astype("datetime64[D]")
    coarser = (days.astype(f"datetime64[{unit}]") for unit in "YMD")
    starts = next(periods for periods in coarser if (periods == days).all())
    ends = (starts.astype(np.int64) - 1).astype(starts.dtype)
    return _labels(list(map(str, starts)), list(map(str, ends)), _TIMES) or ("(a date)",)


def joined_labels(heads: Sequence[str], joined: Sequence[bool], is_date: bool) -> tuple[str, ...]:
    """Bins that each hold one common value, and perhaps rare ones that must go unnamed."""
    under, or_more = _TIMES if is_date else _AMOUNTS
    if len(heads) == 1:
        return (("(a date)" if is_date else "(a number)") if joined[0] else heads[0],)
    inner = [f"{head} to {under} {following}" for head, following in pairwise(heads[1:])]
    ranges = [f"{under} {heads[1]}", *inner, f"{heads[-1]} {or_more}"]
    return tuple(r if wide else head for head, r, wide in zip(heads, ranges, joined, strict=True))


def spell(number: float) -> str:
    return np.format_float_positional(number + 0.0, trim="-")


def _labels(starts: list[str], ends: list[str], words: tuple[str, str]) -> tuple[str, ...]:
    if not starts:
        return ()
    inner = (a if a == b else f"{a} to {b}" for a, b in zip(starts, ends[1:], strict=False))
    return (f"{words[0]} {starts[0]}", *inner, f"{starts[-1]} {words[1]}")
