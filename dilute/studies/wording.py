"""A study in plain words, the same in plots, on the page and in the terminal."""

from dilute.studies.outcomes import Failed, Outcome

AXES = {
    "budget": "Budget: false rules allowed beside the true ones",
    "accuracy": "Accuracy that a rule must reach",
    "support": "Support that a rule must reach",
    "min_z": "z-score that a rule must reach",
    "significance": "Significance level of a rule",
    "max_length": "Most conditions in a rule",
}
SCORES = {
    "uncertainty": "Points for cells that are hard to guess and well spread",
    "cells": "Hidden cells",
    "bits": "Bits hidden (log2 of set sizes)",
}
HEADINGS = ("hidden cells", "share", "true rules", "unexpected", "score", "bound", "guess rate")


def question(option: str) -> str:
    if option == "budget":
        return "how much more hiding do a few false rules buy?"
    return f"how does hiding depend on {option.replace('_', '-')}?"


def figures(outcome: Outcome) -> list[str]:
    """A point's figures under `HEADINGS`."""
    if isinstance(outcome, Failed):
        return ["failed", *[""] * (len(HEADINGS) - 1)]
    found = outcome.figures
    return [
        f"{found.hidden_cells:,}",
        f"{found.hidden_cells / found.cells:.1%}",
        f"{found.rules:,}",
        f"{found.unexpected_rules:,}",
        _rounded(found.objective_value),
        _rounded(found.bound),
        "-" if found.guess_rate is None else f"{found.guess_rate:.1%}",
    ]


def _rounded(score: float) -> str:
    return f"{score:,.0f}" if score >= 100 else f"{score:.3g}"
