"""Two files that belong together, on a system that can only rename one at a time.

A first release appears after its manifest. A later one cannot, as the earlier release would then
stand beside a manifest that is not its own. So the new manifest waits under a hidden name that
holds the new release's digest, and follows that release at once. If the process dies in between,
`read_manifest` finds it by the digest.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dilute.releases.manifest import Manifest, manifest_path
from dilute.tables.atomic import hidden_beside, remove_leftovers
from dilute.tables.files import read_bytes
from dilute.tables.writing import write_atomically

_WAITING = ".waiting"
_DIGEST_LENGTH = 16
_ANY_WAITING = "?" * _DIGEST_LENGTH + _WAITING


def put_in_place(staged_release: Path, out: Path, manifest: Manifest) -> None:
    """Make a staged release and its manifest appear. May raise OSError."""
    beside = manifest_path(out)
    if out.exists():
        waiting = _waiting_path(out, staged_release)
        write_atomically(waiting, manifest.to_bytes())
        with _removed_unless_moved(waiting, staged_release):
            staged_release.replace(out)
        waiting.replace(beside)
    else:
        with _removed_unless_moved(beside, staged_release):
            write_atomically(beside, manifest.to_bytes())
            staged_release.replace(out)
    remove_leftovers(beside, _ANY_WAITING)


def has_manifest(release: Path) -> bool:
    return _current_manifest(release).is_file()


def read_manifest(release: Path) -> Manifest:
    path = _current_manifest(release)
    return Manifest.from_bytes(read_bytes(path), str(path))


def _current_manifest(release: Path) -> Path:
    beside = manifest_path(release)
    if hidden_beside(beside, _ANY_WAITING) and release.is_file():
        waiting = _waiting_path(release, release)
        return waiting if waiting.exists() else beside
    return beside


def _waiting_path(release: Path, content: Path) -> Path:
    with content.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]
    return release.parent / f".{manifest_path(release).name}.{digest}{_WAITING}"


@contextmanager
def _removed_unless_moved(manifest: Path, staged_release: Path) -> Iterator[None]:
    try:
        yield
    finally:
        if staged_release.exists():
            manifest.unlink(missing_ok=True)
