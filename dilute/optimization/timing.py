"""The command's clock, which stands still during one-off compilation, and Ctrl-C."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event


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


@contextmanager
def stopping_on_interrupt(stop: threading.Event) -> Iterator[None]:
    """The first Ctrl-C sets `stop`. A second one interrupts as usual."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
