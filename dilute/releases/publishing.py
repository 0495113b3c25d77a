"""Publishing: no release appears until its own bytes have been read back and checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dilute.errors import CheckError, InputError
from dilute.preparation.prepared import Prepared
from dilute.releases.manifest import Manifest, manifest_path
from dilute.releases.opening import Release
from dilute.releases.parsing import parse_release
from dilute.releases.rows import contained, row_bits, sorted_rows
from dilute.releases.storage import put_in_place
from dilute.releases.verdict import Verdict, compare_rules
from dilute.tables.atomic import staged
from dilute.tables.files import read_bytes
from dilute.tables.reading import Source
from dilute.tables.writing import cell_texts, check_csv_name, check_target, table_csv
from mining.compiled import Ints
from mining.table import Column, Table
from mining.thresholds import Thresholds


@dataclass(frozen=True, eq=False)
class Published:
    """A checked release. `order`, the original row of each released row, is private."""

    table: Table
    order: Ints
    manifest: Manifest
    verdict: Verdict
    path: Path | None


def check_release_target(out: Path, inputs: Sequence[Source], force: bool) -> None:
    """Refuse, before any search, a place where a release cannot or must not go."""
    for path in (out, manifest_path(out)):
        check_target(path, inputs=inputs, force=True)
    check_csv_name(out)
    if out.exists() and not force:
        raise InputError(
            f"{out} exists, and two different releases of one table can be intersected to reveal "
            "hidden values; replace it with --force only if nobody has seen it"
        )


def publish(
    prepared: Prepared,
    widened: Table,
    thresholds: Thresholds,
    budget: int,
    *,
    out: Path | None,
    keep_order: bool,
    force: bool,
    faults: Callable[[Table], Iterable[str]],
) -> Published:
    """Check a widening of the prepared table and, given `out`, write it with its manifest.

    `faults` sees the table that was read back, in the original's row order. Any fault stops it.
    """
    order = np.arange(len(widened)) if keep_order else sorted_rows(map(_ranks, widened.columns))
    manifest = Manifest.of(prepared, thresholds, budget)

    def inspect(data: bytes) -> Published:
        release = _read_back(data, manifest, len(order))
        aligned = release.table.take(np.argsort(order))
        if not contained(row_bits(prepared.table), row_bits(aligned)).all():
            raise _refusal("a released row does not contain its original")
        verdict, rules = compare_rules(prepared.mined, release.mined, release.manifest)
        if not verdict.valid:
            raise _refusal(
                f"{verdict.faults[0]}, such as {(verdict.lost or verdict.unexpected)[0]}"
            )
        for fault in faults(aligned):
            raise _refusal(fault)
        return Published(release.table, order, replace(manifest, rules=rules), verdict, out)

    if out is None:
        return inspect(table_csv(widened.take(order)))
    with staged(out, table_csv(widened.take(order))) as temporary:
        published = inspect(read_bytes(temporary))
        check_release_target(out, [], force)  # another run may have written there meanwhile
        put_in_place(temporary, out, published.manifest)
    return published


def _ranks(column: Column) -> Ints:
    """Each row's place by the text of its cell, which owes nothing to the original."""
    texts = cell_texts(column)
    rank = {text: place for place, text in enumerate(sorted(set(texts)))}
    return np.array([rank[text] for text in texts], np.int64)[column.codes]


def _read_back(data: bytes, manifest: Manifest, rows: int) -> Release:
    """The release as a reader will have it, from the bytes of both files."""
    try:
        manifest = Manifest.from_bytes(manifest.to_bytes(), "its manifest")
        table = parse_release(data, "its text", manifest.domains)
    except InputError as error:
        raise _refusal(str(error).partition(";")[0]) from None
    if len(table) != rows:
        raise _refusal(f"{len(table):,} of its {rows:,} rows were read back")
    return Release(table, manifest)


def _refusal(fault: str) -> CheckError:
    return CheckError(f"the release failed its check, so nothing was written: {fault}")
