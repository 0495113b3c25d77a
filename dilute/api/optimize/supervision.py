"""How a run is timed, watched and stopped."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from numba.core import event

from dilute.clock import Clock, Until
from dilute.options.optimize import OptimizeOptions
from dilute.solver.state import OnProgress

MOST_SECONDS = 600  # without a time limit
REPORT_SHARE = 0.2  # of the time limit
_FINISHING, _FINISHING_PER_CELL = 0.3, 1e-6  # seconds


class Stopwatch(event.Listener):
    """Seconds since `started`, less those spent compiling. `announce` is called if any are."""

    def __init__(self, started: float | None = None, announce: Callable[[], None] | None = None):
        self._started = time.monotonic() if started is None else started
        self._announce = announce
        self._depth = 0
        self._paused_at = 0.0

    def __call__(self) -> float:
        return (self._paused_at if self._depth else time.monotonic()) - self._started

    def on_start(self, event: event.Event) -> None:
        if not self._depth:
            self._paused_at = time.monotonic()
        self._depth += 1
        if self._announce:
            self._announce()
            self._announce = None

    def on_end(self, event: event.Event) -> None:
        if self._depth == 1:
            self._started += time.monotonic() - self._paused_at
        self._depth -= 1

    @contextmanager
    def excusing_compilation(self) -> Iterator[None]:
        with event.install_listener("numba:compile", self):
            yield


@dataclass(frozen=True)
class Supervision:
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    on_progress: OnProgress | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def search_clock(self, options: OptimizeOptions, cells: int) -> Clock:
        """The search's time: what is left, less what writing and checking will take."""
        if options.work_limit is not None:
            return replace(Clock.work(options.work_limit), stops=(self.stop,))
        limit = options.time_limit or MOST_SECONDS
        finishing = _FINISHING + _FINISHING_PER_CELL * cells
        finishing += REPORT_SHARE * limit if options.report else 0
        least = min(0.5 * limit, 0.5) + 0.05 * limit  # so that a slow start still hides something
        seconds = max(limit - self.stopwatch() - finishing, least)
        until = Until.END if options.time_limit else Until.CONVERGED
        return replace(Clock.seconds(seconds, self.stopwatch), stops=(self.stop,), until=until)

    @contextmanager
    def stopping_on_interrupt(self) -> Iterator[None]:
        """The first Ctrl-C sets `stop`. A second one interrupts as usual."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def on_interrupt(*_: object) -> None:
            self.stop.set()
            signal.signal(signal.SIGINT, usual)

        usual = signal.signal(signal.SIGINT, on_interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)
