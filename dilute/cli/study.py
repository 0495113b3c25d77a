"""`dilute study`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import console, say, show_json, show_table
from dilute.options.study import StudyOptions
from dilute.tables.printable import visible

if TYPE_CHECKING:
    from dilute.studies.api import OnPoint
    from dilute.studies.points import PointResult
    from dilute.studies.results import Study

# What fits in a terminal, beside the swept options.
_SHORT_NAMES = {"min_group": "k", "min_diversity": "l"}
_SHOWN = ("hidden cells", "missed", "unexpected", "cross-tab error", "AUC")
_SHOWN_FOR_GROUPS = ("hidden cells", "mean risk", "looked up", "cross-tab error", "AUC")


@click.command()
@click.argument("table", metavar="TABLE|MODEL.toml")
@with_options(StudyOptions)
@json_flag
def study(table: str, as_json: bool, **options: Any) -> None:
    """See how much protection each setting buys, and what it costs analysts.

    Makes a verified, audited release for every combination of the options that list several
    values, or else for --budget 0,1,2,5,10,20. Run the same command again to resume.
    """
    from dilute.studies import api

    with _showing_progress() as progress:
        result = api.study(table, progress=progress, **options)
    if as_json:
        show_json(result.to_json())
    else:
        _summarise(result)
    if result.failed:
        raise click.exceptions.Exit(1)


@contextmanager
def _showing_progress() -> Iterator[OnPoint]:
    """A line for each point and, in a terminal, a bar below them."""
    from rich import progress as bars

    screen = console(stderr=True)
    columns = bars.SpinnerColumn(), bars.BarColumn(), bars.MofNCompleteColumn()
    bar = bars.Progress(
        *columns,
        bars.TimeElapsedColumn(),
        console=screen,
        transient=True,
        disable=not screen.is_terminal,
    )
    task = bar.add_task("", total=None)
    unsaid: list[str] = []

    def show(outcomes: Sequence[PointResult], total: int) -> None:
        bar.update(task, completed=len(outcomes), total=total)
        if outcomes:
            unsaid.append(f"[{len(outcomes)}/{total}] {outcomes[-1].point}: {_news(outcomes[-1])}")
        # Bad input that stops every point is reported once, by the error that ends the command.
        if not all(getattr(outcome, "bad_input", False) for outcome in outcomes):
            while unsaid:
                screen.print(visible(unsaid.pop(0)), soft_wrap=True)

    with bar:
        yield show


def _news(outcome: PointResult) -> str:
    from dilute.studies.points import Failed

    if isinstance(outcome, Failed):
        return f"failed: {outcome.error}"
    when = "finished earlier" if outcome.resumed else f"{outcome.figures.seconds:.1f} s"
    return f"{outcome.figures.hidden_cells:,} cells hidden ({when})"


def _summarise(result: Study) -> None:
    from dilute.studies import wording
    from dilute.studies.folder import PRIVATE

    swept = [_SHORT_NAMES.get(name, name.replace("_", "-")) for name in result.options.sweep]
    wanted = _SHOWN_FOR_GROUPS if _SHORT_NAMES.keys() & result.options.sweep else _SHOWN
    columns = {name: c for name, c in wording.columns(result.finished).items() if name in wanted}
    rows = [
        [*run.point.settings.values(), *(c.text(c.of(run.figures)) for c in columns.values())]
        for run in result.finished
    ]
    if rows:
        show_table([*swept, *columns], rows, text_columns=len(swept))
        say("")
    say(*(f"{c.label}: {c.verdict}" if c.label else c.verdict for c in result.curves))
    say(*result.cautions)
    say(*(f"{failed.point} failed: {failed.error}" for failed in result.failed))
    say(f"Open {result.page} for the plot and each release's report.")
    say(f"{result.folder} is private. {PRIVATE}")
