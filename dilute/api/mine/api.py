"""`dilute.mine`."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from dilute.api.mine import guarantee
from dilute.api.mine.intervals import mine_intervals
from dilute.api.mine.scales import NumberScale, Scale, find_scales
from dilute.api.mine.subject import Subject, open_held_out, open_subject
from dilute.errors import named
from dilute.options.keywords import MineKeywords
from dilute.options.mine import MineOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.limits import refusing_too_many
from dilute.releases.opening import ReleaseSource
from dilute.tables.names import find_name
from dilute.tables.writing import check_csv_name, check_target, frame_csv, write_atomically
from mining.apriori import all_rules, minimal_rules
from mining.blocks import Blocks
from mining.digest import digest, most_valid
from mining.matching import hold_out
from mining.rules import Rules, describe
from mining.table import Table
from mining.thresholds import Thresholds


@with_keywords(MineOptions)
def mine(source: ReleaseSource, **options: Unpack[MineKeywords]) -> Rules:
    """The rules of a table, a release or a model file, the most valid first.

    A release (a path, a result of `optimize` or its `release`) brings its decision and thresholds.
    If you ask it for rules that it does not guarantee, a warning says so.

    >>> rules = dilute.mine("models/paper.toml")
    >>> len(rules), str(rules[0]), rules[0].hits
    (7, 'A=3 => 1', (3, 3))
    """
    rules, caution = mine_with_caution(source, options)
    if caution:
        warnings.warn(caution, stacklevel=2)
    return rules


def mine_with_caution(source: ReleaseSource, given: Mapping[str, Any]) -> tuple[Rules, str | None]:
    """The rules, and any caution about them, which is also the last of their notes."""
    table, options = MineOptions.load(source, given)
    out = options.out if given.get("out") else None  # a model file's `out` names its release
    if out:
        check_csv_name(out)
        inputs = [
            path for path in (source, table, options.test) if isinstance(path, str | PathLike)
        ]
        check_target(out, inputs=inputs, force=bool(given.get("force")))
    subject = open_subject(table, options)
    with refusing_too_many():
        rules = _mine(subject, options)
    caution = None
    if manifest := subject.manifest:
        caution = guarantee.caution(rules, subject, manifest, options)
        if manifest.counts and subject.decision == manifest.decision:
            rules = guarantee.with_estimates(rules, manifest, manifest.counts)
    if rules.estimates is not None and not options.by_validity:
        rules = rules.take(np.argsort(-rules.estimates[:, -1], kind="stable"))
    if out:
        _write(rules, out)
    return replace(rules, notes=(*rules.notes, *filter(None, [caution]))), caution


def _mine(subject: Subject, options: MineOptions) -> Rules:
    stated, then = subject.manifest.thresholds if subject.manifest else None, options.then
    thresholds = options.thresholds_over(stated, certain=options.certain)
    if then is not None:
        domain = subject.table[subject.decision].domain
        then = find_name(domain, then, named("then"), "decision value")
    scales = find_scales(subject, options) if options.intervals else {}
    amounts = [name for name, scale in scales.items() if isinstance(scale, NumberScale)]
    held_out = None if options.test is None else open_held_out(subject, options, amounts)
    if options.intervals:
        rules = mine_intervals(subject, scales, thresholds, then, options)
    else:
        rules = _mine_values(subject, thresholds, then, options)
    if held_out is not None:
        rules = hold_out(rules, held_out, _positions(scales, subject.table, held_out))
    notes = subject.notes + rules.notes
    if subject.manifest and options.by_validity and (rules.figures.z[:, 0] <= 0).any():
        rules = rules.take(np.flatnonzero(rules.figures.z[:, 0] > 0))
        notes += ("Rules whose z may be 0 or less are left out: the sets do not let them rank.",)
    if thresholds != (for_certainty := options.thresholds_over(stated, certain=True)):
        rules = _certain_at(rules, for_certainty)
        notes += (f"Certain means at {for_certainty}.",) * (not rules.blocks.is_ordinary())
    return replace(rules, lists_rows=options.rows, notes=notes)


def _certain_at(rules: Rules, thresholds: Thresholds) -> Rules:
    figures = replace(rules.figures, cutoffs=thresholds.cutoffs(rules.blocks.rows))
    held_out = None if rules.held_out is None else _certain_at(rules.held_out, thresholds)
    return replace(rules, figures=figures, held_out=held_out)


def _mine_values(
    subject: Subject, thresholds: Thresholds, then: str | None, options: MineOptions
) -> Rules:
    blocks, certain = Blocks.of(subject.table, subject.decision), options.certain
    if options.all and options.top:
        found = most_valid(blocks, thresholds, options.top, certain=certain, then=then)
    elif options.by_validity:
        found = digest(blocks, thresholds, options.top, certain=certain, then=then)
    elif options.all:
        found = all_rules(blocks, thresholds, certain=certain, then=then)
    else:
        found = minimal_rules(blocks, thresholds, certain=certain, then=then)
    return describe(blocks, found, thresholds).ranked()


def _positions(scales: dict[str, Scale], *tables: Table) -> dict[str, dict[str, float]]:
    """Where the values of these tables lie on each scale."""
    positions = {}
    for name, scale in scales.items():
        values = [value for table in tables for value in table[name].domain]
        positions[name] = dict(zip(values, scale.locate(values).tolist(), strict=True))
    return positions


def _write(rules: Rules, path: Path) -> None:
    frame = rules.to_frame()
    for name in frame.columns.intersection(["rows", "sure_rows"]):
        frame[name] = [" ".join(map(str, rows)) for rows in frame[name]]
    write_atomically(path, frame_csv(frame), private=rules.lists_rows)
