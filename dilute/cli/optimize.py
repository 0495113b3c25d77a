"""`dilute optimize`."""

from __future__ import annotations

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import console, say, show_json, show_table
from dilute.errors import InputError, RequirementError
from dilute.options.arguments import arguments
from dilute.options.optimize import OptimizeOptions

if TYPE_CHECKING:
    from dilute.api.optimize.result import Result
    from dilute.solver.state import OnProgress, Progress

_SECONDS_BETWEEN_LOG_LINES = 5


@click.command()
@click.argument("table", metavar="TABLE|MODEL.toml")
@with_options(OptimizeOptions)
@json_flag
def optimize(table: str, as_json: bool, **given: Any) -> None:
    """Hide values in sets, keeping exactly the table's rules."""
    started = click.get_current_context().meta["started"]
    _, options = OptimizeOptions.load(table, given)
    if options.out is None:
        raise InputError("say where the release goes, such as --out release.csv")
    from dilute.api.compilation import Stopwatch
    from dilute.api.optimize.api import optimize_with
    from dilute.api.optimize.supervision import Supervision

    try:
        with _showing_progress() as show:
            result = optimize_with(table, given, Supervision(show, stopwatch=Stopwatch(started)))
    except RequirementError as error:
        commands = [_command(table, given, way.changes, as_json) for way in error.ways_out]
        _refuse(error, commands, as_json)
        raise click.exceptions.Exit(error.exit_status) from None
    if as_json:
        show_json(result.to_json())
    else:
        _summarise(result, options.out)


@contextmanager
def _showing_progress() -> Iterator[OnProgress]:
    """A live line on a terminal, and a line every few seconds in a log."""
    screen, logged_at = console(stderr=True), time.monotonic()
    with screen.status("starting", spinner="line") as status:

        def show(progress: Progress) -> None:
            nonlocal logged_at
            line = progress.phase
            if progress.hidden_cells is not None:
                line += f": about {progress.hidden_cells:,} cells hidden"
            if progress.bound is not None:
                line += f", objective bound {progress.bound:,.0f}"
            if screen.is_terminal:
                hint = " (Ctrl-C stops and keeps the best release)" if progress.hidden_cells else ""
                status.update(line + hint)
            elif time.monotonic() > logged_at + _SECONDS_BETWEEN_LOG_LINES:
                logged_at = time.monotonic()
                say(line, stderr=True)

        yield show


def _command(
    source: str, given: dict[str, Any], changes: dict[str, Any], as_json: bool
) -> list[str]:
    """The arguments of the user's command, with these changes."""
    options = OptimizeOptions.parse(given | changes)
    if any(value is False or value == [] for value in changes.values()):
        # No flag can take back what a model file says, so spell the file's options out.
        table, options = OptimizeOptions.load(source, given | changes)
        source = str(table)
    source = f"./{source}" if source.startswith("-") else source
    return ["optimize", source, *arguments(options), *["--json"] * as_json]


def _refuse(error: RequirementError, commands: list[list[str]], as_json: bool) -> None:
    ways_out = list(zip(error.ways_out, commands, strict=True))
    say(f"dilute: {error.reason}", stderr=True)
    for way, command in ways_out:
        offer = f"This was tried and works. It gives up {way.gives_up}:"
        say("", offer, f"  dilute {shlex.join(command)}", stderr=True)
    if as_json:
        show_json(
            {
                "error": error.reason,
                "proved": error.proved,
                "shortfalls": [shortfall._asdict() for shortfall in error.shortfalls],
                "try": commands[0] if commands else None,
                "ways_out": [{"try": words, "gives_up": way.gives_up} for way, words in ways_out],
            }
        )


def _summarise(result: Result, out: Path) -> None:
    from dilute.api.optimize.summary import findings
    from dilute.tables.sidecars import manifest_path, readme_path

    if result.prepared.steps:
        say("Preparation:", *(f"  {step}" for step in result.prepared.steps), "")
    show_table(
        ["phase", "cells gained", "objective gained", "rounds", "cuts"],
        (
            [p.name, f"{p.gained_cells:,}", f"{p.gained_objective:,.1f}", p.rounds, f"{p.cuts:,}"]
            for p in result.phases
        ),
    )
    say("", *findings(result), *(f"  {rule}" for rule in result.published.verdict.unexpected))
    say(f"Wrote {out}, {manifest_path(out)} and {readme_path(out)}, {_audience(result)}.")
    if result.options.report:
        say(f"Wrote {result.options.report}, which is private.")


def _audience(result: Result) -> str:
    if result.options.keep_order:
        return "which are private: with --keep-order, a row's place tells whose it is"
    if not (result.hidden_cells or result.groups):
        return "which hide no value, so do not publish them"
    return "which are for publication"
