"""When to stop: after a time, after an amount of work, or when asked."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from threading import Event


class Until(Enum):
    """What ends a search before its clock does, besides a proof."""

    END = auto()  # nothing
    CONVERGED = auto()  # more time would gain little
    FEASIBLE = auto()  # a release meets the constraints, or more time would hardly bring one nearer


@dataclass
class Clock:
    """A span of seconds or, without `timer`, of work units, which repeat exactly from run to run.

    Only one thread may spend from a clock and its parts. Another thread takes a `fork`.
    """

    end: float
    timer: Callable[[], float] | None = time.monotonic
    stops: tuple[Event, ...] = field(default_factory=lambda: (Event(),))
    start: float = 0.0
    until: Until = Until.END
    _work: list[float] = field(default_factory=lambda: [0.0])

    @classmethod
    def seconds(cls, seconds: float, timer: Callable[[], float] = time.monotonic) -> Clock:
        return cls(timer() + seconds, timer, start=timer())

    @classmethod
    def work(cls, units: float) -> Clock:
        return cls(units, None)

    @property
    def repeatable(self) -> bool:
        return self.timer is None

    @property
    def now(self) -> float:
        return self._work[0] if self.timer is None else self.timer()

    @property
    def stopped(self) -> bool:
        return any(stop.is_set() for stop in self.stops)

    @property
    def left(self) -> float:
        return 0.0 if self.stopped else max(self.end - self.now, 0.0)

    @property
    def progress(self) -> float:
        """From 0 at the start to 1 at the end."""
        left = self.left
        return 1 - left / (self.end - self.start) if left else 1.0

    def spend(self, work: float) -> None:
        self._work[0] += work

    def stop(self) -> None:
        """End this clock, its parts and its forks, but not the clock that it was forked from."""
        self.stops[-1].set()

    def part(self, share: float, at_most: float = float("inf")) -> Clock:
        """The next `share` of what is left."""
        now = self.now
        return replace(self, start=now, end=now + min(self.left * share, at_most))

    def fork(self) -> Clock:
        return replace(self, stops=(*self.stops, Event()), _work=self._work.copy())
