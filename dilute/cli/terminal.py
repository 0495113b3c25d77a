"""Printing in which users' text stays text."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console

_DIRECTION_MARKS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def visible(text: object) -> str:
    """Text on one line, with control characters spelt out so that no terminal acts on them."""
    return "".join(
        ascii(character)[1:-1]
        if character in _DIRECTION_MARKS or unicodedata.category(character) in ("Cc", "Zl", "Zp")
        else character
        for character in str(text)
    )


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
