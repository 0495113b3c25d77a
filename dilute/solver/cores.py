"""The threads that help the one that called `solve`."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

from dilute.clock import Clock

_Value = TypeVar("_Value")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Cores:
    """`count` includes the calling thread. Kernels hold no lock, so these run side by side."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(max(count - 1, 1))
        self._lent: list[tuple[Future[object], Clock]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for _job, clock in self._lent:
            clock.stop()
        self._threads.shutdown()

    def lend(self, job: Callable[[], _Value], clock: Clock) -> Future[_Value]:
        """Give a core to a long job, which runs on a forked `clock`."""
        future = self._threads.submit(job)
        self._lent.append((future, clock))  # type: ignore[arg-type]
        return future

    def free(self, now: Clock) -> int:
        """Under a work limit a lent core is back when its clock ends, so that runs repeat."""
        busy = (now.now < its.end if now.repeatable else not job.done() for job, its in self._lent)
        return max(self.count - sum(busy), 1)

    def run(self, jobs: Sequence[Callable[[], _Value]]) -> list[_Value]:
        others = [self._threads.submit(job) for job in jobs[1:]]
        return [jobs[0](), *(job.result() for job in others)]
