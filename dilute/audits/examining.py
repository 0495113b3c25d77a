"""The whole audit of a release whose rows are paired with the original's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dilute.audits.crowds import (
    Crowds,
    GroupFigures,
    Identification,
    measure_crowds,
    measure_identification,
)
from dilute.audits.guessing import Disclosure, Guesses, score_columns, summarise
from dilute.audits.hiding import Hiding, mean_by_value
from dilute.audits.links import find_links
from dilute.audits.public import PublicReaders, find_range_ends
from dilute.audits.rates import Credits
from dilute.audits.results import Audit, DecisionFigures, Protection
from dilute.audits.rules import RuleRanges
from dilute.audits.timing import Allowance
from dilute.audits.utility import measure_utility
from dilute.preparation.prepared import Prepared
from dilute.releases.manifest import Manifest, StatedGroups
from dilute.releases.verdict import Verdict, compare_rules
from dilute.witnesses import deduce
from mining.blocks import Blocks
from mining.table import Table

_SECONDS, _SECONDS_PER_CELL = 2.5, 1.5e-6  # by default; twice that with counts to calibrate to
_MOST_COLUMNS = 100  # for the readers and the links, whose work grows as the square

_ScoresByColumn = dict[str, dict[str, Credits]]


def examine(
    prepared: Prepared,
    widened: Table,
    manifest: Manifest,
    *,
    pairing_known: bool,
    rng: np.random.Generator,
    keeps_order: bool = False,
    verdict: Verdict | None = None,
    quasi: Sequence[str] = (),
    sensitive: Sequence[str] = (),
    seconds: float | None = None,
    clock: Callable[[], float] | None = None,
) -> Audit:
    """Audit `widened`, whose rows are in the order of `prepared.table`.

    `keeps_order` says that the release's file has that order too.
    Give the `verdict` of the release's check, if it had one; without, only its rules are judged.
    `quasi` and `sensitive` replace the manifest's. Samples are sized to need about `seconds` on
    one core or, given a `clock`, to be done when it has run for so long.
    """
    table, decision, groups = prepared.table, prepared.decision, manifest.groups
    if seconds is None:
        seconds = _SECONDS + _SECONDS_PER_CELL * len(table) * len(table.columns)
        seconds *= 2 if manifest.counts else 1
    time = Allowance(seconds, clock)
    quasi = quasi or (groups.quasi if groups else ())
    targets = tuple(dict.fromkeys([decision, *(sensitive or (groups.sensitive if groups else ()))]))
    hiding = Hiding.of(prepared.mined, widened)
    after = Blocks.of(hiding.widened, decision)
    is_checked = verdict is not None and verdict.valid and manifest.no_deducible_cells
    if verdict is None:
        verdict, _ = compare_rules(hiding.original, hiding.widened, manifest)
    # A release that breaks its budget has no witness. Its reader is taken to know by how much.
    known = replace(manifest, budget=max(manifest.budget, len(verdict.unexpected)))
    deducible = {} if is_checked else _count_deducible(hiding, after, known)
    crowds, identification = _measure_people(prepared, widened, quasi, targets, rng, time)

    guessed = [name for name in targets if name in hiding.original.names]
    studied = hiding.narrowed(_MOST_COLUMNS, guessed, rng)
    links = find_links(studied, rng, time)
    public = PublicReaders.of(after, known, rng, time)
    utility = measure_utility(hiding.original, public.sample, decision, verdict, rng)
    names = studied.original.names
    by_index = score_columns(studied, guessed, public, rng, time)
    scores = {names[index]: readers for index, readers in by_index.items() if "best" in readers}
    columns = _protections(hiding, scores, deducible)
    guesses = _overall(scores, columns)
    return Audit(
        cells=sum(int(column.known.sum()) for column in table.columns),
        hidden_cells=sum(column.hidden_cells for column in columns.values()),
        bits=sum(column.bits for column in columns.values()),
        undeniable_cells=sum(column.undeniable_cells for column in columns.values()),
        deducible_cells=sum(column.deducible_cells for column in columns.values()),
        guesses=guesses,
        decision=decision,
        manifest=manifest,
        verdict=verdict,
        pairing_known=pairing_known,
        keeps_order=keeps_order,
        columns=columns,
        bare_columns=hiding.bare_columns(),
        rows_with_nothing_hidden=hiding.rows_with_nothing_hidden(),
        crowds=crowds,
        identification=identification,
        stated_groups=_measure_groups(prepared, widened, groups) if groups else None,
        disclosure={
            names[index]: Disclosure.of(studied, index, by_index[index])
            for index in studied.columns_with_values(guessed)
        },
        by_decision=_by_decision(hiding, decision, scores, crowds, identification),
        utility=utility,
        range_ends=tuple(find_range_ends(hiding, manifest.recipe.ranked)),
        links=links,
        rules=RuleRanges.of(verdict.rules, after),
        steps=prepared.steps,
        notes=(
            *_notes_on_readers(hiding, pairing_known, guesses, len(scores), public),
            *_notes_on_people(len(table), crowds, identification),
        ),
        hiding=hiding,
    )


def _count_deducible(
    hiding: Hiding, release: Blocks, manifest: Manifest
) -> dict[str, tuple[int, int]]:
    """By column, the hidden cells that are undeniable, and those that are proved deducible."""
    found = deduce(release, manifest.promises())
    hidden = dict(zip(hiding.original.names, hiding.hidden, strict=True))
    return {
        column.name: (
            int(undenied[hidden[column.name]].sum()),
            int(proved[hidden[column.name]].sum()),
        )
        for column, undenied, proved in zip(
            release.columns, found.undenied.T, found.proved.T, strict=True
        )
    }


def _measure_people(
    prepared: Prepared,
    widened: Table,
    quasi: Sequence[str],
    targets: Sequence[str],
    rng: np.random.Generator,
    time: Allowance,
) -> tuple[Crowds, Identification | None]:
    """On all columns: one that takes no part in rules can still pick people out by its `?`."""
    tables = prepared.table, widened.select(prepared.table.names)
    before, after = (Blocks.of(table, prepared.decision) for table in tables)
    people = np.arange(before.rows) if prepared.people is None else prepared.people
    crowds = measure_crowds(before, after, people, rng, time)
    if not quasi:
        return crowds, None
    return crowds, measure_identification(before, after, people, quasi, targets, rng, time)


def _measure_groups(prepared: Prepared, widened: Table, stated: StatedGroups) -> GroupFigures:
    people = prepared.people if stated.counts_people else None
    return GroupFigures.of(
        widened.select(stated.quasi),
        prepared.table.select(stated.sensitive),
        np.arange(len(widened)) if people is None else people,
    )


def _protections(
    hiding: Hiding, scores: _ScoresByColumn, deducible: dict[str, tuple[int, int]]
) -> dict[str, Protection]:
    columns = {}
    for index, name in enumerate(hiding.original.names):
        hidden, (undeniable, proved) = hiding.hidden_cells(index), deducible.get(name, (0, 0))
        columns[name] = Protection(
            cells=hiding.known_cells(index),
            hidden_cells=hidden,
            bits=hiding.bits(index),
            undeniable_cells=undeniable,
            deducible_cells=proved,
            guesses=summarise([scores[name]], [hidden]) if name in scores else None,
        )
    return columns


def _overall(scores: _ScoresByColumn, columns: dict[str, Protection]) -> Guesses | None:
    cells = [columns[name].hidden_cells for name in scores]
    return summarise(list(scores.values()), cells) if scores else None


def _by_decision(
    hiding: Hiding,
    decision: str,
    scores: _ScoresByColumn,
    crowds: Crowds,
    identification: Identification | None,
) -> dict[str, DecisionFigures]:
    column, rows = hiding.original[decision], np.arange(len(hiding.original))
    known = np.sum([each.known for each in hiding.original.columns], axis=0)
    hidden, cells = (mean_by_value(column, rows, n) for n in (hiding.hidden.sum(axis=0), known))
    decisions_hidden = mean_by_value(column, rows, hiding.widened[decision].wide)
    guess_rates = _guess_rates_by_value(hiding, decision, scores) if scores else {}
    risks = identification.after.mean_risk_by_decision if identification else {}
    sizes = dict(zip(column.domain, np.bincount(column.codes[column.single]), strict=False))
    return {
        value: DecisionFigures(
            rows=int(sizes[value]),
            hidden_share=hidden[value] / cells[value],
            decision_hidden_share=decisions_hidden[value],
            guess_rate=guess_rates.get(value),
            singled_out=crowds.singled_out_by_decision.get(value),
            mean_risk=risks.get(value),
        )
        for value in hidden
    }


def _guess_rates_by_value(hiding: Hiding, name: str, scores: _ScoresByColumn) -> dict[str, float]:
    parts = []
    for column, readers in scores.items():
        best, cells = readers["best"], hiding.hidden_cells(hiding.original.names.index(column))
        parts.append((best.rows, best.credit, np.full(len(best.rows), cells / len(best.rows))))
    return mean_by_value(hiding.original[name], *map(np.concatenate, zip(*parts, strict=True)))


def _notes_on_readers(
    hiding: Hiding, pairing_known: bool, guesses: Guesses | None, tried: int, public: PublicReaders
) -> Iterator[str]:
    if not pairing_known:
        yield (
            "A release does not say which row is whose, so this audit drew one valid pairing. "
            "The report of optimize uses the true one, and its guess rates can differ."
        )
    hidden = int(np.count_nonzero(hiding.hidden))
    if guesses and guesses.cells_asked < hidden:
        yield (
            f"Guess rates come from a sample of {guesses.cells_asked:,} of the {hidden:,} hidden "
            "cells. A reader who learns from more may do a little better."
        )
    if tried < (columns := len(hiding.hiding_columns())):
        yield f"Guess rates cover {tried:,} of the {columns:,} columns that hide something."
    if len(hiding.hidden) > _MOST_COLUMNS:
        yield f"Links cover {_MOST_COLUMNS} of the {len(hiding.hidden):,} columns."
    if public.sample is None:
        yield "There was no time to draw a sample of the release. An audit of its own has more."


def _notes_on_people(
    rows: int, crowds: Crowds, identification: Identification | None
) -> Iterator[str]:
    if crowds.rows_tried < rows:
        yield f"Singling out was tried on {crowds.rows_tried:,} of the {rows:,} rows."
    if identification and identification.people_tried < identification.people:
        yield (
            f"Risks and looked-up values are those of {identification.people_tried:,} of the "
            f"{identification.people:,} people. Group sizes count everyone."
        )
