"""Reading a table from a file or a DataFrame."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dilute.errors import InputError, named
from dilute.options.reading import ReadingOptions
from dilute.tables.cells import spelling_key
from dilute.tables.columns import read_column, unknown_key
from dilute.tables.files import read_file
from dilute.tables.frames import read_frame
from dilute.tables.grid import Texts, TextTable
from dilute.tables.names import find_name
from mining.table import Column, Table

Source = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class RawTable:
    """A table as read. `notes` say what was skipped or merged; they are private."""

    table: Table
    notes: tuple[str, ...]
    left_out: tuple[str, ...]  # the headings of hidden and binary columns
    options: dict[str, Any]  # those that were given, with a sheet's position for its name
    unknown: dict[str, set[str]]  # each `[COL=]TEXT`, and the columns where it made cells unknown
    hidden: tuple[Column, ...]  # never released, though one may say whose each row is

    def still_there(self, names: Iterable[str]) -> tuple[str, ...]:
        """The names, but for those of the columns that the reader has left out by itself."""
        gone = set(map(spelling_key, self.left_out)) - set(map(spelling_key, self.table.names))
        return tuple(name for name in names if spelling_key(name) not in gone)

    def record(self, columns: Collection[str]) -> dict[str, Any]:
        """What `reread_table` needs, as JSON that names no sheet and only these columns' texts."""
        unknown = [given for given, where in self.unknown.items() if where.intersection(columns)]
        return self.options | ({"unknown": unknown} if unknown else {})


def read_table(source: Source, options: ReadingOptions) -> RawTable:
    """The table in a file or frame, with values as text and each domain sorted."""
    texts = read_texts(source, options)
    notes, columns = list(texts.notes), []
    unknown = [_find_unknown(given, texts, options.version, notes) for given in options.unknown]
    found: dict[str, set[str]] = {_spell_unknown(*each): set() for each in unknown}
    for name, cells in texts.columns.items():
        own = [(where, text) for where, text in unknown if where in (None, name)]
        for where, text in own:
            if _occurs(text, [cells]):
                found[_spell_unknown(where, text)].add(name)
        column, remarks = read_column(name, cells, [t for _, t in own], options.keep_spellings)
        columns.append(column)
        notes += remarks
    public = {n: v for n, v in options.given_reading().items() if n not in ("sheet", "unknown")}
    if texts.sheet_position:
        public["sheet_position"] = texts.sheet_position
    hidden = tuple(
        read_column(n, c, (), options.keep_spellings)[0] for n, c in texts.hidden.items()
    )
    return RawTable(Table(tuple(columns)), tuple(notes), texts.left_out, public, found, hidden)


def reread_table(source: Source, options: ReadingOptions, record: Mapping[str, Any]) -> RawTable:
    """A table read as a manifest's record says, but for the options that are given now."""
    return read_table(source, options.with_record(record))


def read_texts(source: Source, options: ReadingOptions) -> TextTable:
    if isinstance(source, pd.DataFrame):
        return read_frame(source, "the DataFrame", options.version)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a table is a path or a pandas DataFrame, not a {type(source).__name__}")
    return read_file(Path(source), options)


def find_column(names: Iterable[str], wanted: str, option: str) -> str:
    """The heading that an option names, whatever its case."""
    return find_name(names, wanted, option, "column")


def _find_unknown(
    given: str, table: TextTable, version: int, notes: list[str]
) -> tuple[str | None, str]:
    """The column and the text that `TEXT` or `COL=TEXT` means. Either may hold an equals sign."""
    columns = table.columns
    if version == 1 or "=" not in given or _occurs(given, columns.values()):
        return None, given
    exact = [name for name in columns if given.startswith(f"{name}=")]
    wanted = max(exact, key=len, default=given.rpartition("=")[0])
    name, text = find_column(columns, wanted, named("unknown")), given[len(wanted) + 1 :]
    if not _occurs(text, [columns[name]]):
        notes.append(f"{name}: no cell is {text!r}, so {named('unknown', given)} changes nothing")
    return name, text


def _spell_unknown(column: str | None, text: str) -> str:
    return text if column is None else f"{column}={text}"


def _occurs(text: str, columns: Iterable[Texts]) -> bool:
    return any(unknown_key(text) in map(unknown_key, column.distinct) for column in columns)
