"""The table to mine, and held-out rows in the same terms."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from dilute.errors import InputError, named
from dilute.options.mine import MineOptions
from dilute.preparation.limits import check_size
from dilute.preparation.prepared import load, rebuild
from dilute.preparation.recipe import Recipe
from dilute.preparation.recoding import OTHER
from dilute.preparation.steps import list_steps
from dilute.releases.manifest import Manifest
from dilute.releases.opening import ReleaseSource, open_release, read_manifest
from dilute.tables.cells import UNKNOWN_TEXT
from dilute.tables.reading import Source, find_column
from mining.table import Column, Table


@dataclass(frozen=True, eq=False)
class Subject:
    """A table, and what is known of where it came from."""

    table: Table
    decision: str
    recipe: Recipe
    names_read: tuple[str, ...]  # with the columns that were left out
    notes: tuple[str, ...] = ()
    manifest: Manifest | None = None  # if it is a release
    unbinned: tuple[str, ...] = ()  # as they were read, though the recipe has bins for them


def open_subject(source: ReleaseSource, options: MineOptions) -> Subject:
    """A release as it stands, or a raw table once prepared."""
    if _is_whole_release(source):
        subject = _released(source, options)
    else:
        subject = (_unbinned if options.intervals else _prepared)(cast(Source, source), options)
    return replace(subject, table=_treat_missing(subject.table, options))


def open_held_out(subject: Subject, options: MineOptions, as_read: Collection[str]) -> Table:
    """The rows of `--test`, binned and pooled like the subject's but for the columns `as_read`."""
    # With every column pooled, a value that was never seen matches no rule. Else it would be `?`.
    recipe = replace(subject.recipe, pooled=subject.table.names, person=None)
    domains = {
        column.name: tuple(dict.fromkeys([*column.domain, OTHER]))
        for column in subject.table.columns
        if column.name not in as_read
    }
    try:
        rebuilt = rebuild(options.test, options, recipe, subject.decision, domains)
        raw = rebuilt.raw
        rest = [replace(raw[find_column(raw.names, n, "a column")], name=n) for n in as_read]
    except InputError as error:
        raise InputError(f"{named('test')}: {error}") from None
    return _treat_missing(Table((*rebuilt.table.columns, *rest)), options)


def _is_whole_release(source: ReleaseSource) -> bool:
    """A release's DataFrame that has gained or lost columns is just a table of sets."""
    manifest = read_manifest(source)
    if manifest and isinstance(source, pd.DataFrame):
        return set(source.columns) == manifest.domains.keys()
    return manifest is not None


def _released(source: ReleaseSource, options: MineOptions) -> Subject:
    release = open_release(source, allow_part=True)
    manifest = release.manifest
    decision = find_column(
        release.mined.names, options.decision or manifest.decision, named("decision")
    )
    dropped = {find_column(release.table.names, name, named("drop")) for name in options.drop}
    kept = [name for name in release.mined.names if name == decision or name not in dropped]
    if len(kept) < 2:
        raise InputError(f"no column is left to predict {decision!r} from; check {named('drop')}")
    table, names = release.table.select(kept), release.table.names
    return Subject(table, decision, manifest.recipe, names, manifest=manifest)


def _prepared(source: Source, options: MineOptions) -> Subject:
    prepared = load(source, options, to_publish=False)
    check_size(prepared.table)
    names = prepared.raw.names
    return Subject(prepared.mined, prepared.decision, prepared.recipe, names, prepared.steps)


def _unbinned(source: Source, options: MineOptions) -> Subject:
    """Prepared as usual, except that only the decision is binned."""
    prepared = load(source, options, to_publish=False)
    raw, decision, roles, recipe = prepared.raw, prepared.decision, prepared.roles, prepared.recipe
    unbinned = tuple(name for name in recipe.bins if name != decision)
    columns = [
        raw[role.name] if role.name in unbinned else role.column
        for role in roles
        if role.name in unbinned or not role.constant
    ]
    table = Table(tuple(column for column in columns if column is not None))
    steps = list_steps(tuple(role for role in roles if role.name not in unbinned), recipe)
    return Subject(table, decision, recipe, raw.names, (*prepared.notes, *steps), None, unbinned)


def _treat_missing(table: Table, options: MineOptions) -> Table:
    if options.missing == "unknown":
        return table
    return table.replacing(_unknown_as_value(c) for c in table.columns if not c.known.all())


def _unknown_as_value(column: Column) -> Column:
    domain = tuple(dict.fromkeys([*column.domain, UNKNOWN_TEXT]))
    added = len(domain) - len(column.domain)
    codes = np.where(column.known, column.codes + added * column.wide, domain.index(UNKNOWN_TEXT))
    sets = np.pad(column.sets, [(0, 0), (0, added)])
    return Column(column.name, domain, codes.astype(np.int32), sets)
