"""What the experiments share: their arguments, their Markdown tables and their bar charts."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from matplotlib.figure import Figure


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("shared", type=Path, help="the folder that holds data/")
    arguments.add_argument("--out", type=Path, default=Path("out"), help="where figures go")
    return arguments


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([headings, ["---", *["---:"] * (len(headings) - 1)]], rows):
        print(
            "| " + " | ".join(f"{x:,}" if isinstance(x, int) else str(x) for x in row) + " |",
            flush=True,
        )
    print()


def draw_bars(
    path: Path, title: str, names: Sequence[str], panels: Mapping[str, Sequence[float]]
) -> None:
    """One panel for each measure, with a bar for each name."""
    figure = Figure(figsize=(3.5 + 2.4 * len(panels), 1.6 + 0.4 * len(names)), layout="constrained")
    colours = ["#1d5f8a" if name.startswith("dilute") else "#9aa5b1" for name in names]
    all_axes = figure.subplots(1, len(panels), sharey=True)
    for axes, (measure, values) in zip(all_axes, panels.items(), strict=True):
        axes.bar_label(axes.barh(names, values, color=colours), fmt="{:.3g}", padding=3)
        axes.set(title=measure, xticks=[], xmargin=0.25, yinverted=True)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle(title, weight="bold")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
