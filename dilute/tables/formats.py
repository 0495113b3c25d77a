"""Parquet, SPSS, Stata and SAS. Each library is imported only for its own formats."""

from __future__ import annotations

import codecs
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dilute.errors import InputError, named
from dilute.tables import limits
from dilute.tables.frames import as_text, read_frame
from dilute.tables.grid import Texts, TextTable

# How each kind of file starts, by the name that pyreadstat has for it.
_STATISTICAL = {
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb"(?s:.){40}ASCII SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}


def read_parquet(data: bytes, label: str, version: int) -> TextTable:
    import pyarrow.parquet

    pa.array(pd.array([], pd.PeriodDtype("M")))  # Only now does pandas tell Arrow its types.

    def pandas_type(kind: pa.DataType) -> Any:
        if not getattr(kind, "extension_name", "").startswith("pandas."):
            return pd.ArrowDtype(kind)
        return None if version > 1 else pd.ArrowDtype(kind.storage_type)

    with parsing(label, "a Parquet file"):
        unit = "us" if version > 1 else "ns"  # nanoseconds overflow after the year 2262
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data), coerce_int96_timestamp_unit=unit)
        limits.check_shape(label, file.metadata.num_rows, len(file.schema_arrow))
        frame = file.read().to_pandas(types_mapper=pandas_type)
        levels = [name for name in frame.index.names if name and name not in frame]
        return read_frame(frame.reset_index(levels) if levels else frame, label, version)


def statistical_format(data: bytes) -> str | None:
    return next((name for name, start in _STATISTICAL.items() if re.match(start, data)), None)


def read_statistical(
    data: bytes, kind: str, path: Path, label: str, encoding: str | None
) -> TextTable:
    """Labels stand for their codes, and the values that are declared missing are unknown."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    given: dict[str, Any] = {}
    if encoding and kind != "por":
        given["encoding"] = codecs.lookup(encoding).name
    fix = f"save it as CSV or, if its text is the trouble, give {named('encoding')}"
    with parsing(label, "an SPSS, Stata or SAS file", fix):
        about = read(io.BytesIO(data), metadataonly=True, **given)[1]
        limits.check_shape(label, about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(data), row_limit=limits.MAX_ROWS + 1, **given)
    singles = [name for name, stored in about.readstat_variable_types.items() if stored == "float"]
    narrow = frame[singles].select_dtypes(float)
    table = read_frame(frame.astype(dict.fromkeys(narrow, np.float32)), label)
    labels, notes = about.variable_value_labels, table.notes
    catalogs = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    if kind == "sas7bdat" and (catalog := next(filter(Path.is_file, catalogs), None)):
        with parsing(f"the catalog beside {label}", "SAS formats", "move it away"):
            formats = pyreadstat.read_sas7bcat(io.BytesIO(catalog.read_bytes()), **given)[1]
        by_format = {_sas_format(name): found for name, found in formats.value_labels.items()}
        labels = {c: by_format.get(_sas_format(f), {}) for c, f in about.variable_to_label.items()}
        notes += ("took value labels from the SAS catalog beside the file",)
    columns = {n: _labelled(cells, labels.get(n, {})) for n, cells in table.columns.items()}
    return TextTable(columns, notes)


def _sas_format(name: str) -> str:
    """A format's name without its width, which `SEX6.` has at its end."""
    return name.rstrip("0123456789.").upper()


def _labelled(texts: Texts, labels: dict[Any, str]) -> Texts:
    by_code = {as_text(code).strip(): label.strip() for code, label in labels.items()}
    shown = [by_code.get(code) or code for code in texts.distinct]
    uses = Counter(label.casefold() for label in shown)
    apart = [
        f"{label} ({code})" if uses[label.casefold()] > 1 and label != code else label
        for label, code in zip(shown, texts.distinct, strict=True)
    ]
    return Texts.of(apart, texts.codes)


@contextmanager
def parsing(label: str, kind: str, fix: str = "save it as CSV") -> Iterator[None]:
    """These libraries meet a damaged file with whatever error their parser runs into."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"cannot read {label} as {kind} ({cause}); {fix}") from None
