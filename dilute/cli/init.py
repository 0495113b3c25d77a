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
    """Propose each column's role, thresholds and groups, and write them to a model file."""
    from dilute.api import prepare

    proposal = prepare.init(table, **options)
    if as_json:
        show_json(proposal.to_json())
        return
    show_roles(proposal.prepared)
    groups = proposal.groups
    say(f"Thresholds: {proposal.suggestion}.")
    if "quasi" in groups:
        say(f"Groups: at least {groups['min_group']} people alike in {', '.join(groups['quasi'])}.")
    else:
        say("No identity is protected until quasi, in the file, lists what a reader may know.")
    if "sensitive" in groups:
        say(f"Sensitive, so hidden first: {', '.join(groups['sensitive'])}.")
    say(
        f"Wrote {proposal.path}. Check the roles and groups, then run:",
        f"  dilute optimize {shlex.quote(str(proposal.path))} --out release.csv",
    )
