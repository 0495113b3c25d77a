"""What a study's curves can show, and which of it is the protection that each option buys."""

from collections.abc import Callable
from dataclasses import dataclass

from dilute.studies.points import Measurements


@dataclass(frozen=True)
class Measure:
    """One figure of a release. `noise` is how far chance alone may move it."""

    name: str
    of: Callable[[Measurements], float | None]
    style: str
    lower_is_better: bool = False
    noise: Callable[[Measurements], float] = lambda figures: 0

    def text(self, value: float | None) -> str:
        return "-" if value is None else format(value, self.style)


def _known_share(figures: Measurements) -> float | None:
    return None if figures.missed_cells is None else 1 - figures.missed_cells / figures.cells


HIDDEN = Measure("share of cells hidden", lambda f: f.hidden_cells / f.cells, ".1%")
GUESSED = Measure("hidden cells guessed", lambda f: f.guess_rate, ".1%", True)
MISSED = Measure(
    "cells that a reader gets wrong",
    lambda f: f.missed_cells,
    ",.0f",
    noise=lambda f: f.hidden_cells * (f.guess_margin or 0),
)
KNOWN = Measure("cells that a reader sees or guesses", _known_share, ".1%", True)
IDENTIFIED = Measure("mean risk of re-identification", lambda f: f.mean_risk, ".2%", True)
LOOKED_UP = Measure("people whose value can be looked up", lambda f: f.looked_up, ".1%", True)
CROSSTAB_ERROR = Measure("cross-tab error", lambda f: f.crosstab_error, ".3f", True)
AUC = Measure("AUC", lambda f: f.auc, ".3f")

_GROUP_RISKS = {"min_group": IDENTIFIED, "min_diversity": LOOKED_UP}


def protection(option: str) -> Measure:
    """What a knee is found on. Never the objective, whose reader a search can learn to fool."""
    return _GROUP_RISKS.get(option, MISSED)


def risk(option: str) -> Measure:
    """The same as a share, to set against what analysts keep."""
    return _GROUP_RISKS.get(option, KNOWN)
