"""`dilute.audit`."""

import os
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np

from dilute.audits.findings import examine
from dilute.audits.intersecting import hidden_in_all, intersect
from dilute.audits.results import Audit, Intersection
from dilute.errors import CheckError, InputError
from dilute.options.audit import AuditOptions
from dilute.options.keywords import AuditKeywords
from dilute.options.signatures import with_keywords
from dilute.preparation.prepared import Prepared
from dilute.releases.manifest import Manifest
from dilute.releases.opening import open_pair
from dilute.releases.pairing import pair_rows
from dilute.reports.page import render_report
from dilute.tables.reading import Source
from dilute.tables.sidecars import manifest_path
from dilute.tables.writing import check_target, write_atomically
from mining.table import Table


class _Paired(NamedTuple):
    """A release with its rows in the order of the original."""

    name: str
    prepared: Prepared
    widened: Table
    manifest: Manifest


@with_keywords(AuditOptions)
def audit(
    original: Source, release: Source, *more: Source, **options: Unpack[AuditKeywords]
) -> Audit:
    """Measure what a reader of a release could still work out. With `report`, write the page too.

    With a manifest beside the release no options are needed. Without one, give `decision`, the
    thresholds and any options that prepared the table. Given more releases of the same original,
    the result also has their audits, as `others`, and what they reveal together.
    """
    table, chosen = AuditOptions.load(original, options)
    own = AuditOptions.parse(options)  # a model file's report is that of `optimize`
    releases = (release, *more)
    if own.report:
        manifests = [manifest_path(r) for r in releases if isinstance(r, str | os.PathLike)]
        check_target(own.report, inputs=[original, table, *releases, *manifests], force=own.force)
    paired = [_pair(table, source, number, chosen) for number, source in enumerate(releases, 1)]
    if len({len(one.widened) for one in paired}) > 1:
        raise InputError("these releases were made from different rows; audit them one at a time")
    found, *others = (_examine(one, chosen.seed) for one in paired)
    if others:
        together = _intersection(paired[0], found, others, chosen.seed)
        found = replace(found, others=tuple(others), intersection=together)
    if own.report:
        write_atomically(own.report, render_report(found).encode(), private=True)
    return found


def _pair(original: Source, source: Source, number: int, options: AuditOptions) -> _Paired:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"release {number}"
    prepared, release = open_pair(original, source, options)
    # Each starts from the same seed, so that two copies of one release are paired alike.
    partners = pair_rows(prepared.table, release.table, np.random.default_rng(options.seed))
    if partners is None:
        raise CheckError(
            f"the rows of {name} do not pair off with the original's, so it is no release of it; "
            "check that the original comes first, or run dilute verify to see what differs"
        )
    return _Paired(name, prepared, release.table.take(np.argsort(partners)), release.manifest)


def _examine(paired: _Paired, seed: int) -> Audit:
    name, prepared, widened, manifest = paired
    rng = np.random.default_rng(seed)
    found = examine(
        prepared, widened, manifest.thresholds, manifest.budget, pairing_known=False, rng=rng
    )
    return replace(found, name=name)


def _intersection(paired: _Paired, first: Audit, others: list[Audit], seed: int) -> Intersection:
    rest = [other.hiding for other in others]
    remainder = _examine(paired._replace(widened=intersect(first.hiding, rest)), seed)
    everywhere = hidden_in_all(first.hiding, rest)
    revealed = everywhere & ~remainder.hiding.hidden
    return Intersection(
        remainder,
        hidden_in_all=dict(zip(first.columns, everywhere.sum(axis=1).tolist(), strict=True)),
        revealed=dict(zip(first.columns, revealed.sum(axis=1).tolist(), strict=True)),
    )
