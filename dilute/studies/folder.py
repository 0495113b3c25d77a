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

from dilute.errors import InputError, named
from dilute.studies.inputs import Inputs
from dilute.studies.plan import Point
from dilute.studies.points import RELEASE, Finished, Measurements, Solved
from dilute.studies.solving import versions
from dilute.tables.atomic import sync_folder
from dilute.tables.sidecars import manifest_path
from dilute.tables.writing import write_atomically

FORMAT = 2
RESULTS = "results.csv"
PAGE = "index.html"
PLOT = "frontier"
PRIVATE = (
    "Publish at most one release from this folder, with its manifest and readme, "
    "and nothing else. "
    "Each release hides different values, so anyone who holds two can intersect them "
    "and learn what neither shows."
)

_HEADER = "study.json"
_LOCK = ".lock"
_POINTS = "points"
_RECORD = "point.json"
_FORMAT_1_VERSIONS = {"dilute": "0.1.0"}


@contextmanager
def open_folder(path: Path, inputs: Inputs, *, force: bool) -> Iterator[Folder]:
    """Lock a folder that is new, empty or holds a study. If nothing is saved, nothing changes."""
    if path.is_dir() and not (path / _HEADER).exists() and _is_in_use(path):
        raise InputError(f"{path} holds other files; give {named('out')} a new or empty folder")
    with ExitStack() as stack, _refusing_bad_folder(path):
        stack.callback(_tidy, path, is_new=not path.exists())
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(FileLock(path / _LOCK, timeout=0, mode=0o600))
        differences = _differences(path, inputs)
        if differences and not force:
            raise InputError(
                f"{path} holds a study of other inputs (changed: {', '.join(differences)}); "
                f"give another {named('out')}, or {named('force', True)} to replace it"
            )
        held = stack.pop_all()
    with held:
        yield Folder(path, inputs, stale=bool(differences))


class Folder:
    """A locked study folder. A `stale` study in it goes only when there is something to save."""

    def __init__(self, path: Path, inputs: Inputs, *, stale: bool) -> None:
        self.path, self._inputs, self._stale, self._claimed = path, inputs, stale, False

    def recall(self, point: Point, start: Finished | None) -> Finished | None:
        """The point, if an earlier run finished it from this start and its files are intact."""
        if self._stale:
            return None
        found = (_recall(point, start, place) for place in self._places(point))
        return next(filter(None, found), None)

    def save(self, point: Point, start: Finished | None, solved: Solved) -> Finished:
        self._claim()
        place, digest = self._new_place(point), _digest(solved.files)
        record = {
            "settings": point.settings,
            "start": start and start.digest,
            "seed": solved.seed,
            "versions": solved.versions,
            "figures": asdict(solved.figures),
            "files": list(solved.files),
            "digest": digest,
        }
        with _refusing_bad_folder(self.path):
            for folder in (place.parent, place):
                folder.mkdir(mode=0o700, exist_ok=True)
                sync_folder(folder.parent)
        for name, data in (solved.files | {_RECORD: _json(record)}).items():
            write_atomically(place / name, data, private=True)
        return Finished(point, solved.figures, place, digest, solved.versions)

    def write(self, name: str, data: bytes) -> None:
        self._claim()
        write_atomically(self.path / name, data, private=True)

    def clear_summary(self) -> None:
        """Remove the page and the plots, which a change to the results makes untrue."""
        plots = [p for kind in ("png", "svg") for p in self.path.glob(f"{PLOT}*.{kind}")]
        for path in (self.path / PAGE, *plots):
            path.unlink(missing_ok=True)

    def _places(self, point: Point) -> list[Path]:
        """The folders in which the point has been made."""
        first = self.path / _POINTS / _label(point)
        return [first, *sorted(first.parent.glob(f"{first.name}_take-*"))]

    def _new_place(self, point: Point) -> Path:
        """A folder with no release. One may be in use, whatever state its record is in."""
        names = (f"{_label(point)}_take-{n}" if n > 1 else _label(point) for n in count(1))
        places = (self.path / _POINTS / name for name in names)
        return next(place for place in places if not (place / RELEASE).exists())

    def _claim(self) -> None:
        if self._claimed:
            return
        self._claimed = True
        with _refusing_bad_folder(self.path):
            self.path.chmod(0o700)
            sync_folder(self.path.resolve().parent)
            self.clear_summary()
            if self._stale and (self.path / _POINTS).exists():
                shutil.rmtree(self.path / _POINTS)
        self._stale = False
        inputs = self._inputs.fingerprint()
        self.write(
            _HEADER, _json({"dilute_study": FORMAT, "versions": versions(), "inputs": inputs})
        )
        self.write("PRIVATE.txt", f"This folder is private. {PRIVATE}\n".encode())
        self.write(".gitignore", b"*\n")


def _label(point: Point) -> str:
    return str(point).replace(", ", "_").replace(" ", "-")


def _recall(point: Point, start: Finished | None, place: Path) -> Finished | None:
    try:
        record = _read(place / _RECORD)
        digest = _digest({name: (place / name).read_bytes() for name in record["files"]})
        figures = Measurements(**record["figures"])
        made_by = _FORMAT_1_VERSIONS | record.get("versions", {})
        is_intact = digest == record["digest"] and all(
            isinstance(value, str if name == "status" else int | float | None)
            for name, value in record["figures"].items()
        )
        if is_intact and record["start"] == (start and start.digest):
            return Finished(point, figures, place, digest, made_by, resumed=True)
    except (OSError, KeyError, TypeError, ValueError):
        pass
    return None


def _differences(path: Path, inputs: Inputs) -> list[str]:
    if not (path / _HEADER).exists():
        return []
    header = _read(path / _HEADER)
    if header.get("dilute_study") not in (1, FORMAT) or not isinstance(header.get("inputs"), dict):
        raise InputError(
            f"{path / _HEADER} is damaged, or from a later dilute; give {named('out')} a new folder"
        )
    if header["dilute_study"] == FORMAT:
        return inputs.changes(header["inputs"])
    manifests = map(_read, path.glob(f"{_POINTS}/*/{manifest_path(RELEASE)}"))
    return inputs.changes(header["inputs"], next(filter(None, manifests), {}).get("preparation"))


@contextmanager
def _refusing_bad_folder(path: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise InputError(
            f"a study is running in {path}; wait, or give another {named('out')}"
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot use {path} as a folder: {error.strerror}; check {named('out')}"
        ) from None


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
    except (OSError, RecursionError, TypeError, ValueError):
        return {}


def _json(document: dict[str, Any]) -> bytes:
    return json.dumps(document, indent=1).encode()


def _digest(files: dict[str, bytes]) -> str:
    return hashlib.sha256(b"".join(files.values())).hexdigest()
