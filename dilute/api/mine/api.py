"""`dilute.mine`."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from dilute.api.mine.intervals import mine_intervals
from dilute.api.mine.scales import Amounts, Scale, find_scales
from dilute.api.mine.subject import Subject, open_held_out, open_subject
from dilute.options.keywords import MineKeywords
from dilute.options.mine import MineOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.limits import refusing_too_many
from dilute.tables.names import find_name
from dilute.tables.reading import Source
from dilute.tables.writing import check_csv_name, check_target, frame_csv, write_atomically
from mining.apriori import all_rules, minimal_rules
from mining.blocks import Blocks
from mining.digest import digest, most_valid
from mining.matching import hold_out
from mining.rules import Rules, describe
from mining.table import Table
from mining.thresholds import Thresholds


@with_keywords(MineOptions)
def mine(source: Source, **options: Unpack[MineKeywords]) -> Rules:
    """The rules of a table, a release or a model file, the most valid first.

    The options are those of `dilute mine`, such as `decision="class"` and `max_length=2`.
    """
    table, chosen = MineOptions.load(source, options)
    out = chosen.out if options.get("out") else None  # a model file's `out` names its release
    if out:
        check_csv_name(out)
        check_target(out, inputs=(source, table, chosen.test), force=bool(options.get("force")))
    with refusing_too_many():
        rules = _mine(open_subject(table, chosen), chosen)
    if out:
        _write(rules, out)
    return rules


def _mine(subject: Subject, options: MineOptions) -> Rules:
    thresholds, then = options.thresholds_over(subject.stated), options.then
    if then is not None:
        then = find_name(subject.table[subject.decision].domain, then, "--then", "decision value")
    scales = find_scales(subject, options) if options.intervals else {}
    amounts = [name for name, scale in scales.items() if isinstance(scale, Amounts)]
    held_out = None if options.test is None else open_held_out(subject, options, amounts)
    if options.intervals:
        rules = mine_intervals(subject, scales, thresholds, then, options)
    else:
        rules = _mine_values(subject, thresholds, then, options)
    if held_out is not None:
        rules = hold_out(rules, held_out, _positions(scales, subject.table, held_out))
    return replace(rules, lists_rows=options.rows, notes=subject.notes + rules.notes)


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
    write_atomically(path, frame_csv(frame))
