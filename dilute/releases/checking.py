"""From a widened table to a release whose own bytes have been read back and checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from dilute.errors import CheckError, InputError
from dilute.preparation.prepared import Prepared
from dilute.releases.manifest import Manifest
from dilute.releases.parsing import parse_release
from dilute.releases.readme import render_readme
from dilute.releases.release import Release
from dilute.releases.rows import contained, row_bits, sorted_rows
from dilute.releases.verdict import Verdict, compare_rules
from dilute.tables.sidecars import manifest_path, readme_path
from dilute.tables.writing import cell_texts, table_csv
from dilute.witnesses import make_counts
from mining.apriori import minimal_rules
from mining.blocks import Blocks
from mining.compiled import Ints
from mining.table import Column, Table


@dataclass(frozen=True, eq=False, repr=False)
class CheckedRelease(Release):
    """`data` is the CSV that was checked. `order`, each released row's original row, is private."""

    data: bytes = field(repr=False)
    order: Ints = field(repr=False)
    verdict: Verdict = field(repr=False)
    keeps_order: bool

    def public_files(self, name: str) -> dict[str, bytes]:
        """The release under the given file name, and then the files that go beside it."""
        return {
            name: self.data,
            manifest_path(name).name: self.manifest.to_bytes(),
            readme_path(name).name: render_readme(self, name),
        }


def check_release(
    prepared: Prepared,
    widened: Table,
    manifest: Manifest,
    *,
    keep_order: bool = False,
    publish_counts: bool = False,
    faults: Callable[[Table], Iterable[str]] = lambda table: (),
) -> CheckedRelease:
    """Write a widening of the prepared table in memory, read it back, and check what was read.

    `faults` sees the table that was read back, in the original's row order. Any fault stops it.
    """
    order = np.arange(len(widened)) if keep_order else sorted_rows(map(_ranks, widened.columns))
    data = table_csv(widened.take(order))
    release = _read_back(data, manifest, len(order))
    aligned = release.table.take(np.argsort(order))
    if not contained(row_bits(prepared.table), row_bits(aligned)).all():
        raise _refusal("a released row does not contain its original")
    verdict, rules = compare_rules(prepared.mined, release.mined, release.manifest)
    if not verdict.valid:
        raise _refusal(f"{verdict.faults[0]}, such as {(verdict.lost or verdict.unexpected)[0]}")
    for fault in faults(aligned):
        raise _refusal(fault)
    manifest = replace(manifest, rules=rules)
    if publish_counts:
        original = Blocks.of(prepared.mined, manifest.decision)
        implications = minimal_rules(release.blocks, manifest.thresholds)
        manifest = replace(manifest, counts=make_counts(original, implications))
    return CheckedRelease(release.table, manifest, data, order, verdict, keep_order)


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
