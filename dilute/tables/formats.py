"""Parquet and ARFF. Each library is imported only for its own format."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from dilute.errors import InputError
from dilute.tables import limits
from dilute.tables.frames import read_frame
from dilute.tables.grid import TextTable

_ARFF_DATE = re.compile(r"^(\s*@attribute\s+(?:'.*?'|\".*?\"|\S+)\s+)date\b.*", re.I | re.M)


def read_parquet(data: bytes, label: str) -> TextTable:
    import pyarrow.parquet

    with parsing(label, "a Parquet file"):
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        limits.check_shape(label, file.metadata.num_rows, len(file.schema_arrow))
        frame = file.read().to_pandas(types_mapper=pd.ArrowDtype)
        named_levels = [name for name in frame.index.names if name and name not in frame]
    return read_frame(frame.reset_index(named_levels) if named_levels else frame, label)


def read_arff(text: str, label: str) -> TextTable:
    import arff

    limits.check_shape(label, text.count("\n"), 1)
    with parsing(label, "an ARFF file"):
        # The library knows no dates, and they are text to us anyway.
        content = arff.load(io.StringIO(_ARFF_DATE.sub(r"\1string", text), newline=None))
    names = [name for name, _ in content["attributes"]]
    return read_frame(pd.DataFrame(content["data"], columns=names), label)


@contextmanager
def parsing(label: str, kind: str) -> Iterator[None]:
    """These libraries meet a damaged file with whatever error their parser runs into."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"cannot read {label} as {kind} ({cause}); save it as CSV") from None
