"""The frontier plot: the score with its knee, and beside it what is hidden and how well."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from dilute.studies.frontier import Curve, Measure, Step, change, positions, rising
from dilute.studies.plan import Setting
from dilute.studies.wording import AXES, SCORES, question
from dilute.tables.printable import visible

_COLOURS = ("#1d5f8a", "#1c8a5a", "#8e4a9e", "#a3262a", "#56a8d8", "#8a6a1c", "#444444")
_MARKERS = "osD^vP"
_KNEE = "#d9730d"
_MUTED = "#586574"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a table may be called $x_1$.csv
    "text.usetex": False,
    "svg.fonttype": "none",
    "font.size": 11,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "axes.titlelocation": "left",
    "axes.titlesize": 12,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.xmargin": 0.07,
    "axes.ymargin": 0.15,
    "grid.color": "#e6e9ed",
}


def draw(curves: Sequence[Curve], table: str) -> dict[str, bytes]:
    """The plot of one objective's curves, by file type."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = _figure(curves, visible(table))
        return {kind: _saved(figure, kind) for kind in ("png", "svg")}


def _figure(curves: Sequence[Curve], table: str) -> Figure:
    figure = Figure(figsize=(11, 6.8), layout="constrained")
    panels = figure.subplot_mosaic("SH;SG", width_ratios=(2, 1), sharex=True)
    first = curves[0]
    values = rising({step.value for curve in curves for step in curve.steps})
    places = dict(zip(values, positions(values), strict=True))
    for index, curve in enumerate(curves):
        _line(panels["S"], curve, index, places, lambda f: f.objective_value)
        _line(panels["H"], curve, index, places, lambda f: f.hidden_cells / f.cells)
        _line(panels["G"], curve, index, places, lambda f: f.guess_rate)
        if curve.knee:
            _mark_knee(panels["S"], curve, curve.knee, places[curve.knee.value], len(curves) == 1)
    ticks = _apart(places)
    if len(curves) == 1:
        _label_gains(panels["S"], first, ticks)
    else:
        panels["S"].legend(frameon=False, fontsize=9, ncols=1 + len(curves) // 12)
    panels["S"].set_xticks(list(ticks.values()), [str(value) for value in ticks])
    _label(panels, first)
    figure.suptitle(f"{table[:40]}: {question(first.option)}", size=15, weight="bold")
    figure.supxlabel(_caption(curves), size=10.5, color=_MUTED)
    return figure


def _label(panels: dict[str, Axes], curve: Curve) -> None:
    panels["S"].set(
        title="Hiding score (higher is better)",
        xlabel=AXES[curve.option],
        ylabel=SCORES[curve.objective],
    )
    panels["S"].yaxis.set_major_formatter("{x:,.10g}")
    panels["H"].set_title("Share of cells hidden")
    panels["G"].set_title("Hidden cells that a reader can\nguess (lower is better)")
    panels["G"].set_xlabel(curve.option.replace("_", " ").capitalize())
    for name in "HG":
        low, high = panels[name].get_ylim()
        panels[name].set_ylim(max(low - 0.03, -0.01), min(high + 0.03, 1.01))  # or noise looks big
        panels[name].yaxis.set_major_formatter(PercentFormatter(1))
        panels[name].tick_params(labelsize=9, labelbottom=True)


def _caption(curves: Sequence[Curve]) -> str:
    lines = [curves[0].verdict] if len(curves) == 1 else []
    if any(curve.knee for curve in curves):
        lines.append("A ring marks the knee: past it, further steps buy less.")
    if any(len(step.runs) > 1 for curve in curves for step in curve.steps):
        lines.append("Small dots are single seeds, and lines join their means.")
    return "\n".join(lines)


def _line(
    panel: Axes, curve: Curve, index: int, places: dict[Setting, float], measure: Measure
) -> None:
    seen = {places[step.value]: ys for step in curve.steps if (ys := step.measured(measure))}
    colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
    means = [fmean(ys) for ys in seen.values()]
    panel.plot(list(seen), means, color=colour, marker=marker, ms=5, lw=2, label=curve.label)
    for x, ys in seen.items():
        if len(ys) > 1:
            panel.plot([x] * len(ys), ys, ".", color=colour, alpha=0.45)


def _mark_knee(panel: Axes, curve: Curve, knee: Step, x: float, named: bool) -> None:
    panel.plot(x, knee.score, "o", ms=16, mfc="none", mec=_KNEE, mew=2.5)
    if named:
        panel.annotate(
            f"Knee: {curve.name(knee)}",
            (x, knee.score),
            (26, -42),
            textcoords="offset points",
            color=_KNEE,
            weight="bold",
            arrowprops={"arrowstyle": "-", "color": _KNEE, "shrinkB": 9},
        )


def _label_gains(panel: Axes, curve: Curve, ticks: dict[Setting, float]) -> None:
    for step in curve.steps[1:]:
        if step.value in ticks:
            gain = change(curve.steps[0].score, step.score)
            place = ticks[step.value], step.score
            panel.annotate(gain, place, (2, 11), textcoords="offset points", ha="right", size=10)


def _apart(places: dict[Setting, float]) -> dict[Setting, float]:
    """The values that have room for a label."""
    span = max(places.values()) - min(places.values())
    kept: dict[Setting, float] = {}
    for value, x in places.items():
        if not kept or x - max(kept.values()) >= 0.03 * span * len(str(value)):
            kept[value] = x
    return kept


def _saved(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=130)
    return file.getvalue()
