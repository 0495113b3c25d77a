"""`dilute estimate`"""

import click

import dilute
from dilute.cli.parameters import json_flag
from dilute.cli.terminal import say, show_json, show_table


@click.command()
@click.argument("release")
@click.argument("columns", nargs=-1, required=True, metavar="COL [COL]...")
@json_flag
def estimate(release: str, columns: tuple[str, ...], as_json: bool) -> None:
    """Count the original's rows by some columns: certain bounds and, given counts, estimates."""
    table = dilute.estimate(release, *columns)
    if as_json:
        show_json(table.to_json())
        return
    rows = []
    for cell in table.cells:
        estimated = [f"{cell.estimate:,.0f}", _span(*cell.interval)] if cell.interval else []
        rows.append([*cell.labels(), *estimated, _span(*cell.bounds)])
    figures = ["estimate", "95% interval"] if table.cells[0].interval else []
    show_table([*table.columns, *figures, "certain bounds"], rows, text_columns=len(table.columns))
    say(f"Figures are in rows. {table.note}")


def _span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
