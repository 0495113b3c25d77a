"""The files beside a release. Its manifest is what marks a table's file as one."""

import os
from pathlib import Path

from dilute.errors import InputError
from dilute.tables.atomic import current_companion
from dilute.tables.reading import Source


def manifest_path(release: str | os.PathLike[str]) -> Path:
    """`NAME.manifest.json` for `NAME.csv`. Other suffixes stay, so `NAME.xlsx` is no release."""
    return _beside(Path(release), "manifest.json")


def readme_path(release: str | os.PathLike[str]) -> Path:
    """The page for the release's recipient."""
    return _beside(Path(release), "readme.html")


def find_manifest(release: str | os.PathLike[str]) -> Path | None:
    try:
        path = current_companion(Path(release), manifest_path(release))
        return path if path.is_file() else None
    except OSError as error:
        raise InputError(f"cannot read {release}: {error.strerror}; check the path") from None


def has_manifest(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and find_manifest(source) is not None


def _beside(release: Path, ending: str) -> Path:
    name = release.stem if release.suffix.lower() == ".csv" else release.name
    return release.parent / f"{name}.{ending}"
