"""`dilute optimize`."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import console, say, show_json, show_table
from dilute.errors import InputError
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
    from dilute.api.optimize.api import optimize_with
    from dilute.api.optimize.supervision import Stopwatch, Supervision

    with _progress() as watcher:
        stopwatch = Stopwatch(started)
        result = optimize_with(table, given, Supervision(stopwatch, watcher))
    if as_json:
        show_json(result.to_json())
    else:
        _summarise(result, options)


@contextmanager
def _progress() -> Iterator[OnProgress]:
    """A live line on a terminal, and a line every few seconds in a log."""
    screen, logged_at = console(stderr=True), time.monotonic()
    with screen.status("reading the table") as status:

        def watch(progress: Progress) -> None:
            nonlocal logged_at
            line = progress.phase
            if progress.hidden_cells is not None:
                line += f": about {progress.hidden_cells:,} cells hidden"
            if progress.bound is not None:
                line += f", objective bound {progress.bound:,.0f}"
            if screen.is_terminal:
                status.update(f"{line} (Ctrl-C stops and keeps the best release)")
            elif time.monotonic() > logged_at + _SECONDS_BETWEEN_LOG_LINES:
                logged_at = time.monotonic()
                say(line, stderr=True)

        yield watch


def _summarise(result: Result, options: OptimizeOptions) -> None:
    from dilute.tables.sidecars import manifest_path

    if result.prepared.steps:
        say("Preparation:", *(f"  {step}" for step in result.prepared.steps), "")
    show_table(
        ["phase", "cells gained", "objective gained", "rounds", "cuts"],
        (
            [p.name, f"{p.gained_cells:,}", f"{p.gained_objective:,.1f}", p.rounds, f"{p.cuts:,}"]
            for p in result.phases
        ),
    )
    say("", *_findings(result, options))
    if options.out:
        say(f"Wrote {options.out} and {manifest_path(options.out)}, {_audience(result, options)}.")
    if options.report:
        say(f"Wrote {options.report}, which is private.")


def _audience(result: Result, options: OptimizeOptions) -> str:
    if not result.hidden_cells:
        return "which hide no value, so do not publish them"
    if options.keep_order:
        return "which are private: with --keep-order, a row's place tells whose it is"
    return "which are for publication"


def _findings(result: Result, options: OptimizeOptions) -> Iterator[str]:
    glance, places = result.glance, 0 if isinstance(result.objective, int) else 1
    ending = "stopped by Ctrl-C after" if result.interrupted else "in"
    yield (
        f"Hid {result.hidden_cells:,} of {result.cells:,} cells "
        f"({result.hidden_cells / max(result.cells, 1):.1%}), {ending} {result.seconds:.1f} s."
    )
    yield (
        f"Objective ({options.objective}) {result.objective:,.{places}f}, "
        f"bound {result.bound:,.{places}f}: {result.status}."
    )
    if result.unexpected_rules:
        yield (
            f"Checked: the release has all {result.rules:,} rules, and these "
            f"{result.unexpected_rules} unexpected ones (budget {result.budget}):"
        )
        yield from (f"  {rule}" for rule in result.published.verdict.unexpected)
    else:
        yield f"Checked: the release has exactly the original's {result.rules:,} rules."
    if glance.guess_rate is not None:
        yield f"A quick reader guesses {glance.guess_rate:.0%} of the hidden cells."
    yield (
        f"The decision is hidden in {glance.decision_hidden_share:.0%} of rows; "
        f"rows with nothing hidden: {glance.rows_with_nothing_hidden:,}."
    )
    if glance.bare_columns:
        yield "Published almost in full: " + ", ".join(glance.bare_columns) + "."
