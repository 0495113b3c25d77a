"""Reading a table from a file or a DataFrame."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from dilute.errors import InputError
from dilute.options.reading import ReadingOptions
from dilute.tables.columns import read_column
from dilute.tables.files import read_file
from dilute.tables.frames import read_frame
from dilute.tables.grid import TextTable
from dilute.tables.names import find_name
from mining.table import Table

Source = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False)
class RawTable:
    """A table as read. `notes` say what was skipped or merged; they are private."""

    table: Table
    notes: tuple[str, ...]


def read_table(source: Source, options: ReadingOptions) -> RawTable:
    """The table in a file or frame, with values as text and each domain sorted."""
    texts = read_texts(source, options)
    read = [read_column(name, column, options) for name, column in texts.columns.items()]
    notes = (*texts.notes, *(note for _, notes in read for note in notes))
    return RawTable(Table(tuple(column for column, _ in read)), notes)


def read_texts(source: Source, options: ReadingOptions) -> TextTable:
    if isinstance(source, pd.DataFrame):
        return read_frame(source, "the DataFrame")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a table is a path or a pandas DataFrame, not a {type(source).__name__}")
    return read_file(Path(source), options)


def find_column(names: Iterable[str], wanted: str, option: str) -> str:
    """The heading that an option such as `--decision` names, whatever its case."""
    return find_name(names, wanted, option, "column")
