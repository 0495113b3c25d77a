"""The options that say how a file is laid out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from dilute.errors import InputError
from dilute.options import values
from dilute.options.definition import Options, flag, option

# Releases are checked against their originals as those were read at the time. Version 1 is the
# reader of dilute 0.1, whose misreadings the reader repeats wherever it asks for the version.
VERSION = 2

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
    unhide: bool = flag("Also read a sheet's hidden columns, and its hidden or filtered-out rows.")
    skip_rows: int = option(0, values.whole(0), "Lines to skip above the table.", "N")
    no_header: bool = flag("The first row is data. Columns are named column1, column2, ...")
    header_rows: int | None = option(None, values.whole(1), "How many rows the header takes.", "N")
    unknown: tuple[str, ...] = option(
        (),
        values.texts,
        "A text that means unknown, anywhere or in one column.",
        "[COL=]TEXT",
        many=True,
    )
    keep_spellings: bool = flag("Keep values apart that differ only in case or Unicode form.")

    # No options: only a manifest sets these.
    sheet_position: int | None = None
    version: int = VERSION

    def given_reading(self) -> dict[str, Any]:
        """The reading options that the user set."""
        return {n: getattr(self, n) for n in ReadingOptions.definitions() if n in self.given}

    def with_record(self, record: Mapping[str, Any]) -> "ReadingOptions":
        """The options that a manifest records, overruled by those that the user set."""
        recorded = dict(record)
        position, version = recorded.pop("sheet_position", None), recorded.pop("version", VERSION)
        if version not in (1, VERSION) or (position is not None and position not in range(1, 9999)):
            raise InputError("the manifest's reading options are damaged; get a fresh copy")
        options = ReadingOptions.parse(recorded | self.given_reading())
        return replace(options, sheet_position=position and int(position), version=version)
