"""`dilute.study`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from dilute.errors import InputError
from dilute.options.keywords import StudyKeywords
from dilute.options.signatures import with_keywords
from dilute.options.study import StudyOptions
from dilute.preparation.prepared import load
from dilute.studies.folder import RESULTS, Folder, open_folder
from dilute.studies.inputs import fingerprint
from dilute.studies.outcomes import Failed, Outcome
from dilute.studies.page import write_summary
from dilute.studies.plan import Point, plan
from dilute.studies.results import Study
from dilute.studies.schedule import settle
from dilute.studies.solving import Job
from dilute.studies.workers import open_workers
from dilute.tables.reading import Source
from dilute.tables.writing import frame_csv

# Called with the outcomes so far, newest last, and the number of points: first with none.
Progress = Callable[[Sequence[Outcome], int], None]


@with_keywords(StudyOptions)
def study(
    source: Source,
    *,
    progress: Progress = lambda outcomes, total: None,
    **options: Unpack[StudyKeywords],
) -> Study:
    """Release a table under several settings, and write the results to the private folder `out`.

    The options are those of `dilute study`. Any of budget, support, accuracy, min_z, significance,
    max_length, objective and seed may be a list. A second call resumes the first, and a point that
    fails is listed in `Study.failed` rather than raised.
    """
    table, chosen = StudyOptions.load(source, options)
    out = _checked_folder(chosen.out, table)
    points, prepared = plan(chosen.sweep), load(table, chosen)
    outcomes: list[Outcome] = []

    def job(point: Point, warm_start: bytes | None) -> Job:
        return Job(prepared, chosen.at(point.values), warm_start)

    with open_folder(out, fingerprint(prepared, chosen), force=chosen.force) as folder:
        with open_workers(chosen) as workers:
            progress(outcomes, len(points))
            for outcome in settle(points, job, workers, folder):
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
        raise InputError("a study needs a folder for its results; give --out FOLDER")
    if not isinstance(table, pd.DataFrame) and Path(table).resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the table itself; give --out a new or empty folder")
    return out


def _write_results(
    folder: Folder, options: StudyOptions, points: list[Point], outcomes: list[Outcome]
) -> Study:
    known = {outcome.point: outcome for outcome in outcomes}
    result = Study(folder.path, options, tuple(known[point] for point in points if point in known))
    folder.write(RESULTS, frame_csv(result.to_frame()))
    return result
