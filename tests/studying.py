"""A tiny model to study, and made-up results for the parts that only present them."""

from pathlib import Path

from dilute.options.study import StudyOptions
from dilute.studies.outcomes import Failed, Figures, Finished
from dilute.studies.plan import plan
from dilute.studies.results import Study

PAPER = Path(__file__).parents[1] / "models" / "paper.toml"


def figures(score):
    return Figures(1000, int(score), 7, 0, score, 1000, "feasible", 0.6, 1.0)


def made_up_study(scores, folder=Path("study"), **lists):
    """A study whose points have these scores. Text stands for a failure."""
    options = StudyOptions.parse(lists)
    outcomes = [
        Failed(point, score)
        if isinstance(score, str)
        else Finished(point, figures(score), folder / "points" / str(point), "")
        for point, score in zip(plan(options.sweep), scores, strict=True)
    ]
    return Study(folder, options, tuple(outcomes))
