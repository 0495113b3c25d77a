"""From a steward's options, which name columns loosely, to the solver's problem, and back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from dilute.errors import InputError, named
from dilute.options.optimize import SearchOptions
from dilute.preparation.prepared import Prepared
from dilute.problem.constraints import (
    Constraint,
    Groups,
    HideColumn,
    HideFirst,
    HideInRows,
    Hierarchy,
    KeepCertain,
    KeepColumn,
    MinSetSize,
    Ranges,
)
from dilute.problem.objectives import OBJECTIVES
from dilute.problem.problem import Problem
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Bits, Ints
from mining.table import Column, Table


def build_problem(prepared: Prepared, options: SearchOptions, order: Ints) -> Problem:
    """The solver gets the rows in a random `order`, so that their own leaves no trace."""
    options.check_groups()
    weights = {prepared.released_name(name, "weight"): w for name, w in options.weight}
    return Problem.of(
        shuffled(prepared, prepared.table, order),
        options.thresholds(),
        OBJECTIVES[options.objective](weights),
        _constraints(prepared, options, order),
        budget=options.budget if isinstance(options.budget, int) else 0,
        least_counts=prepared.recipe.least_counts(
            {c.name: c.domain for c in prepared.table.columns}
        ),
    )


def shuffled(prepared: Prepared, table: Table, order: Ints) -> Blocks:
    """The prepared table, or a release in its row order, as the solver sees it."""
    return Blocks.of(table.select(prepared.mined.names).take(order), prepared.decision)


def unshuffled(prepared: Prepared, release: Blocks, order: Ints) -> Table:
    """The solver's release with the prepared table's columns and row order."""
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return prepared.table.replacing(
        _column(column, release.sup[release.span(index)]).take(back)
        for index, column in enumerate(release.columns)
    )


def _constraints(prepared: Prepared, options: SearchOptions, order: Ints) -> Iterator[Constraint]:
    """Constants take no part in rules, so the solver never sees them."""
    mined = prepared.mined.names
    kept = [prepared.released_name(name, "keep") for name in options.keep]
    yield from (KeepColumn(name) for name in dict.fromkeys(kept) if name in mined)
    if options.keep_certain:
        yield KeepCertain()
    if options.min_set > 2:
        yield MinSetSize(options.min_set)
    for name in mined:
        if name in prepared.hierarchies:
            yield Hierarchy(name, prepared.hierarchies[name])
        elif name in prepared.ordered:
            yield Ranges(name, prepared.ordered[name])
    for name, share in {prepared.released_name(n, "hide"): s for n, s in options.hide}.items():
        if share:
            _check_hideable(name, kept, mined)
            yield HideColumn(name, share)
    if options.min_per_row > len(mined):
        raise InputError(
            f"{named('min_per_row')} is over the {len(mined)} columns that can be hidden"
        )
    if options.min_per_row:
        yield HideInRows(least=options.min_per_row)
    if chosen := [prepared.rows_where(column, value) for column, value in options.hide_rows]:
        yield HideInRows(rows=np.any(chosen, axis=0)[order])
    if options.quasi:
        yield _groups(prepared, options, order)
    if OBJECTIVES[options.objective].sign > 0:  # to lose the least, hide only what is asked
        sensitive = (prepared.released_name(name, "sensitive") for name in options.sensitive)
        yield from (HideFirst(name) for name in sensitive if name in mined and name not in kept)


def _groups(prepared: Prepared, options: SearchOptions, order: Ints) -> Groups:
    quasi, sensitive = (
        tuple(dict.fromkeys(prepared.released_name(name, option) for name in names))
        for option, names in (("quasi", options.quasi), ("sensitive", options.sensitive))
    )
    for column in (prepared.table[name] for name in sensitive):
        if 1 < options.min_diversity > (values := len(np.unique(column.codes[column.single]))):
            raise InputError(
                f"{named('min_diversity')} is over the {values:,} values of {column.name!r}; "
                "lower it"
            )
    return Groups(
        quasi,
        options.min_group,
        sensitive,
        options.min_diversity,
        None if prepared.people is None else prepared.people[order],
        tuple(prepared.table[n].take(order) for n in quasi if n not in prepared.mined.names),
    )


def _check_hideable(name: str, kept: list[str], mined: tuple[str, ...]) -> None:
    if name in kept:
        raise InputError(
            f"{named('hide')} and {named('keep')} both name {name!r}; drop one of them"
        )
    if name not in mined:
        raise InputError(
            f"{name!r} has one value, so nothing can hide it; drop it from {named('hide')}"
        )


def _column(original: Column, sup: Bits) -> Column:
    members = unpack(sup, len(original))
    wide = np.flatnonzero(original.known & (members.sum(axis=0, dtype=np.int32) > 1))
    sets = members[:, wide].T
    numbers = np.zeros(len(wide), np.int64)
    for words in pack(sets).T:
        parts, distinct = pd.factorize(words)
        numbers = pd.factorize(numbers * len(distinct) + parts)[0]
    examples = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    examples[numbers] = np.arange(len(wide))
    codes = original.codes.copy()
    codes[wide] = len(original.domain) + numbers
    return replace(original, codes=codes, sets=sets[examples])
