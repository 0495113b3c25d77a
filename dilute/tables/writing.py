"""Tables as text, and files that harm nothing else."""

import io
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dilute.errors import InputError, named
from dilute.tables.atomic import File, cannot_write, check_replaceable, write_together
from dilute.tables.cells import UNKNOWN_TEXT, escape, format_cell, format_set, is_formula
from dilute.tables.reading import Source
from mining.table import Column, Table

_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')
_OPERATOR = re.compile(r"[\d\s%eE]*+[-+*/^&=<>]")
_OTHER_FORMATS = re.compile(r"\.(arff|dta|gz|html|json|ods|parquet|sav|toml|tsv|xlsx?|xpt)")
_ROWS_AT_ONCE = 1 << 14


def cell_texts(column: Column) -> list[str]:
    """The text of each code. The last serves `UNKNOWN`."""
    singles = [format_cell((value,)) for value in column.domain]
    escaped = [escape(value) for value in column.domain] if len(column.sets) else []
    sets = [format_set(compress(escaped, flags.tobytes())) for flags in column.sets]
    return [*singles, *sets, UNKNOWN_TEXT]


def to_frame(table: Table) -> pd.DataFrame:
    """The table with its cells written as in a release."""
    return pd.DataFrame(
        {c.name: pd.array(cell_texts(c), dtype="str").take(c.codes) for c in table.columns}
    )


def table_csv(table: Table) -> bytes:
    """The table in the format of a release."""
    content = io.BytesIO()
    content.write(",".join(_quote(format_cell((name,))) for name in table.names).encode() + b"\n")
    texts = [cell_texts(column) for column in table.columns]
    if len(texts) > 1 and any(map(_OPERATOR.match, texts[1])):
        # Where the comma is the decimal mark, a line such as -1,5+A1 is one formula.
        texts[0] = [format_set([text]) if text[0] == "-" else text for text in texts[0]]
    endings = [","] * (len(table.columns) - 1) + ["\n"]
    fields = [
        np.array([(_quote(text) + ending).encode() for text in column], object)
        for column, ending in zip(texts, endings, strict=True)
    ]
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cells = [f[column.codes[rows]] for f, column in zip(fields, table.columns, strict=True)]
        content.write(b"".join(np.column_stack(cells).ravel().tolist()))
    return content.getvalue()


def frame_csv(frame: pd.DataFrame) -> bytes:
    """Any other table as CSV, without its index. Formulas stay text, as they do in a release."""
    defused = frame.rename(columns=_defuse)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            defused.isetitem(position, frame.iloc[:, position].map(_defuse).array)
    # Only line ends of this kind make the writer put quotes around a lone carriage return.
    return defused.to_csv(index=False, lineterminator="\r\n").encode()


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Write a whole file or none. Only its owner can read a private one."""
    write_together(File(path, data, private))


def check_target(path: Path, *, inputs: Iterable[Source], force: bool) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    try:
        with suppress(FileNotFoundError):
            path.stat()  # Since Python 3.14, `exists` keeps quiet about a name that cannot be used.
        check_replaceable(path)
        if any(_is_same_file(path, source) for source in inputs):
            raise InputError(f"{path} is an input, which is never overwritten; choose another name")
        if path.exists() and not force:
            force_it = named("force", True)
            raise InputError(f"{path} exists; choose another name, or replace it with {force_it}")
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent}; create it or choose another")
    except OSError as error:
        raise cannot_write(path, error) from None
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise InputError(f"the folder {path.parent} is read-only; choose another")


def check_csv_name(path: Path) -> None:
    if _OTHER_FORMATS.fullmatch(path.suffix.lower()):
        raise InputError(f"{path} would hold CSV; name it {path.with_suffix('.csv')}")


def _is_same_file(path: Path, source: Source) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    return path.exists() and Path(source).exists() and path.samefile(source)


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _defuse(value: Any) -> Any:
    return format_cell((value,)) if isinstance(value, str) and is_formula(value) else value
