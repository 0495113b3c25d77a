"""The prepared table: made from a raw one, or rebuilt from it and a recipe."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from pandas import DataFrame

from dilute.errors import InputError, named
from dilute.options.preparing import TableOptions
from dilute.options.reading import ReadingOptions
from dilute.preparation.limits import check_size
from dilute.preparation.people import number_people
from dilute.preparation.planning import plan
from dilute.preparation.recipe import Recipe
from dilute.preparation.recoding import conform
from dilute.preparation.roles import Role
from dilute.preparation.steps import describe_role, list_steps, recall_roles
from dilute.tables.cells import spelling_key
from dilute.tables.reading import RawTable, Source, find_column, read_table, reread_table
from dilute.tables.sidecars import has_manifest
from dilute.tables.writing import to_frame
from mining.compiled import Flags, Ints
from mining.table import Column, Table


@dataclass(frozen=True, eq=False)
class Prepared:
    """The table that the guarantee is about. Only its recipe may be published."""

    raw: Table  # as read, identifiers included, and with a column for each answer
    table: Table
    decision: str
    recipe: Recipe
    notes: tuple[str, ...] = ()  # the reader's
    roles: tuple[Role, ...] = ()
    people: Ints | None = None  # each row's person, from 0; None if each row is one

    def __repr__(self) -> str:
        size = f"{len(self.table):,} rows, {len(self.table.columns)} columns"
        return f"<Prepared table of {size}; decision {self.decision!r}>"

    @property
    def steps(self) -> tuple[str, ...]:
        """The summary's lines on reading and preparing."""
        return (*self.notes, *list_steps(self.roles, self.recipe))

    @cached_property
    def mined(self) -> Table:
        """The columns that take part in rules."""
        passed = self.recipe.passed_through
        return Table(tuple(c for c in self.table.columns if c.name not in passed))

    @property
    def ordered(self) -> dict[str, int]:
        """For each ordered column, how many leading values of its domain are in order."""
        return self.recipe.ranked

    @property
    def hierarchies(self) -> dict[str, tuple[frozenset[str], ...]]:
        return self.recipe.hierarchies

    def released_name(self, wanted: str, option: str) -> str:
        """The released column that an option names. The refusal says why one is left out."""
        name = find_column(self.raw.names, wanted, named(option))
        if name not in self.table.names:
            why = "".join(f" ({role.detail})" for role in self.roles if role.name == name)
            answers = [repr(n) for n, a in self.recipe.answers.items() if a.question == name]
            raise InputError(
                f"{named(option)} names {name!r}, which is left out of the release{why}; "
                f"name {', '.join(answers) or 'a released column'}"
            )
        return name

    def rows_where(self, column: str, value: str) -> Flags:
        """The rows with this raw value or, failing that, this prepared one, such as a bin."""
        name = find_column(self.raw.names, column, named("hide_rows"))
        wanted = spelling_key(value.strip())
        for table in (self.raw, self.table):
            if name in table.names:
                codes = [i for i, v in enumerate(table[name].domain) if spelling_key(v) == wanted]
                if (rows := np.isin(table[name].codes, codes)).any():
                    return rows
        raise InputError(f"no row has {value!r} in column {name!r}; check {named('hide_rows')}")

    def to_frame(self) -> DataFrame:
        return to_frame(self.table)

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": len(self.table),
            "decision": self.decision,
            "columns": [describe_role(r, self.recipe, self.decision) for r in self.roles],
            "steps": list(self.steps),
        }


def load(source: Source, options: TableOptions, *, to_publish: bool = True) -> Prepared:
    """Read a table and prepare it. A release is prepared already, so it is taken as it is.

    A table that is not `to_publish` may keep a copy of the decision, and have any size.
    """
    raw = read_table(source, options)
    if not options.as_is and has_manifest(source):
        options = replace(options, as_is=True)
        raw = replace(raw, notes=(*raw.notes, "this is a release, so it is not prepared again"))
    options = replace(options, drop=raw.still_there(options.drop))
    planned = plan(raw.table, raw.hidden, options, to_publish=to_publish)
    table = Table(tuple(role.column for role in planned.roles if role.column is not None))
    if to_publish:
        check_size(table)
    recipe = replace(planned.recipe, reading=raw.record(_recoded_sources(planned.recipe)))
    notes = raw.notes
    if to_publish and (texts := recipe.reading.get("unknown")):
        notes += (f"the public manifest lists as unknown: {', '.join(map(repr, texts))}",)
    people = _find_people(raw, table, recipe)
    return Prepared(planned.raw, table, planned.decision, recipe, notes, planned.roles, people)


def rebuild(
    source: Source,
    options: ReadingOptions,
    recipe: Recipe,
    decision: str,
    domains: Mapping[str, Sequence[str]],
) -> Prepared:
    """Prepare a table by a recipe, with the given columns and domains.

    From the original this gives exactly what `load` gave. In other rows, a value that the recipe
    has no place for becomes unknown.
    """
    raw = reread_table(source, options, recipe.reading)
    answers = (answer for name, answer in recipe.answers.items() if name in domains)
    made = (answer.column(_released_column(raw.table, answer.question)) for answer in answers)
    whole = Table((*raw.table.columns, *made))
    table = Table(tuple(_rebuild_column(whole, n, tuple(d), recipe) for n, d in domains.items()))
    roles = tuple(recall_roles(raw.table, table, recipe))
    people = _find_people(raw, table, recipe)
    return Prepared(whole, table, decision, recipe, raw.notes, roles, people)


def _sources(released: Table, recipe: Recipe) -> list[str]:
    """The raw columns that the released ones come from."""
    return [recipe.answers[n].question if n in recipe.answers else n for n in released.names]


def _recoded_sources(recipe: Recipe) -> set[str]:
    """The raw columns where any text might find a place. In others, a stray one is unknown."""
    questions = (answer.question for answer in recipe.answers.values())
    return {*recipe.bins, *recipe.pooled, *recipe.ranked, *recipe.hierarchies, *questions}


def _find_people(raw: RawTable, released: Table, recipe: Recipe) -> Ints | None:
    if recipe.person is None:
        return None
    sources = {_released_column(raw.table, name).name for name in _sources(released, recipe)}
    unreleased = [
        column for column in (*raw.table.columns, *raw.hidden) if column.name not in sources
    ]
    if recipe.person >= len(unreleased):
        raise InputError("the original lacks the column that says whose each row is; put it back")
    return number_people(unreleased[recipe.person])


def _released_column(raw: Table, name: str) -> Column:
    return raw[find_column(raw.names, name, "the original lacks a released column")]


def _rebuild_column(raw: Table, name: str, domain: tuple[str, ...], recipe: Recipe) -> Column:
    column = _released_column(raw, name)
    bins = recipe.bins.get(name)
    if bins and domain[: len(bins.labels)] != bins.labels:
        raise InputError(f"the manifest's bins and values of {name!r} disagree; restore it")
    binned = bins.assign(bins.notation.parse(column.domain)) if bins else None
    return replace(conform(column, domain, binned, pooled=name in recipe.pooled), name=name)
