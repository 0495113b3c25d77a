"""`dilute sample`"""

from typing import Any

import click

from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import say, show_json
from dilute.errors import InputError
from dilute.options.sample import SampleOptions


@click.command()
@click.argument("release")
@with_options(SampleOptions)
@json_flag
def sample(release: str, as_json: bool, **options: Any) -> None:
    """Draw an ordinary table with the original's rules, for tools that cannot read sets."""
    from dilute.api.sample import draw_sample

    if options["out"] is None:
        raise InputError("--out is required: name the file to write, such as --out sample.csv")
    table, assurances, cautions = draw_sample(release, SampleOptions.parse(options))
    if as_json:
        shape = {"rows": len(table), "columns": len(table.columns)}
        show_json({"out": options["out"], **shape, "notes": assurances + cautions})
    else:
        say(f"Wrote {options['out']}: {len(table):,} rows.", *assurances, *cautions)
