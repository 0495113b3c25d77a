"""How large a table may be."""

from dilute.errors import InputError

MAX_BYTES = 2 << 30
MAX_WORKBOOK_BYTES = 256 << 20  # unpacked; a workbook reads a hundred times slower than CSV
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_SET_FLAGS = 1_000_000_000  # in one column: distinct sets times values


def check_bytes(label: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{label} holds more than the limit of {MAX_BYTES >> 20:,} MB; "
            "export fewer rows or columns"
        )


def check_workbook(label: str, unpacked: int) -> None:
    if unpacked > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{label} unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 20:,} MB for "
            "workbooks; save the sheet as CSV"
        )


def check_shape(label: str, rows: int, columns: int) -> None:
    for count, limit, unit, fewer in (
        (rows, MAX_ROWS, "rows", "rows"),
        (columns, MAX_COLUMNS, "columns", "columns"),
        (rows * columns, MAX_CELLS, "cells", "rows or columns"),
    ):
        if count > limit:
            raise InputError(
                f"{label} has more than the limit of {limit:,} {unit}; export fewer {fewer}"
            )


def check_sets(column: str, sets: int, values: int) -> None:
    if sets * values > MAX_SET_FLAGS:
        raise InputError(
            f"column {column!r} has too many sets ({sets:,}) of too many values ({values:,}); "
            "remove it from the file"
        )
