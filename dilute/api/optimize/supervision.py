"""How a run is timed, watched and stopped."""

from __future__ import annotations

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from math import inf
from typing import TypeVar

from dilute.api.compilation import Stopwatch
from dilute.api.optimize.time_needed import PASSES_TO_FINISH, check_size, seconds_for_a_pass
from dilute.clock import Clock, Until
from dilute.errors import DiluteError
from dilute.options.optimize import OptimizeOptions
from dilute.problem.problem import Problem
from dilute.solver.state import OnProgress, Progress

_MOST_SECONDS = 600  # without a time limit
_REPORT_SHARE, _MOST_REPORT_SECONDS = 0.2, 30  # of the time limit
_HURRIED_REPORT_SECONDS = 1.0  # after Ctrl-C, or when the time is up
_RENDERING = 0.15  # seconds
_FINISHING, _FINISHING_PER_CELL = 0.4, 5.5e-7  # seconds to check and write: 6 at a million x 11
_MENDING_PER_CELL = 2.5e-7  # to look again after deducible cells are shown
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not end a wait

_Outcome = TypeVar("_Outcome")


class StoppedError(DiluteError):
    def __init__(self) -> None:
        super().__init__("the run was stopped before anything was hidden, so nothing was written")


@dataclass(eq=False)
class Supervision:
    """`stop` is the caller's, and is only read."""

    on_progress: OnProgress | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    _interrupt: threading.Event = field(default_factory=threading.Event)
    _is_searching: bool = False

    @property
    def stopped(self) -> bool:
        return self.stop.is_set() or self._interrupt.is_set()

    def report(self, phase: str) -> None:
        if self.on_progress:
            self.on_progress(Progress(phase))

    def start_search(self, options: OptimizeOptions, problem: Problem) -> Clock:
        """The search's time: what is left, less what checking and writing will take."""
        limit = options.time_limit or _MOST_SECONDS
        allowed = limit if options.work_limit is None else _MOST_SECONDS
        cells = problem.sets.true_value.size
        check_size(
            cells, options.time_limit if options.time_limit and not options.work_limit else inf
        )
        mining = seconds_for_a_pass(problem.original, problem.thresholds, allowed)
        if self.stopped:
            raise StoppedError
        self._is_searching = True
        stops = (self.stop, self._interrupt, threading.Event())  # a clock may set its last
        if options.work_limit is not None:
            return replace(Clock.work(options.work_limit), stops=stops)
        finishing = _FINISHING + _FINISHING_PER_CELL * cells
        finishing += _MENDING_PER_CELL * cells * problem.formulation.forbids_deducible
        finishing += PASSES_TO_FINISH * mining
        finishing += min(_REPORT_SHARE * limit, _MOST_REPORT_SECONDS) if options.report else 0
        least = min(0.5 * limit, 0.5) + 0.05 * limit  # so that a slow start still hides something
        seconds = max(limit - self.stopwatch() - finishing, least)
        until = Until.END if options.time_limit else Until.CONVERGED
        return replace(Clock.seconds(seconds, self.stopwatch), stops=stops, until=until)

    def audit_seconds(self, options: OptimizeOptions) -> float | None:
        """How long the report's audit may take. None leaves that to the audit."""
        if self.stopped:
            return _HURRIED_REPORT_SECONDS
        if options.work_limit or not options.time_limit:
            return None
        left = options.time_limit - self.stopwatch() - _RENDERING
        return min(max(left, _HURRIED_REPORT_SECONDS / 2), _MOST_REPORT_SECONDS)

    def watch(self, work: Callable[[], _Outcome]) -> _Outcome:
        """Do the work, which writes no file, in a thread, so that this one hears Ctrl-C at once.

        During the search the first Ctrl-C ends the search. Before it, or a second time, the work is
        abandoned. No signal handler is involved, so a host program may have its own.
        """
        outcome: Future[_Outcome] = Future()

        def do() -> None:
            try:
                with self.stopwatch.excusing_compilation():
                    result = work()
                outcome.set_result(result)
            except BaseException as error:
                outcome.set_exception(error)

        try:
            threading.Thread(target=contextvars.copy_context().run, args=[do], daemon=True).start()
            while not outcome.done():
                self._wait(outcome)
        except BaseException:
            self._interrupt.set()
            raise
        if self._interrupt.is_set() and isinstance(outcome.exception(), StoppedError):
            raise KeyboardInterrupt
        return outcome.result()

    def _wait(self, outcome: Future[_Outcome]) -> None:
        try:
            while not outcome.done():
                wait([outcome], _POLL_SECONDS)
        except KeyboardInterrupt:
            if self._interrupt.is_set() or not self._is_searching:
                raise
            self._interrupt.set()
            self.report("stopping")
