"""A tiny model to study, and made-up results for the parts that only present them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from dilute.options.study import StudyOptions
from dilute.preparation.prepared import load
from dilute.studies import page, workers
from dilute.studies.inputs import Inputs
from dilute.studies.plan import plan
from dilute.studies.points import Failed, Finished, Measurements
from dilute.studies.results import Study

PAPER = Path(__file__).parents[1] / "models" / "paper.toml"


@contextmanager
def in_this_process():
    """Studies with a thread for a worker and no plot, which saves seconds."""
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as pool:
        patch.setattr(workers, "local", lambda _: nullcontext(workers.Workers(pool.submit, 1)))
        patch.setattr(page, "draw", lambda curves, table: {})
        yield


def figures(missed, **others):
    """Those of a release in which a reader misses this many of 500 hidden cells."""
    return Measurements(1000, 500, 7, 0, 1.0, 1.0, "feasible", 1 - missed / 500, 1.0, **others)


def inputs(**options):
    chosen = StudyOptions.load(PAPER, options)[1]
    return Inputs(load(PAPER.with_suffix(".csv"), chosen), chosen)


def made_up_study(results, folder=Path("study"), **lists):
    """A study whose points have these figures or missed cells. Text stands for a failure."""

    def outcome(point, result):
        if isinstance(result, str):
            return Failed(point, result)
        measured = result if isinstance(result, Measurements) else figures(result)
        return Finished(point, measured, folder / "points" / str(point), "", {"dilute": "0.2.0"})

    options = StudyOptions.parse(lists)
    return Study(folder, options, tuple(map(outcome, plan(options.sweep), results)))
