"""The options that say how a raw table is prepared."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from dilute.options import values
from dilute.options.definition import flag, option
from dilute.options.reading import ReadingOptions

EVERY_COLUMN = ""  # no heading is empty
NOBODY = "none"  # for `person`, unless a column is called so
NOTATIONS = ("decimal-point", "decimal-comma", "day-first", "month-first")

_Value = TypeVar("_Value")


def _list(value: Any) -> tuple[str, ...]:
    """A list, or a line of CSV. True stands for a list that is left to dilute."""
    if value is True:
        return ()
    if isinstance(value, str):
        value = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True))
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(str(item).strip() for item in items)


def _by_heading(
    parse: Callable[[Any], _Value], default: _Value | None = None
) -> Callable[[Iterable[Any]], tuple[tuple[str, _Value], ...]]:
    """Like `by_column`, but split at the first `=`, as in `income=<=50K,>50K`."""

    def split(item: Any) -> Any:
        return item.split("=", 1) if isinstance(item, str) and "=" in item else item

    return lambda items: values.by_column(parse, default)(map(split, items))


def _bin_counts(items: Iterable[Any]) -> tuple[tuple[str, int], ...]:
    pairs = [(EVERY_COLUMN, item) if str(item).isdecimal() else item for item in items]
    return values.by_column(values.whole(2))(pairs)


@dataclass(frozen=True, kw_only=True)
class TableOptions(ReadingOptions):
    decision: str | None = option(None, values.text, "The column that rules predict.", "COL")
    as_is: bool = flag("Do not bin, pool or drop anything.")
    person: str | None = option(
        None,
        values.text,
        f"The column that says whose each row is, or {NOBODY}. It is not released.",
        "COL",
    )
    drop: tuple[str, ...] = option((), values.texts, "Leave this column out.", "COL", many=True)
    category: tuple[str, ...] = option(
        (), values.texts, "Release this column unbinned, with rare values pooled.", "COL", many=True
    )
    verbatim: tuple[str, ...] = option(
        (), values.texts, "Release this column exactly as it was read.", "COL", many=True
    )
    bins: tuple[tuple[str, int], ...] = option(
        (),
        _bin_counts,
        "Most bins, in general or for this column.",
        "[COL=]N",
        many=True,
        accepts="int | {}",
    )
    edges: tuple[tuple[str, tuple[str, ...]], ...] = option(
        (),
        _by_heading(_list),
        "Start a bin at each of these values.",
        "COL=A,B,...",
        many=True,
        accepts="ByColumn[Many[Any]]",
    )
    notation: tuple[tuple[str, str], ...] = option(
        (),
        values.by_column(values.one_of(*NOTATIONS)),
        f"How this column is written: {', '.join(NOTATIONS)}.",
        "COL=NOTATION",
        many=True,
    )
    last_year: tuple[tuple[str, int], ...] = option(
        (),
        values.by_column(values.whole(1100)),
        "The last year that two digits stand for in this column's dates.",
        "COL=YEAR",
        many=True,
    )
    min_count: int | None = option(
        None,
        values.whole(1),
        "Pool values that fewer people have: 5, or 3 up to 100 rows, or 1 up to 20.",
        "K",
    )
    allow_copy: tuple[str, ...] = option(
        (), values.texts, "Release this column though it gives another away.", "COL", many=True
    )
    ordered: tuple[tuple[str, tuple[str, ...]], ...] = option(
        (),
        _by_heading(_list, ()),
        "Widen this column only to unbroken ranges, in natural order or the one listed.",
        "COL[=A,B,...]",
        many=True,
        accepts="ByColumn[Many[Any]]",
    )
    hierarchy: tuple[tuple[str, Path], ...] = option(
        (),
        _by_heading(values.path),
        "Widen this column only to the groups in this file, in ARX's CSV form.",
        "COL=FILE",
        many=True,
    )
