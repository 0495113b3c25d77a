"""A study in plain words, the same in plots, on the page and in the terminal."""

from collections.abc import Iterator, Sequence

from dilute.studies import measures
from dilute.studies.measures import Measure
from dilute.studies.points import Finished

AXES = {
    "budget": "Budget: false rules allowed beside the true ones",
    "min_group": "Least people in a group (k)",
    "min_diversity": "Least different sensitive values in a group (l)",
    "accuracy": "Accuracy that a rule must reach",
    "support": "Support that a rule must reach",
    "min_z": "z-score that a rule must reach",
    "significance": "Significance level of a rule",
    "max_length": "Most conditions in a rule",
}
_COLUMNS = {
    "hidden cells": Measure("hidden cells", lambda f: f.hidden_cells, ","),
    "share": measures.HIDDEN,
    "guess rate": measures.GUESSED,
    "missed": measures.MISSED,
    "mean risk": measures.IDENTIFIED,
    "looked up": measures.LOOKED_UP,
    "true rules": Measure("true rules", lambda f: f.rules, ","),
    "unexpected": Measure("unexpected rules", lambda f: f.unexpected_rules, ","),
    "cross-tab error": measures.CROSSTAB_ERROR,
    "AUC": measures.AUC,
    "score": Measure("score", lambda f: f.objective_value, ",.1f"),
    "bound": Measure("bound", lambda f: f.bound, ",.1f"),
}


def question(option: str) -> str:
    if option == "budget":
        return "how much more protection do a few false rules buy?"
    return f"what does {option.replace('_', '-')} buy, and what does it cost?"


def columns(finished: Sequence[Finished]) -> dict[str, Measure]:
    """The figures that were measured for any of these points, by heading."""
    return {
        heading: measure
        for heading, measure in _COLUMNS.items()
        if any(measure.of(run.figures) is not None for run in finished)
    }


def cautions(finished: Sequence[Finished], has_counts: bool) -> Iterator[str]:
    if old := [run for run in finished if run.versions["dilute"] == "0.1.0"]:
        yield (
            f"dilute 0.1.0 made {len(old):,} of these releases, and some of their hidden values "
            "may be deducible. Audit one before you publish it, or run the study in a new folder."
        )
    if not has_counts and any(run.figures.crosstab_error is not None for run in finished):
        yield "These releases have no counts; publishing counts lowers the cross-tab error."
