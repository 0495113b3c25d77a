"""Running each point as soon as its neighbour has ended."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from dilute.errors import DiluteError, InputError, named
from dilute.studies.folder import Folder
from dilute.studies.plan import Point
from dilute.studies.points import WARM_START, Failed, Finished, PointResult, Solved
from dilute.studies.workers import Task, Workers


def run_points(
    points: Sequence[Point],
    task_for: Callable[[Point, bytes | None], Task],
    workers: Workers,
    folder: Folder,
) -> Iterator[PointResult]:
    """The outcome of each point as it becomes known. Finished ones are already saved."""
    waiting = list(points)
    running: dict[Future[Solved], Point] = {}
    ended: dict[Point, PointResult] = {}
    while waiting or running:
        point = next((p for p in waiting if p.neighbour is None or p.neighbour in ended), None)
        outcome: PointResult | None
        if point is not None and len(running) < workers.capacity:
            waiting.remove(point)
            start = _start(point, ended)
            outcome = folder.recall(point, start)
            if outcome is None:
                warm_start = (start.folder / WARM_START).read_bytes() if start else None
                running[workers.submit(task_for(point, warm_start))] = point
                continue
        else:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            point = running.pop(future)
            outcome = _collect(future, point, _start(point, ended), folder)
        ended[point] = outcome
        yield outcome


def _start(point: Point, ended: Mapping[Point, PointResult]) -> Finished | None:
    """The nearest finished point on the way back, so that a failure does not break the chain."""
    while point.neighbour is not None:
        point = point.neighbour
        if isinstance(outcome := ended[point], Finished):
            return outcome
    return None


def _collect(
    future: Future[Solved], point: Point, start: Finished | None, folder: Folder
) -> PointResult:
    if future.cancelled():
        raise DiluteError("the cluster's scheduler was lost; run the same command again to resume")
    try:
        solved = future.result()
    except DiluteError as error:
        return Failed(point, str(error), bad_input=isinstance(error, InputError))
    except BrokenExecutor:
        cause = "its process was killed, perhaps for lack of memory"
        return Failed(point, f"{cause}; lower {named('jobs')}")
    except Exception as error:  # whatever went wrong, the other points are still worth having
        return Failed(point, f"{type(error).__name__}: {error}")
    return folder.save(point, start, solved)
