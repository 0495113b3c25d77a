"""`dilute init`."""

import shlex
from typing import Any

import click

from dilute.cli.parameters import json_flag, with_options
from dilute.cli.prepare import show_roles
from dilute.cli.terminal import say, show_json
from dilute.options.init import InitOptions


@click.command()
@click.argument("table")
@with_options(InitOptions)
@json_flag
def init(table: str, as_json: bool, **options: Any) -> None:
    """Propose each column's role and useful thresholds, and write them to a model file."""
    from dilute.api import prepare

    proposal = prepare.init(table, **options)
    if as_json:
        show_json(proposal.to_json())
        return
    show_roles(proposal.prepared)
    say(
        f"Thresholds: {proposal.suggestion}.",
        f"Wrote {proposal.path}. Check the roles, then run:",
        f"  dilute optimize {shlex.quote(str(proposal.path))} --out release.csv",
    )
