"""The time that an audit may take, which sets the sizes of its samples."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Allowance:
    """Seconds left, counted in estimates of each step's cost on one core.

    Estimates alone make an audit repeat exactly. With a `clock`, real seconds are counted, and
    turned into estimates at the pace that the steps have kept so far.
    """

    def __init__(self, seconds: float, clock: Callable[[], float] | None = None) -> None:
        self._clock = clock
        self._estimated = self._taken = 0.0
        self._end = self._now() + seconds

    @property
    def left(self) -> float:
        pace = self._taken / self._estimated if self._taken and self._estimated else 1.0
        return max(self._end - self._now(), 0.0) / pace

    @contextmanager
    def spending(self, estimate: float) -> Iterator[None]:
        started = self._now()
        yield
        self._estimated += estimate
        self._taken += self._now() - started

    def _now(self) -> float:
        return self._clock() if self._clock else self._estimated
