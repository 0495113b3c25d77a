"""The plot: protection with its knee, what is hidden, and what analysts keep at each risk."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dilute.studies import measures
from dilute.studies.frontier import Curve, positions, rising
from dilute.studies.measures import Measure
from dilute.studies.plan import SweptValue
from dilute.studies.wording import AXES, question
from dilute.tables.printable import visible

_COLOURS = ("#1d5f8a", "#1c8a5a", "#8e4a9e", "#a3262a", "#56a8d8", "#8a6a1c", "#444444")
_MARKERS = "osD^vP"
_KNEE = "#d9730d"
_MUTED = "#586574"
_RING: dict[str, Any] = {"marker": "o", "ms": 16, "mfc": "none", "mec": _KNEE, "mew": 2.5}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a table may be called $x_1$.csv
    "text.usetex": False,
    "svg.fonttype": "none",
    "font.size": 10,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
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
    """The plot, by file type."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = _figure(curves, visible(table))
        return {kind: _saved(figure, kind) for kind in ("png", "svg")}


def _figure(curves: Sequence[Curve], table: str) -> Figure:
    figure, option = Figure(figsize=(11, 9.5), layout="constrained"), curves[0].option
    panels = figure.subplot_mosaic("PPPPHH;PPPPGG;EEEAAA", height_ratios=(1, 1, 1.4))
    _along_option(panels["P"], curves, measures.protection(option), is_main=True)
    _along_option(panels["H"], curves, measures.HIDDEN)
    _along_option(panels["G"], curves, measures.GUESSED)
    _against_risk(panels["E"], curves, measures.CROSSTAB_ERROR, "Cross-tab error of a sample")
    _against_risk(panels["A"], curves, measures.AUC, "AUC of a model trained on a sample")
    panels["E"].set_ylim(bottom=0)
    _mark_original_auc(panels["A"], curves)
    if len(curves) > 1:
        panels["P"].legend(frameon=False, fontsize=9, ncols=1 + len(curves) // 12)
    figure.suptitle(f"{table[:40]}: {question(option)}", size=14, weight="bold")
    figure.supxlabel(_caption(curves), size=10, color=_MUTED, wrap=True)
    return figure


def _along_option(
    panel: Axes, curves: Sequence[Curve], measure: Measure, *, is_main: bool = False
) -> None:
    values = rising({step.value for curve in curves for step in curve.steps})
    places, option = dict(zip(values, positions(values), strict=True)), curves[0].option
    for index, curve in enumerate(curves):
        means, look = curve.means(measure), _look(index)
        panel.plot([places[v] for v in means], list(means.values()), label=curve.label, **look)
        for step in (step for step in curve.steps if step.value in means):
            x, ys = places[step.value], step.measured(measure)
            noise = fmean(measure.noise(run.figures) for run in step.runs)
            panel.errorbar(x, fmean(ys), noise, color=look["color"], alpha=0.35)
            panel.plot([x] * len(ys), ys, ".", color=look["color"], alpha=0.45)
        if is_main and curve.knee:
            knee = places[curve.knee.value], means[curve.knee.value]
            panel.plot(*knee, **_RING)
            if len(curves) == 1:
                text, offset = f"Knee: {curve.name(curve.knee.value)}", (14, 12 * _down(measure))
                panel.annotate(
                    text, knee, offset, textcoords="offset points", color=_KNEE, weight="bold"
                )
    ticks = _apart(places, 0.03 if is_main else 0.05)
    panel.set_xticks(list(ticks.values()), [str(value) for value in ticks])
    panel.set_xlabel(AXES[option] if is_main else option.replace("_", " ").capitalize())
    panel.set_title(measure.name.capitalize() + (_direction(measure) if is_main else ""))
    _format(panel.yaxis, measure)
    if not is_main:
        _widen(panel)


def _against_risk(panel: Axes, curves: Sequence[Curve], kept: Measure, title: str) -> None:
    risk = measures.risk(curves[0].option)
    for index, curve in enumerate(curves):
        xs, ys = curve.means(risk), curve.means(kept)
        points = {value: (xs[value], ys[value]) for value in xs if value in ys}
        panel.plot(*zip(*points.values(), strict=True), **_look(index, width=0.8))
        if curve.knee and curve.knee.value in points:
            panel.plot(*points[curve.knee.value], **_RING)
        named = list(points) if len(curves) == 1 else [*points][:1] + [*points][1:][-1:]
        for value in named:
            panel.annotate(str(value), points[value], (7, 9), textcoords="offset points", size=9)
    panel.set(title=title + _direction(kept), xlabel=f"What people risk: {risk.name}")
    _format(panel.xaxis, risk)
    _widen(panel)
    if not any(curve.means(kept) for curve in curves):
        panel.text(0.5, 0.5, "not measured", transform=panel.transAxes, ha="center", color=_MUTED)
        panel.set(xticks=[], yticks=[])


def _mark_original_auc(panel: Axes, curves: Sequence[Curve]) -> None:
    runs = (run for curve in curves for step in curve.steps for run in step.runs)
    if originals := [auc for run in runs if (auc := run.figures.original_auc) is not None]:
        auc, (low, high) = fmean(originals), panel.get_ylim()
        panel.axhline(auc, color=_MUTED, ls="--", lw=1, label="trained on the original")
        panel.set_ylim(min(low, auc - 0.02), max(high, auc + 0.02))
        panel.legend(frameon=False, fontsize=9)


def _caption(curves: Sequence[Curve]) -> str:
    lines = [curves[0].verdict] if len(curves) == 1 else []
    option = curves[0].option.replace("_", "-")
    key = [f"In the lower panels, numbers name the {option}."]
    if measures.protection(curves[0].option) is measures.MISSED:
        key.append("Bars are 95% intervals.")
    if any(curve.knee for curve in curves):
        key.append("A ring marks the knee: past it, further steps buy less.")
    if any(len(step.runs) > 1 for curve in curves for step in curve.steps):
        key.append("Small dots are single seeds, and lines join their means.")
    return "\n".join([*lines, " ".join(key)])


def _look(index: int, width: float = 2) -> dict[str, Any]:
    colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
    return {"color": colour, "marker": marker, "ms": 5, "lw": width}


def _direction(measure: Measure) -> str:
    return f" ({'lower' if measure.lower_is_better else 'higher'} is better)"


def _down(measure: Measure) -> float:
    """Which side of a knee is clear of its curve."""
    return 1 if measure.lower_is_better else -2


def _format(axis: Axis, measure: Measure) -> None:
    is_share = measure.style.endswith("%")
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=not is_share))
    axis.set_major_formatter(PercentFormatter(1) if is_share else "{x:,.10g}")


def _widen(panel: Axes) -> None:
    """For a figure from 0 to 1, whose noise would otherwise fill the panel."""
    low, high = panel.get_ylim()
    panel.set_ylim(max(low - 0.02, -0.01), min(high + 0.02, 1.01))


def _apart(places: dict[SweptValue, float], room: float) -> dict[SweptValue, float]:
    """The values that have room for a label, which takes that share of the axis a character."""
    span = max(places.values()) - min(places.values())
    kept: dict[SweptValue, float] = {}
    for value, x in places.items():
        if not kept or x - max(kept.values()) >= room * span * len(str(value)):
            kept[value] = x
    return kept


def _saved(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=120)
    return file.getvalue()
