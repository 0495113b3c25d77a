"""From a path to the texts in its file, whatever the format."""

import gzip
import io
import json
import re
import zlib
from pathlib import Path

from dilute.errors import InputError, named
from dilute.options.reading import ReadingOptions
from dilute.tables import formats, limits
from dilute.tables.arff import read_arff
from dilute.tables.delimited import read_delimited
from dilute.tables.grid import TextTable
from dilute.tables.layout import find_table
from dilute.tables.printable import visible
from dilute.tables.workbooks import read_workbook

_ARFF = re.compile(rb"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_JSON = re.compile(rb'[\s\[]*+\{\s*+"[^"\n]*"\s*:')
_GZIP, _ZIP, _PARQUET, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"


def read_file(path: Path, options: ReadingOptions) -> TextTable:
    """A file's format is told from its first bytes, since names are often wrong."""
    data, label = read_bytes(path), visible(path)
    if data.startswith((_ZIP, _OLD_OFFICE)):
        return read_workbook(data, label, options)
    if options.sheet is not None:
        raise InputError(f"{label} is no workbook, so it has no sheets; leave out {named('sheet')}")
    if data.startswith(_PARQUET):
        return formats.read_parquet(data, label, options.version)
    if kind := formats.statistical_format(data):
        return formats.read_statistical(data, kind, path, label, options.encoding)
    data = as_utf8(data, label, options.encoding)
    if _JSON.match(data):  # whose commas would pass for separators
        raise InputError(f"{label} is JSON, not a table; save it as CSV")
    if _ARFF.match(data):
        return read_arff(data.decode(), label, options.version)
    return find_table(read_delimited(data, label, options.separator, options.skip_rows), options)


def read_rows(path: Path) -> list[list[str]]:
    """The rows of a small Unicode text file that has no header and may be ragged."""
    label = visible(path)
    grid = read_delimited(as_utf8(read_bytes(path), label, None, "save it as UTF-8"), label, None)
    return [grid.row(row)[: grid.widths[row]] for row in range(len(grid)) if any(grid.row(row))]


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    label = visible(path)
    try:
        limits.check_bytes(label, path.stat().st_size)
        with path.open("rb") as file:
            data = _read_within_limit(file, label)
        if data.startswith(_GZIP):
            return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), label)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{label} is a damaged gzip file; fetch or pack it again") from None
    except OSError as error:
        raise InputError(f"cannot read {label}: {error.strerror}; check the path") from None
    return data


def as_utf8(data: bytes, label: str, encoding: str | None, fix: str = "") -> bytes:
    """Unicode shows its own form. Any other encoding must be named, as a guess may misread."""
    encoding = encoding or json.detect_encoding(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        example = "latin-1" if "\ufffd" in data.decode("cp1252", "replace") else "cp1252"
        fix = fix or f"name its encoding, such as {named('encoding', example)} for Western Europe"
        raise InputError(f"line {line} of {label} is not {encoding} text; {fix}") from None


def _read_within_limit(file: io.BufferedIOBase, label: str) -> bytes:
    """Pipes and packed files do not tell their size in advance."""
    content = io.BytesIO()
    while block := file.read(1 << 22):
        content.write(block)
        limits.check_bytes(label, content.tell())
    return content.getvalue()
