"""The errors that users are meant to see. Each message names the cause and the fix."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

_on_command_line = ContextVar("on_command_line", default=False)


def spelling(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


def named(option: str, value: object = None) -> str:
    """An option, with or without a value, as the reader of a message would type it.

    >>> named("max_length"), named("out", "my release.csv"), named("force", True)
    ('max_length', "out='my release.csv'", 'force=True')
    >>> with naming_flags():
    ...     named("max_length"), named("out", "my release.csv"), named("force", True)
    ('--max-length', "--out 'my release.csv'", '--force')
    """
    if not _on_command_line.get():
        return option if value is None else f"{option}={value!r}"
    if value is None or value is True:
        return spelling(option)
    return f"{spelling(option)} {shlex.quote(str(value))}"


@contextmanager
def naming_flags(on: bool = True) -> Iterator[None]:
    """Within this, messages name the command line's flags instead of Python's keywords."""
    token = _on_command_line.set(on)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def names_flags() -> bool:
    """What to pass to `naming_flags` in another thread or process."""
    return _on_command_line.get()


class DiluteError(Exception):
    """Anything that dilute refuses or cannot do."""

    exit_status = 1


class InputError(DiluteError, ValueError):
    """A bad file or option."""

    exit_status = 2


class CheckError(DiluteError):
    """A release failed its check, so it was not written."""


class Shortfall(NamedTuple):
    """How many of the cells or rows that a requirement needs were reached."""

    requirement: str
    reached: int
    needed: int


class WayOut(NamedTuple):
    """Keywords with which a request that was refused has been seen to succeed."""

    changes: dict[str, Any]
    gives_up: str


class RequirementError(DiluteError):
    """No release that meets the requirements was found. `proved` says that none exists.

    `ways_out` has the mildest first. `keywords` are all of the call's, changed as that one says.
    """

    def __init__(
        self,
        reason: str,
        proved: bool = False,
        shortfalls: Iterable[Shortfall] = (),
        ways_out: Iterable[WayOut] = (),
    ) -> None:
        super().__init__(reason)
        self.reason, self.proved = reason, proved
        self.shortfalls, self.ways_out = tuple(shortfalls), tuple(ways_out)
        self.keywords: dict[str, Any] | None = None

    def __str__(self) -> str:
        lines = [self.reason]
        for way in self.ways_out:
            changes = ", ".join(f"{name}={value!r}" for name, value in way.changes.items())
            lines += [f"This was tried and works. It gives up {way.gives_up}:", f"  {changes}"]
        return "\n".join(lines)
