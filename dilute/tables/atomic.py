"""Files that appear whole or not at all."""

import glob
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dilute.errors import InputError

_PARTIAL = ".partial"


@contextmanager
def staged(path: Path, data: bytes, *, private: bool = False) -> Iterator[Path]:
    """A hidden file beside `path` with `data` on disk, removed at the end unless it was moved."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}{_PARTIAL}")
    mode = 0o600 if private else 0o666
    try:
        check_replaceable(path)
        remove_leftovers(path, "????????" + _PARTIAL)
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        del data  # the caller may be about to read it all back
        yield temporary
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_replaceable(path: Path) -> None:
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise InputError(f"{path} is {kind}; name a file to write")


def hidden_beside(path: Path, pattern: str) -> list[Path]:
    """The files named `.NAME.PATTERN` beside `path`."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.{pattern}"))


def remove_leftovers(path: Path, pattern: str) -> None:
    """Remove the hidden files that a killed run left beside `path`."""
    for leftover in hidden_beside(path, pattern):
        with suppress(OSError):
            leftover.unlink()


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {path}: {error.strerror}; make room or choose another place")
