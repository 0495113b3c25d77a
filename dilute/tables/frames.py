"""DataFrames, whose cells need not be text."""

from __future__ import annotations

from collections.abc import Set
from contextlib import suppress
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from dilute.errors import InputError
from dilute.options.reading import VERSION
from dilute.tables.cells import UNKNOWN_TEXT, format_cell, trim
from dilute.tables.grid import Indices, Texts, TextTable
from dilute.tables.limits import check_shape
from dilute.tables.names import name_columns


def read_frame(frame: pd.DataFrame, label: str, version: int = VERSION) -> TextTable:
    """A frame's columns as texts, but for those of binary data. Its index is no part of them."""
    if frame.empty:
        raise InputError(f"{label} is empty; give a table with rows and columns")
    check_shape(label, *frame.shape)
    names, notes = name_columns([trim(as_text(name)) for name in frame.columns.tolist()])
    columns, binary = {}, []
    for name, (_, series) in zip(names, frame.items(), strict=True):
        try:
            columns[name] = _texts(series, version)
        except UnicodeDecodeError:
            binary.append(name)
            notes += (f"left out the column {name!r}, which holds bytes that are not text",)
        except UnicodeEncodeError:
            raise InputError(f"{name!r} of {label} is not valid Unicode; decode it anew") from None
    if not columns:
        raise InputError(f"{label} holds only bytes; decode them to text")
    return TextTable(columns, notes, tuple(binary))


def as_text(value: Any) -> str:
    """A Python value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, Set):
        members = sorted({trim(as_text(member)) for member in value})
        return format_cell(tuple(members) or None)
    if pd.isna(value) is True:
        return UNKNOWN_TEXT
    if isinstance(value, float | np.floating):
        return str(value + 0).removesuffix(".0")  # adding 0 turns -0.0 into 0.0
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value.decode() if isinstance(value, bytes) else str(value)


def _texts(series: pd.Series[Any], version: int) -> Texts:
    codes, distinct = _factorize(series)
    stored: Any = series.cat.categories.dtype if series.dtype == "category" else series.dtype
    if stored.kind == "f" and version > 1:
        # As a Python float, the 0.7 of a narrow type would be 0.699999988079071.
        distinct = list(np.array(distinct, getattr(stored, "numpy_dtype", stored)))
    texts = [as_text(value) for value in distinct]
    "".join(texts).encode()  # what cannot be written is refused now
    if codes.min() < 0:
        codes = np.where(codes < 0, len(texts), codes)
        texts.append(UNKNOWN_TEXT)
    return Texts.of(texts, codes)


def _factorize(series: pd.Series[Any]) -> tuple[Indices, list[Any]]:
    """Codes, with -1 where the cell is missing, and the values that they stand for."""
    with suppress(TypeError, NotImplementedError):  # sets and lists cannot be hashed
        if series.dtype != object:
            codes, distinct = series.array.factorize()
            return codes, distinct.tolist()
        codes, objects = pd.factorize(series.to_numpy())
        if all(isinstance(value, str) for value in objects):  # else True and 1 may count as one
            return codes, objects.tolist()
    codes, texts = pd.factorize(np.array([as_text(cell) for cell in series], object))
    return codes, texts.tolist()
