"""`dilute.sample`."""

import os
import warnings
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from dilute.errors import InputError, named
from dilute.options.keywords import SampleKeywords
from dilute.options.sample import SampleOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.limits import refusing_too_many
from dilute.releases.opening import ReleaseSource, is_release, open_release
from dilute.releases.release import Release
from dilute.tables import writing
from dilute.tables.reading import read_table
from dilute.tables.sidecars import manifest_path
from dilute.witnesses import draw_witness
from mining.apriori import minimal_rules
from mining.blocks import Blocks
from mining.counts import count
from mining.table import Column, Table
from mining.thresholds import judge

_WITHOUT_COUNTS = (
    "The release has no counts, so only the sample's rules can be trusted. Their support and "
    "accuracy, and any rate, cross-tab or model, can be far from the original's."
)
_WITHOUT_MANIFEST = (
    "The table has no manifest, so each cell is drawn evenly from its set. Neither the sample's "
    "rules nor its counts can be trusted."
)
_WITH_UNKNOWNS = (
    "Unknown cells stay `?`. A miner must let `?` stand for any value, as `dilute mine` does, "
    "to find the same rules."
)


class Sample(NamedTuple):
    """A drawn table, what holds for it, and what its user must beware of."""

    table: Table
    assurances: list[str]
    cautions: list[str]


@with_keywords(SampleOptions)
def sample(release: ReleaseSource, **options: Unpack[SampleKeywords]) -> pd.DataFrame:
    """Draw an ordinary table from a release, in which any miner finds the original's rules.

    `release` is a path, the result of `optimize` or its `release`. Only public files are used. If
    the release has counts, the sample agrees with them; if not, a warning says that only its
    rules can be trusted. Unknown cells stay `?`. With `out`, the table is written too.

    >>> import dilute, pandas as pd
    >>> table = pd.DataFrame({"job": list("aabbcc") * 5, "ill": list("yynnyn") * 5})
    >>> result = dilute.optimize(table, decision="ill", publish_counts=True, work_limit=0.1)
    >>> sorted(map(str, dilute.mine(dilute.sample(result), decision="ill")))
    ['job=a => y', 'job=b => n']
    """
    drawn = draw_sample(release, SampleOptions.parse(options))
    for caution in drawn.cautions:
        warnings.warn(caution, stacklevel=2)
    return writing.to_frame(drawn.table)


def draw_sample(release: ReleaseSource, options: SampleOptions) -> Sample:
    if options.out is not None:
        _check_target(options.out, release, options.force)
    rng = np.random.default_rng(options.seed)
    if isinstance(release, str | os.PathLike | pd.DataFrame) and not is_release(release):
        drawn = Sample(
            _draw_evenly(read_table(release, options).table, rng), [], [_WITHOUT_MANIFEST]
        )
    else:
        with refusing_too_many():
            drawn = _draw_from_release(open_release(release), rng)
    if options.out is not None:
        writing.write_atomically(options.out, writing.table_csv(drawn.table))
    return drawn


def _draw_from_release(release: Release, rng: np.random.Generator) -> Sample:
    manifest = release.manifest
    witness = draw_witness(release.blocks, manifest.promises(), rng, manifest.counts).table
    drawn = Sample(_draw_evenly(release.table.replacing(witness.columns), rng), [], [])
    _describe_rules(release, Blocks.of(witness, manifest.decision), drawn)
    if not all(column.known.all() for column in witness.columns):
        drawn.cautions.append(_WITH_UNKNOWNS)
    if manifest.counts is None:
        drawn.cautions.append(_WITHOUT_COUNTS)
    else:
        drawn.assurances.append("It agrees with the published counts, but for chance and noise.")
    return drawn


def _describe_rules(release: Release, witness: Blocks, drawn: Sample) -> None:
    """Count the release's rules in the sample afresh. No other can pass unless one fails."""
    manifest, thresholds = release.manifest, release.manifest.thresholds
    rules = minimal_rules(release.blocks, thresholds)
    kept = int(judge(thresholds.cutoffs(witness.rows), count(witness, rules), False).sum())
    passing = f"{kept:,} of the release's {len(rules):,} rules pass in the sample, at {thresholds}."
    if manifest.budget:
        drawn.cautions.append(
            f"{passing} The release has a budget: up to {manifest.budget:,} of its rules are not "
            "the original's, and the sample cannot tell which."
        )
    elif kept < len(rules):
        drawn.cautions.append(
            f"Only {passing} No table with them all was found; if the original held sets, there "
            "may be none. `dilute mine` lists the release's rules."
        )
    else:
        drawn.assurances.append(f"It has exactly the original's rules ({kept:,}), at {thresholds}.")


def _draw_evenly(table: Table, rng: np.random.Generator) -> Table:
    """One member of each set."""
    columns = []
    for column in table.columns:
        sizes, codes = column.sets.sum(axis=1), column.codes.copy()
        starts, members = np.cumsum(sizes) - sizes, np.nonzero(column.sets)[1]
        sets = codes[column.wide] - len(column.domain)
        codes[column.wide] = members[starts[sets] + rng.integers(sizes[sets])]
        columns.append(Column.plain(column.name, column.domain, codes))
    return Table(tuple(columns))


def _check_target(out: Path, release: ReleaseSource, force: bool) -> None:
    inputs = [release] if isinstance(release, str | os.PathLike) else []
    writing.check_target(out, inputs=inputs, force=force)
    writing.check_csv_name(out)
    if is_release(out):
        raise InputError(
            f"{manifest_path(out)} marks {out} as a release; choose another {named('out')}"
        )
