"""Files that appear whole, together or not at all, and that outlast a power cut.

A system can only rename one file at a time, so the main file's rename is the moment that counts.
A first main file appears after its companions. A later one cannot, as the earlier one would then
stand beside companions that are not its own. So they wait under hidden names that hold the new
file's digest, and follow it at once. After a kill in between, `current_companion` finds them.
"""

import glob
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from dilute.errors import InputError

_DIGEST_LENGTH = 16
_NEW, _OLD = "waiting", "replaced"


@dataclass(frozen=True)
class File:
    """Only its owner can read a private one."""

    path: Path
    data: bytes = field(repr=False)
    private: bool = False


def write_together(
    main: File, companions: Sequence[File] = (), *, check: Callable[[], None] = lambda: None
) -> None:
    """Write all the files, or leave everything as it was.

    Writers to one folder take turns, so what `check` sees stays true until the files are in place.
    """
    files, digest = [main, *companions], _digest(main.data)
    with _locked([file.path for file in files]), ExitStack() as cleanup, ExitStack() as undo:
        check()
        for file in files:
            with _naming(file.path):
                check_replaceable(file.path)
                waiting = _hidden(file.path, digest, _NEW)
                cleanup.callback(_remove, waiting)
                _write(waiting, file)
        for file in files if main.path.exists() else reversed(files):
            with _naming(file.path):
                earlier = _hidden(file.path, digest, _OLD)
                cleanup.callback(_remove, earlier)
                _keep(file.path, earlier)
                undo.callback(_restore, file.path, earlier)
                _hidden(file.path, digest, _NEW).replace(file.path)
                sync_folder(file.path.parent)
        undo.pop_all()
        for file in files:
            for leftover in _leftovers(file.path, _NEW) + _leftovers(file.path, _OLD):
                _remove(leftover)


def current_companion(main: Path, companion: Path) -> Path:
    """Where the companion of this very file is: under its name, unless its writer was killed."""
    if _leftovers(companion, _NEW) and main.is_file():
        digest = _digest(main.read_bytes())
        waiting = _hidden(companion, digest, _NEW)
        # While the main file waits too, nothing has happened yet, and the companion may be partial.
        if waiting.exists() and not _hidden(main, digest, _NEW).exists():
            return waiting
    return companion


def sync_folder(folder: Path) -> None:
    """Put a folder's list of files on disk, where the system can."""
    with _opened(folder) as descriptor:
        if descriptor is not None:
            os.fsync(descriptor)


def check_replaceable(path: Path) -> None:
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise InputError(f"{path} is {kind}; name a file to write")


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {path}: {error.strerror}; make room or choose another place")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from None


@contextmanager
def _locked(paths: Sequence[Path]) -> Iterator[None]:
    """Lock the files' folders themselves, so that no lock file is left beside a release."""
    with ExitStack() as stack:
        # Each once, and in one order for all, so that no writer waits for another in a circle.
        for folder, path in sorted({path.parent.resolve(): path for path in paths}.items()):
            with _naming(path):
                descriptor = stack.enter_context(_opened(folder))
            if sys.platform != "win32" and descriptor is not None:
                import fcntl

                with suppress(OSError):  # some network drives have no locks
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _opened(folder: Path) -> Iterator[int | None]:
    """None for a folder that cannot be opened: one that is write-only, or any on Windows."""
    with ExitStack() as stack:
        descriptor = None
        with suppress(PermissionError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
        yield descriptor


def _write(path: Path, file: File) -> None:
    mode = 0o600 if file.private else 0o666
    path.unlink(missing_ok=True)  # a killed writer's may have another mode
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(file.data)
        stream.flush()
        os.fsync(stream.fileno())


def _keep(path: Path, copy: Path) -> None:
    """Give an existing file a second name, by which it can be put back."""
    copy.unlink(missing_ok=True)
    if path.exists():
        try:
            os.link(path, copy, follow_symlinks=False)
        except OSError:  # not every file system has hard links
            shutil.copy2(path, copy, follow_symlinks=False)


def _restore(path: Path, copy: Path) -> None:
    with suppress(OSError):
        if copy.exists():
            copy.replace(path)
        else:
            path.unlink()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _hidden(path: Path, digest: str, state: str) -> Path:
    return path.with_name(f".{path.name}.{digest}.{state}")


def _leftovers(path: Path, state: str) -> list[Path]:
    return list(path.parent.glob(f".{glob.escape(path.name)}.{'?' * _DIGEST_LENGTH}.{state}"))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]
