"""The errors that users are meant to see. Each message names the cause and the fix."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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


class RequirementError(DiluteError):
    """No release that meets the requirements was found. `proved` says that none exists."""

    def __init__(self, message: str, proved: bool = False) -> None:
        super().__init__(message)
        self.proved = proved
