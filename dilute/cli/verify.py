"""`dilute verify`"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import dilute
from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import say, show_json
from dilute.options.verify import VerifyOptions

if TYPE_CHECKING:
    from dilute.releases.verdict import Verdict
    from mining.rule import Rule

_RULES_SHOWN = 100


@click.command()
@click.argument("original")
@click.argument("release")
@with_options(VerifyOptions)
@json_flag
def verify(original: str, release: str, as_json: bool, **options: Any) -> None:
    """Check that a release has the original's rules, and contains its rows.

    With a manifest beside the release, no options are needed.
    """
    verdict = dilute.verify(original, release, **options)
    if as_json:
        show_json(verdict.to_json())
    else:
        _show(verdict)
    if not verdict.valid:
        raise click.exceptions.Exit(1)


def _show(verdict: Verdict) -> None:
    say(verdict, f"Checked at {verdict.thresholds}.")
    say(*(f"{text[0].upper()}{text[1:]}." for passed, text in verdict.checks if passed))
    _show_rules("Unexpected rules, with their counts in the release:", verdict.unexpected)
    _show_rules("Lost rules, with their counts in the original:", verdict.lost)


def _show_rules(title: str, rules: Sequence[Rule]) -> None:
    if rules:
        say("", title)
    for rule in rules[:_RULES_SHOWN]:
        say(f"  {rule}  (hits {_span(*rule.hits)}, misses {_span(*rule.misses)})")
    if len(rules) > _RULES_SHOWN:
        say(f"  and {len(rules) - _RULES_SHOWN:,} more, which --json lists")


def _span(least: int, greatest: int) -> str:
    return f"{least:,}" if least == greatest else f"{least:,} to {greatest:,}"
