"""Printing in which users' text stays text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from dilute.tables.printable import visible

if TYPE_CHECKING:
    from rich.console import Console


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(*lines: object, stderr: bool = False) -> None:
    for line in lines:
        click.echo(visible(line), err=stderr)


def show_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document, indent=1, allow_nan=False))


def show_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1
) -> None:
    """Print a table. Columns after the first `text_columns` hold figures, and align right."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        is_text = index < text_columns
        table.add_column(visible(heading), justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(visible, row))
    console().print(table)
