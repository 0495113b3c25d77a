"""`dilute.audit`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol, Unpack, runtime_checkable

import numpy as np

from dilute.audits.examining import examine
from dilute.audits.intersecting import hidden_in_all, intersect
from dilute.audits.results import Audit, Intersection
from dilute.errors import CheckError, InputError, named
from dilute.options.audit import AuditOptions
from dilute.options.keywords import AuditKeywords
from dilute.options.signatures import with_keywords
from dilute.options.verify import VerifyOptions
from dilute.preparation.people import number_people
from dilute.preparation.prepared import Prepared
from dilute.releases.checking import CheckedRelease
from dilute.releases.opening import ReleaseSource, is_release, open_pair, read_manifest
from dilute.releases.release import Release
from dilute.releases.verdict import Verdict
from dilute.releases.verifying import verify_release
from dilute.reports.page import Requirement, render_report
from dilute.tables.files import read_bytes
from dilute.tables.reading import Source, find_column
from dilute.tables.sidecars import manifest_path, readme_path
from dilute.tables.writing import check_target, table_csv, write_atomically
from mining.table import Table

_ROWS_IN_ORDER_BY_CHANCE = 20  # a sorted release of so few may pair off as it stands


@runtime_checkable
class Optimized(Protocol):
    """The result of `optimize`, which knows its original and which row is whose."""

    @property
    def prepared(self) -> Prepared: ...

    @property
    def published(self) -> CheckedRelease: ...

    @property
    def out(self) -> Path | None: ...

    @property
    def inputs(self) -> Sequence[Source]: ...

    @property
    def requirements(self) -> Sequence[Requirement]: ...


class _Paired(NamedTuple):
    """`widened` is the release with its rows in the order of the original."""

    name: str
    source: ReleaseSource
    prepared: Prepared
    release: Release
    widened: Table
    pairing_known: bool
    keeps_order: bool
    verdict: Verdict | None


@with_keywords(AuditOptions)
def audit(
    original: Source | Optimized,
    release: ReleaseSource | None = None,
    *more: ReleaseSource,
    **options: Unpack[AuditKeywords],
) -> Audit:
    """Measure what people risk in a release, and what analysts keep.

    Give the original and its release, or only a result of `optimize`. With a manifest no options
    are needed. Without one, give `decision`, the thresholds and any options that prepared the
    table. `quasi` measures a reader who knows those columns, on any release, and `report` writes
    the page to sign. Given more releases of the same original, the result also has their audits,
    as `others`, and what they reveal together.

    >>> result = dilute.optimize("models/paper.toml", work_limit=0.05, seed=0)
    >>> found = dilute.audit(result, quasi=["A", "B"])
    >>> found.valid, found.identification.before.highest_risk
    (True, 1.0)
    """
    own = AuditOptions.parse(options)  # a model file's report is that of `optimize`
    if isinstance(original, Optimized):
        if release is not None or own.given & VerifyOptions.definitions().keys():
            raise InputError("for more releases or other thresholds, give the original table first")
        chosen, inputs = own, list(original.inputs)
        _check_report(own, [*inputs, original])
        paired = [_pair_as_made(original)]
    elif release is None:
        raise InputError("give the original and then its release, or a result of optimize")
    else:
        table, chosen = AuditOptions.load(original, options)
        inputs = [original, table]
        _check_report(own, [*inputs, release, *more])
        paired = [_pair(table, one, n, chosen) for n, one in enumerate((release, *more), 1)]
    found = _examine_all(paired, chosen)
    if own.report:
        files = {name: data for one in paired for name, data in _public_files(one).items()}
        first = paired[0].source
        asked = first.requirements if isinstance(first, Optimized) else ()
        page = render_report(found, inputs=inputs, files=files, requirements=asked)
        write_atomically(own.report, page.encode(), private=True)
    return found


def _check_report(options: AuditOptions, sources: Sequence[object]) -> None:
    if options.report:
        inputs = [path for source in sources for path in _paths(source)]
        check_target(options.report, inputs=inputs, force=options.force)


def _paths(source: object) -> list[Path]:
    """The file of a table, if it has one, and those that go beside it if it is a release."""
    if isinstance(source, Optimized):
        source = source.out
    if not isinstance(source, str | os.PathLike):
        return []
    return [Path(source), manifest_path(source), readme_path(source)]


def _pair_as_made(result: Optimized) -> _Paired:
    checked = result.published
    widened = checked.table.take(np.argsort(checked.order))
    name = str(result.out or "release")
    return _Paired(
        name, result, result.prepared, checked, widened, True, checked.keeps_order, checked.verdict
    )


def _pair(original: Source, source: ReleaseSource, number: int, options: AuditOptions) -> _Paired:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"release {number}"
    prepared, release = open_pair(original, source, options)
    if options.person:
        people = prepared.raw[find_column(prepared.raw.names, options.person, named("person"))]
        prepared = replace(prepared, people=number_people(people))
    if isinstance(source, Optimized):  # rows that pair off as they stand are left so
        rows = np.argsort(source.published.order)
        shown = Release(release.table.take(rows), release.manifest)
    else:
        shown = release
    # Each starts from the same seed, so that two copies of one release are paired alike.
    rng = np.random.default_rng(options.seed)
    verdict, partners = verify_release(prepared, shown, read_manifest(source), rng)
    if partners is None:
        raise CheckError(
            f"the rows of {name} do not pair off with the original's, so it is no release of it; "
            "check that the original comes first, or run dilute verify to see what differs"
        )
    as_they_stand = bool((partners == np.arange(len(partners))).all())
    if isinstance(source, Optimized):
        is_true, keeps_order = as_they_stand, source.published.keeps_order
    else:
        is_true, keeps_order = False, as_they_stand and len(partners) > _ROWS_IN_ORDER_BY_CHANCE
    widened = shown.table.take(np.argsort(partners))
    return _Paired(name, source, prepared, release, widened, is_true, keeps_order, verdict)


def _examine_all(paired: Sequence[_Paired], options: AuditOptions) -> Audit:
    if len({len(one.widened) for one in paired}) > 1:
        raise InputError("these releases were made from different rows; audit them one at a time")
    first, *others = (_examine(one, options) for one in paired)
    if not others:
        return first
    rest = [other.hiding for other in others]
    left = paired[0].widened.replacing(intersect(first.hiding, rest).columns)
    remainder = _examine(paired[0]._replace(widened=left, verdict=None), options)
    everywhere = hidden_in_all(first.hiding, rest)
    revealed = everywhere & ~remainder.hiding.hidden
    together = Intersection(
        remainder,
        hidden_in_all=dict(zip(first.columns, everywhere.sum(axis=1).tolist(), strict=True)),
        revealed=dict(zip(first.columns, revealed.sum(axis=1).tolist(), strict=True)),
    )
    return replace(first, others=tuple(others), intersection=together)


def _examine(paired: _Paired, options: AuditOptions) -> Audit:
    def columns(option: str) -> list[str]:
        names, asked = paired.prepared.table.names, getattr(options, option)
        return list(dict.fromkeys(find_column(names, name, named(option)) for name in asked))

    found = examine(
        paired.prepared,
        paired.widened,
        paired.release.manifest,
        pairing_known=paired.pairing_known,
        rng=np.random.default_rng(options.seed),
        keeps_order=paired.keeps_order,
        verdict=paired.verdict,
        quasi=columns("quasi"),
        sensitive=columns("sensitive"),
    )
    return replace(found, name=paired.name)


def _public_files(paired: _Paired) -> dict[str, bytes]:
    """The files as they are on disk, or as dilute would write a release that is not."""
    if isinstance(paired.source, str | os.PathLike):
        return {str(path): read_bytes(path) for path in _paths(paired.source) if path.is_file()}
    if isinstance(paired.source, Optimized) and paired.source.out:
        return paired.source.published.public_files(paired.source.out.name)
    files = {f"{paired.name}, as CSV": table_csv(paired.release.table)}
    if is_release(paired.source):
        files[f"the manifest of {paired.name}"] = paired.release.manifest.to_bytes()
    return files
