"""`dilute prepare`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import say, show_json, show_table
from dilute.options.prepare import PrepareOptions

if TYPE_CHECKING:
    from dilute.preparation.prepared import Prepared


@click.command()
@click.argument("table", metavar="TABLE|MODEL.toml")
@with_options(PrepareOptions)
@json_flag
def prepare(table: str, as_json: bool, **options: Any) -> None:
    """Show how a table is prepared, and write the table that the guarantee is about."""
    from dilute.api import prepare as api

    prepared = api.prepare(table, **options)
    if as_json:
        show_json(prepared.to_json() | {"out": options["out"]})
        return
    show_roles(prepared)
    if options["out"]:
        say(f"Wrote {options['out']}. Nothing in it is hidden: keep it private.")
    else:
        say("Nothing was written; --out FILE.csv writes the prepared table.")


def show_roles(prepared: Prepared) -> None:
    rows = [(c["name"], c["role"], c["detail"]) for c in prepared.to_json()["columns"]]
    show_table(("column", "role", "details"), rows, text_columns=3)
    kept, read = len(prepared.table.columns), len(prepared.raw.columns)
    say("", *prepared.notes)
    say(f"{len(prepared.table):,} rows, {kept} of {read} columns; decision {prepared.decision}.")
