"""`dilute sample`"""

from typing import Any

import click

import dilute
from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import say, show_json
from dilute.errors import InputError
from dilute.options.sample import SampleOptions


@click.command()
@click.argument("release")
@with_options(SampleOptions)
@json_flag
def sample(release: str, as_json: bool, **options: Any) -> None:
    """Draw one ordinary table from a release, for tools that cannot read sets."""
    if options["out"] is None:
        raise InputError("--out is required: name the file to write, such as --out sample.csv")
    rows, columns = dilute.sample(release, **options).shape
    if as_json:
        show_json({"out": options["out"], "rows": rows, "columns": columns})
    else:
        say(f"Wrote {options['out']}: {rows:,} rows, each cell drawn evenly from its set.")
