"""From a path to the texts in its file, whatever the format."""

import gzip
import io
import json
import re
import zlib
from pathlib import Path

from dilute.errors import InputError
from dilute.options.reading import ReadingOptions
from dilute.tables import formats, limits
from dilute.tables.delimited import read_delimited
from dilute.tables.grid import TextTable
from dilute.tables.layout import find_table
from dilute.tables.workbooks import read_workbook

_ARFF = re.compile(rb"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_JSON = re.compile(rb'[\s\[]*+\{\s*+"[^"\n]*"\s*:')
_GZIP, _ZIP, _PARQUET, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"


def read_file(path: Path, options: ReadingOptions) -> TextTable:
    """A file's format is told from its first bytes, since names are often wrong."""
    data, label = read_bytes(path), str(path)
    if data.startswith(_ZIP):
        return read_workbook(data, label, options)
    if data.startswith(_OLD_OFFICE):
        raise InputError(f"{label} is an old or encrypted Excel file; save it as .xlsx or CSV")
    if options.sheet is not None:
        raise InputError(f"{label} is not a workbook, so it has no sheets; leave out --sheet")
    if data.startswith(_PARQUET):
        return formats.read_parquet(data, label)
    data = as_utf8(data, label, options.encoding)
    if _JSON.match(data):  # whose commas would pass for separators
        raise InputError(f"{label} is JSON, not a table; give a CSV, Excel, Parquet or ARFF file")
    if _ARFF.match(data):
        return formats.read_arff(data.decode(), label)
    return find_table(read_delimited(data, label, options.separator, options.skip_rows), options)


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    try:
        limits.check_bytes(str(path), path.stat().st_size)
        with path.open("rb") as file:
            data = _read_within_limit(file, path)
        if data.startswith(_GZIP):
            return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), path)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is a damaged gzip file; fetch or pack it again") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    return data


def as_utf8(data: bytes, label: str, encoding: str | None) -> bytes:
    """Unicode shows its own form. Any other encoding must be named, as a guess may misread."""
    encoding = encoding or json.detect_encoding(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        example = "latin-1" if "\ufffd" in data.decode("cp1252", "replace") else "cp1252"
        raise InputError(
            f"line {line} of {label} is not {encoding} text; name the file's encoding, "
            f"such as --encoding {example} for Western European languages"
        ) from None


def _read_within_limit(file: io.BufferedIOBase, path: Path) -> bytes:
    """Pipes and packed files do not tell their size in advance."""
    content = io.BytesIO()
    while block := file.read(1 << 22):
        content.write(block)
        limits.check_bytes(str(path), content.tell())
    return content.getvalue()
