"""Noticing when numba compiles a kernel, which it does only if the kernel is not on disk."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event

_COMPILING = "numba:compile"


class _Announcer(event.Listener):
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce, self._announced = announce, False

    def on_start(self, event: event.Event) -> None:
        if not self._announced:
            self._announced = True
            self._announce()

    def on_end(self, event: event.Event) -> None:
        pass


@contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    with event.install_listener(_COMPILING, _Announcer(announce)):
        yield


class Stopwatch(event.Listener):
    """Seconds since `started`, less those spent compiling."""

    def __init__(self, started: float | None = None) -> None:
        self._started = time.monotonic() if started is None else started
        self._depth = 0
        self._paused_at = 0.0

    def __call__(self) -> float:
        return (self._paused_at if self._depth else time.monotonic()) - self._started

    def on_start(self, event: event.Event) -> None:
        if not self._depth:
            self._paused_at = time.monotonic()
        self._depth += 1

    def on_end(self, event: event.Event) -> None:
        if self._depth == 1:
            self._started += time.monotonic() - self._paused_at
        self._depth = max(self._depth - 1, 0)  # another run may have begun to compile before ours

    @contextmanager
    def excusing_compilation(self) -> Iterator[None]:
        with event.install_listener(_COMPILING, self):
            yield
