"""The options that say how a file is laid out."""

from dataclasses import dataclass
from typing import Any

from dilute.options import values
from dilute.options.definition import Options, flag, option

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def _encoding(value: Any) -> str:
    try:
        "".encode(values.text(value))
    except (LookupError, ValueError):
        raise ValueError(f"must be an encoding such as cp1252 or utf-16, not {value!r}") from None
    return str(value)


def _separator(value: Any) -> str:
    separator = _NAMED_SEPARATORS.get(values.text(value), str(value))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise ValueError(f"must be one character such as ';', or tab or space, not {value!r}")
    return separator


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(Options):
    encoding: str | None = option(
        None, _encoding, "Encoding of a text file that is not Unicode, such as cp1252.", "NAME"
    )
    separator: str | None = option(
        None, _separator, "What stands between cells, if not a comma, tab, ; or |.", "CHAR"
    )
    sheet: str | None = option(None, values.text, "The sheet of a workbook to read.", "NAME")
    skip_rows: int = option(0, values.whole(0), "Lines to skip above the table.", "N")
    no_header: bool = flag("The first row is data. Columns are named column1, column2, ...")
    header_rows: int | None = option(
        None, values.whole(1), "How many rows the header takes. The first names the columns.", "N"
    )
    unknown: tuple[str, ...] = option(
        (), values.texts, "Another spelling of ?, the unknown cell.", "TEXT", many=True
    )
    keep_spellings: bool = flag("Keep values apart that differ only in case or Unicode form.")
