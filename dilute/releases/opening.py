"""Opening a release, alone or with its original."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from dilute.errors import InputError
from dilute.options.reading import ReadingOptions
from dilute.options.verify import VerifyOptions
from dilute.preparation.prepared import Prepared, load, rebuild
from dilute.releases.manifest import Manifest, manifest_path
from dilute.releases.parsing import ONE_HEADER_ROW, over_domains, read_release
from dilute.releases.storage import has_manifest, read_manifest
from dilute.tables.reading import Source, find_column, read_texts
from mining.table import Table


@dataclass(frozen=True, eq=False)
class Release:
    table: Table
    manifest: Manifest

    @cached_property
    def mined(self) -> Table:
        """The columns that take part in rules."""
        passed = self.manifest.recipe.passed_through
        return self.table.select(name for name in self.table.names if name not in passed)


def is_release(source: Source) -> bool:
    """Is this a file with a manifest beside it?"""
    return _release_path(source) is not None


def open_release(source: Source, options: ReadingOptions | None = None) -> Release:
    """A release and its manifest. Its format is fixed, so no option changes how it is read."""
    path = _release_path(source)
    if path is None:
        raise InputError("that table has no manifest; keep a release and its manifest together")
    manifest = read_manifest(path)
    return Release(read_release(path, manifest.domains), manifest)


def open_pair(
    original: Source, release: Source, options: VerifyOptions
) -> tuple[Prepared, Release]:
    """The prepared original and its release, with the same columns and domains."""
    prepared, manifest = open_original(original, release, options)
    return prepared, open_with(release, manifest)


def open_original(
    original: Source, release: Source, options: VerifyOptions
) -> tuple[Prepared, Manifest]:
    """The original as the release's manifest prepares it.

    Thresholds that were given overrule the manifest's. Where there is none, the options make one,
    which lists no rules.
    """
    path = _release_path(release)
    if path is None:
        return _without_manifest(original, release, options)
    manifest = read_manifest(path)
    wanted = options.decision or manifest.decision
    if find_column(manifest.domains, wanted, "--decision") != manifest.decision:
        raise InputError(f"{path} was made for {manifest.decision!r}; leave out --decision")
    prepared = rebuild(original, options, manifest.recipe, manifest.decision, manifest.domains)
    thresholds = options.overruling(manifest.thresholds).thresholds()
    return prepared, replace(
        manifest, thresholds=thresholds, budget=_budget(options, manifest.budget)
    )


def open_with(source: Source, manifest: Manifest) -> Release:
    """A release over the given manifest's domains. One with none of its own may be any table."""
    if path := _release_path(source):
        return Release(read_release(path, manifest.domains), manifest)
    texts = read_texts(source, ONE_HEADER_ROW)
    return Release(over_domains(texts, "the release", manifest.domains), manifest)


def _release_path(source: Source) -> Path | None:
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        return Path(source) if has_manifest(Path(source)) else None
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}; check the path") from None


def _without_manifest(
    original: Source, release: Source, options: VerifyOptions
) -> tuple[Prepared, Manifest]:
    if isinstance(release, str | os.PathLike) and options.decision is None:
        if not Path(release).exists():
            raise InputError(f"there is no file {release}; check the path")
        fix = "put the original first" if is_release(original) else "give --decision and thresholds"
        raise InputError(f"there is no {manifest_path(release)}; put it there, or {fix}")
    prepared = load(original, options)
    return prepared, Manifest.of(prepared, options.thresholds(), _budget(options, 0))


def _budget(options: VerifyOptions, default: int) -> int:
    return options.budget if isinstance(options.budget, int) else default
