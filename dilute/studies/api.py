"""`dilute.study`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from dilute.errors import InputError, named
from dilute.options.keywords import StudyKeywords
from dilute.options.signatures import with_keywords
from dilute.options.study import StudyOptions
from dilute.preparation.prepared import load
from dilute.studies.folder import RESULTS, Folder, open_folder
from dilute.studies.inputs import Inputs
from dilute.studies.page import write_summary
from dilute.studies.plan import Point, plan
from dilute.studies.points import Failed, PointResult
from dilute.studies.results import Study
from dilute.studies.schedule import run_points
from dilute.studies.solving import Job
from dilute.studies.workers import open_workers
from dilute.tables.reading import Source
from dilute.tables.writing import frame_csv

# Called with the outcomes so far, newest last, and the number of points: first with none.
OnPoint = Callable[[Sequence[PointResult], int], None]


@with_keywords(StudyOptions)
def study(
    source: Source,
    *,
    progress: OnPoint = lambda outcomes, total: None,
    **options: Unpack[StudyKeywords],
) -> Study:
    """Release a table under several settings, and write the results to the private folder `out`.

    Any of budget, min_group, min_diversity, support, accuracy, min_z, significance, max_length,
    objective and seed may be a list. A second call resumes the first, and a point that fails is
    listed in `Study.failed` rather than raised. `progress` is called with the outcomes so far and
    the number of points.

    >>> study = dilute.study("models/paper.toml", objective="cells", budget=[0], out="study")
    >>> study.to_frame()[["budget", "hidden_cells", "unexpected_rules"]].values.tolist()
    [[0, 13, 0]]
    """
    table, chosen = StudyOptions.load(source, options)
    out = _checked_folder(chosen.out, table)
    points, prepared = plan(chosen.sweep), load(table, chosen)
    outcomes: list[PointResult] = []

    def job(point: Point, warm_start: bytes | None) -> Job:
        return Job(prepared, chosen.at(point.values), warm_start)

    with open_folder(out, Inputs(prepared, chosen), force=chosen.force) as folder:
        with open_workers(chosen) as workers:
            progress(outcomes, len(points))
            for outcome in run_points(points, job, workers, folder):
                outcomes.append(outcome)
                if not isinstance(outcome, Failed) and not outcome.resumed:
                    _write_results(folder, chosen, points, outcomes)
                progress(outcomes, len(points))
        refusals = [o.error for o in outcomes if isinstance(o, Failed) and o.bad_input]
        if len(refusals) == len(points):
            raise InputError(refusals[0])
        result = _write_results(folder, chosen, points, outcomes)
        name = "your table" if isinstance(table, pd.DataFrame) else Path(table).name
        write_summary(result, folder, name)
    return result


def _checked_folder(out: Path | None, table: Source) -> Path:
    if out is None or out.suffix.lower() == ".csv":
        raise InputError(f"a study needs a folder for its results; give {named('out', 'FOLDER')}")
    if not isinstance(table, pd.DataFrame) and Path(table).resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the table itself; give {named('out')} a new or empty folder")
    return out


def _write_results(
    folder: Folder, options: StudyOptions, points: list[Point], outcomes: list[PointResult]
) -> Study:
    known = {outcome.point: outcome for outcome in outcomes}
    result = Study(folder.path, options, tuple(known[point] for point in points if point in known))
    folder.write(RESULTS, frame_csv(result.to_frame()))
    return result
