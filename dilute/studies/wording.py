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
    "uncertainty": "Hidden cells, weighted by how hard they are to guess",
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
        f"{found.objective_value:,.1f}".removesuffix(".0"),
        f"{found.bound:,.1f}".removesuffix(".0"),
        "-" if found.guess_rate is None else f"{found.guess_rate:.1%}",
    ]
