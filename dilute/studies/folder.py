"""The study's private folder, which is also its memory.

Every file appears whole or not at all, and a point's record is written after its other files. So
a kill at any moment loses only the points that were running.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dilute.errors import InputError
from dilute.studies.inputs import changes
from dilute.studies.outcomes import Figures, Finished, Solved
from dilute.studies.plan import Point
from dilute.tables.writing import write_atomically

FORMAT = 1
RESULTS = "results.csv"
PAGE = "index.html"
PLOTS = "frontier"
PRIVATE = (
    "Publish at most one release from this folder, with its manifest, and nothing else. "
    "Each release hides different values, so anyone who holds two can intersect them "
    "and learn what neither shows."
)

_HEADER = "study.json"
_LOCK = ".lock"
_POINTS = "points"
_RECORD = "point.json"


@contextmanager
def open_folder(path: Path, inputs: dict[str, str], *, force: bool) -> Iterator[Folder]:
    """Lock a folder that is new, empty or holds a study. If nothing is saved, nothing changes."""
    if path.is_dir() and not (path / _HEADER).exists() and _is_in_use(path):
        raise InputError(f"{path} holds other files; give --out a new or empty folder")
    with ExitStack() as stack, _refusing_bad_folder(path):
        stack.callback(_tidy, path, is_new=not path.exists())
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(FileLock(path / _LOCK, timeout=0, mode=0o600))
        differences = _differences(path, inputs)
        if differences and not force:
            raise InputError(
                f"{path} holds a study of other inputs (changed: {', '.join(differences)}); "
                "give another --out, or --force to replace it"
            )
        held = stack.pop_all()
    with held:
        yield Folder(path, inputs, stale=bool(differences))


class Folder:
    """A locked study folder. A `stale` study in it goes only when there is something to save."""

    def __init__(self, path: Path, inputs: dict[str, str], *, stale: bool) -> None:
        self.path, self._inputs, self._stale, self._claimed = path, inputs, stale, False

    def recall(self, point: Point, start: Finished | None) -> Finished | None:
        """The point, if an earlier run finished it from this start and its files are intact."""
        if self._stale:
            return None
        place = self._place(point, start)
        try:
            record = _read(place / _RECORD)
            if record["digest"] != _digest({n: (place / n).read_bytes() for n in record["files"]}):
                return None
            return Finished(point, Figures(**record["figures"]), place, record["digest"], True)
        except (OSError, KeyError, TypeError):
            return None

    def save(self, point: Point, start: Finished | None, solved: Solved) -> Finished:
        self._claim()
        place, digest = self._place(point, start), _digest(solved.files)
        record = {
            "settings": point.settings,
            "start": start and start.digest,
            "seed": solved.seed,
            "figures": asdict(solved.figures),
            "files": list(solved.files),
            "digest": digest,
        }
        with _refusing_bad_folder(self.path):
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, data in (solved.files | {_RECORD: _json(record)}).items():
            write_atomically(place / name, data, private=True)
        return Finished(point, solved.figures, place, digest)

    def write(self, name: str, data: bytes) -> None:
        self._claim()
        write_atomically(self.path / name, data, private=True)

    def clear_summary(self) -> None:
        """Remove the page and the plots, which a change to the results makes untrue."""
        plots = [p for kind in ("png", "svg") for p in self.path.glob(f"{PLOTS}*.{kind}")]
        for path in (self.path / PAGE, *plots):
            path.unlink(missing_ok=True)

    def _place(self, point: Point, start: Finished | None) -> Path:
        """The point's own folder. A release from another start may be in use, so it stays."""
        label = str(point).replace(", ", "_").replace(" ", "-")
        places = (self.path / _POINTS / (f"{label}_take-{n}" if n > 1 else label) for n in count(1))
        wanted = start and start.digest
        return next(p for p in places if _read(p / _RECORD).get("start", wanted) == wanted)

    def _claim(self) -> None:
        if self._claimed:
            return
        self._claimed = True
        with _refusing_bad_folder(self.path):
            self.path.chmod(0o700)
            self.clear_summary()
            if self._stale and (self.path / _POINTS).exists():
                shutil.rmtree(self.path / _POINTS)
        self._stale = False
        self.write(_HEADER, _json({"dilute_study": FORMAT, "inputs": self._inputs}))
        self.write("PRIVATE.txt", f"This folder is private. {PRIVATE}\n".encode())
        self.write(".gitignore", b"*\n")


def _differences(path: Path, inputs: dict[str, str]) -> list[str]:
    if not (path / _HEADER).exists():
        return []
    header = _read(path / _HEADER)
    if header.get("dilute_study") != FORMAT or not isinstance(header.get("inputs"), dict):
        raise InputError(f"{path} is not a study in format {FORMAT}; give --out a new folder")
    return changes(header["inputs"], inputs)


@contextmanager
def _refusing_bad_folder(path: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise InputError(f"a study is running in {path}; wait, or give another --out") from None
    except OSError as error:
        raise InputError(f"cannot use {path} as a folder: {error.strerror}; check --out") from None


def _is_in_use(path: Path) -> bool:
    """Hidden files do not count: a study killed before its first point leaves only those."""
    return any(path.glob("[!.]*")) or (path / ".gitignore").exists()


def _tidy(path: Path, *, is_new: bool) -> None:
    if is_new and path.is_dir() and not _is_in_use(path):
        shutil.rmtree(path)


def _read(path: Path) -> dict[str, Any]:
    """A JSON object, which is empty if the file is missing or damaged."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _json(document: dict[str, Any]) -> bytes:
    return json.dumps(document, indent=1).encode()


def _digest(files: dict[str, bytes]) -> str:
    return hashlib.sha256(b"".join(files.values())).hexdigest()
