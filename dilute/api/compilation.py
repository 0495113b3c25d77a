"""Noticing when numba compiles a kernel, which it does only if the kernel is not on disk."""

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
