"""Opening a release, alone or with its original."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Protocol, runtime_checkable

import pandas as pd

from dilute.errors import InputError, named
from dilute.options.verify import VerifyOptions
from dilute.preparation.prepared import Prepared, load, rebuild
from dilute.releases.manifest import Manifest
from dilute.releases.parsing import ONE_HEADER_ROW, over_domains, parse_release
from dilute.releases.release import MANIFEST_ATTRIBUTE, Release
from dilute.tables.files import as_utf8, read_bytes
from dilute.tables.reading import Source, find_column, read_texts
from dilute.tables.sidecars import find_manifest, has_manifest, manifest_path


@runtime_checkable
class HoldsRelease(Protocol):
    """Such as the result of `optimize`."""

    @property
    def published(self) -> Release: ...


ReleaseSource = Source | Release | HoldsRelease


def is_release(source: ReleaseSource) -> bool:
    """Does it come with a manifest?"""
    held = _held(source)
    if isinstance(held, pd.DataFrame):
        return MANIFEST_ATTRIBUTE in held.attrs
    return isinstance(held, Release) or has_manifest(held)


def open_release(source: ReleaseSource, *, allow_part: bool = False) -> Release:
    """A release and its manifest. Its format is fixed, so no option changes how it is read.

    A filtered DataFrame keeps its manifest, whose rules and counts are about all the rows.
    """
    manifest = read_manifest(source)
    if manifest is None:
        raise _no_manifest(source, "keep a release and its manifest together")
    release = open_with(source, manifest)
    if manifest.rows in (None, len(release.table)):
        return release
    if allow_part:
        return Release(release.table, replace(manifest, counts=None))
    raise InputError(
        f"the release has {len(release.table):,} rows, but its rules and counts are those of "
        f"{manifest.rows:,}; use the whole of it, and choose rows from a sample"
    )


def open_pair(
    original: Source, release: ReleaseSource, options: VerifyOptions
) -> tuple[Prepared, Release]:
    """The prepared original and its release, with the same columns and domains."""
    prepared, manifest = open_original(original, release, options)
    return prepared, open_with(release, manifest)


def open_original(
    original: Source, release: ReleaseSource, options: VerifyOptions
) -> tuple[Prepared, Manifest]:
    """The original as the release's manifest prepares it.

    Thresholds that were given overrule the manifest's. Where there is none, the options make one,
    which lists no rules.
    """
    manifest = read_manifest(release)
    if manifest is None:
        return _without_manifest(original, release, options)
    wanted = options.decision or manifest.decision
    if find_column(manifest.domains, wanted, named("decision")) != manifest.decision:
        raise InputError(f"the release is for {manifest.decision!r}; leave out {named('decision')}")
    prepared = rebuild(original, options, manifest.recipe, manifest.decision, manifest.domains)
    thresholds = options.overruling(manifest.thresholds).thresholds()
    return prepared, replace(
        manifest, thresholds=thresholds, budget=_budget(options, manifest.budget)
    )


def open_with(source: ReleaseSource, manifest: Manifest) -> Release:
    """A release over the given manifest's domains. One with none of its own may be any table.

    A DataFrame's cells are read afresh, since it keeps its manifest however it has been edited.
    """
    held = _held(source)
    if isinstance(held, Release):
        return Release(held.table, manifest)
    if not isinstance(held, pd.DataFrame) and has_manifest(held):
        data = as_utf8(read_bytes(Path(held)), str(held), "utf-8")
        return Release(parse_release(data, str(held), manifest.domains), manifest)
    texts = read_texts(held, ONE_HEADER_ROW)
    return Release(over_domains(texts, "the release", manifest.domains), manifest)


def read_manifest(source: ReleaseSource) -> Manifest | None:
    held = _held(source)
    if isinstance(held, Release):
        return held.manifest
    if isinstance(held, pd.DataFrame) and is_release(held):
        return Manifest.from_bytes(str(held.attrs[MANIFEST_ATTRIBUTE]).encode(), "its manifest")
    if isinstance(held, str | os.PathLike) and (path := find_manifest(held)):
        return Manifest.from_bytes(read_bytes(path), str(path))
    return None


def _held(source: ReleaseSource) -> Source | Release:
    # A DataFrame has an attribute for each column, and one may be called `published`.
    if isinstance(source, pd.DataFrame) or not isinstance(source, HoldsRelease):
        return source
    return source.published


def _no_manifest(source: ReleaseSource, fix: str) -> InputError:
    if not isinstance(source, str | os.PathLike):
        return InputError(f"that DataFrame has no manifest in its attrs; {fix}")
    if not Path(source).exists():
        return InputError(f"there is no file {source}; check the path")
    return InputError(f"there is no {manifest_path(source)}; {fix}")


def _without_manifest(
    original: Source, release: ReleaseSource, options: VerifyOptions
) -> tuple[Prepared, Manifest]:
    if is_release(original) and options.decision is None:
        raise _no_manifest(release, "put the original first")
    if options.decision is None:
        raise _no_manifest(release, f"put it back, or give {named('decision')} and thresholds")
    prepared = load(original, options)
    return prepared, Manifest.of(prepared, options.thresholds(), _budget(options, 0))


def _budget(options: VerifyOptions, default: int) -> int:
    return options.budget if isinstance(options.budget, int) else default
