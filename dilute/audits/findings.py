"""The whole audit of a release whose rows are paired with the original's."""

from collections.abc import Iterator

import numpy as np

from dilute.audits.crowds import Crowds, measure_crowds
from dilute.audits.guessing import Guesses, guess
from dilute.audits.hiding import Hiding
from dilute.audits.links import find_links
from dilute.audits.near import closest_to_passing
from dilute.audits.ranges import RuleRanges
from dilute.audits.results import Audit, Protection
from dilute.engine.deniability import deniable_decoys
from dilute.preparation.prepared import Prepared
from dilute.releases.manifest import Manifest
from dilute.releases.verdict import compare_rules
from mining.blocks import Blocks, unpack
from mining.rules import describe
from mining.table import Table
from mining.thresholds import Thresholds

_SECONDS = 12.0
_MOST_COLUMNS = 100  # for the readers and the links, whose work grows as the square
_NEAR_RULES = 10


def examine(
    prepared: Prepared,
    widened: Table,
    thresholds: Thresholds,
    budget: int,
    *,
    pairing_known: bool,
    rng: np.random.Generator,
    seconds: float | None = None,
) -> Audit:
    """Audit `widened`, whose rows are in the order of `prepared.table`.

    The readers, which take most of the time, use samples that need about `seconds` on one core.
    """
    hiding = Hiding.of(prepared.mined, widened)
    manifest = Manifest.of(prepared, thresholds, budget)
    verdict, _ = compare_rules(hiding.original, hiding.widened, manifest)
    before, after = verdict.rules.blocks, Blocks.of(hiding.widened, prepared.decision)
    near_rules = describe(before, closest_to_passing(before, thresholds, _NEAR_RULES), thresholds)
    studied = hiding.narrowed(_MOST_COLUMNS, prepared.decision, rng)
    guesses, by_column = guess(studied, rng, _SECONDS if seconds is None else seconds)
    columns = _protections(hiding, before, after, thresholds, by_column)
    crowds = measure_crowds(before, after, rng)
    return Audit(
        cells=sum(int(column.known.sum()) for column in prepared.table.columns),
        hidden_cells=sum(column.hidden_cells for column in columns.values()),
        bits=sum(column.bits for column in columns.values()),
        undeniable_cells=sum(column.undeniable_cells for column in columns.values()),
        guesses=guesses,
        decision=prepared.decision,
        verdict=verdict,
        pairing_known=pairing_known,
        columns=columns,
        bare_columns=hiding.bare_columns(),
        rows_with_nothing_hidden=hiding.rows_with_nothing_hidden(),
        crowds=crowds,
        links=find_links(studied, rng),
        rules=RuleRanges.of(verdict.rules, after),
        near_rules=tuple(near_rules),
        steps=prepared.steps,
        notes=tuple(_notes(hiding, pairing_known, guesses, crowds)),
        hiding=hiding,
    )


def _protections(
    hiding: Hiding,
    before: Blocks,
    after: Blocks,
    thresholds: Thresholds,
    guesses: dict[str, Guesses],
) -> dict[str, Protection]:
    used = deniable_decoys(before, thresholds) & after.sup
    deniable = {
        column.name: unpack(np.bitwise_or.reduce(used[before.span(index)]), before.rows)
        for index, column in enumerate(before.columns)
    }
    return {
        name: Protection(
            cells=hiding.known_cells(index),
            hidden_cells=hiding.hidden_cells(index),
            bits=hiding.bits(index),
            undeniable_cells=int(np.count_nonzero(hiding.hidden[index] & ~deniable[name])),
            guesses=guesses.get(name),
        )
        for index, name in enumerate(hiding.original.names)
    }


def _notes(
    hiding: Hiding, pairing_known: bool, guesses: Guesses | None, crowds: Crowds
) -> Iterator[str]:
    if not pairing_known:
        yield (
            "A release does not say which row is whose, so this audit drew one valid pairing. "
            "The report of optimize uses the true one, and its guess rates can differ."
        )
    hidden, rows = int(np.count_nonzero(hiding.hidden)), len(hiding.original)
    if guesses and guesses.cells_asked < hidden:
        yield (
            f"Guess rates come from a sample of {guesses.cells_asked:,} of the {hidden:,} hidden "
            "cells. A reader who learns from more may do a little better."
        )
    if len(hiding.hidden) > _MOST_COLUMNS:
        yield f"Guess rates and links cover {_MOST_COLUMNS} of the {len(hiding.hidden):,} columns."
    if crowds.rows_tried < rows:
        yield f"Singling out was tried on {crowds.rows_tried:,} of the {rows:,} rows."
