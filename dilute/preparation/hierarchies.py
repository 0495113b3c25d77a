"""Hierarchies in ARX's CSV form: a line for each value, followed by its ever wider groups."""

from collections import defaultdict
from pathlib import Path

from dilute.errors import InputError
from dilute.preparation.recoding import OTHER
from dilute.tables.cells import BLANK, spelling_key
from dilute.tables.files import read_rows
from mining.table import Column


def read_groups(path: Path, column: Column) -> tuple[frozenset[str], ...]:
    """The groups of two or more released values, smallest first.

    The groups are published, so their names, and values that are not released, stay behind.
    `(other)` and `(blank)` need no line: without one they join only a group that holds everything.
    """
    lines = _read_lines(path)
    members: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
    unlisted = set()
    for value in column.domain:
        if spelling_key(value) in lines:
            for place in enumerate(lines[spelling_key(value)]):
                members[place].add(value)
        elif value in (BLANK, OTHER):
            unlisted.add(value)
        else:
            raise InputError(f"{path} has no line for {value!r} of {column.name!r}; add one")
    listed = set(column.domain) - unlisted
    groups = {frozenset(g | unlisted if g == listed else g) for g in members.values()}
    return tuple(sorted((g for g in groups if len(g) > 1), key=lambda g: (len(g), sorted(g))))


def _read_lines(path: Path) -> dict[str, tuple[str, ...]]:
    rows = [[spelling_key(cell) for cell in row] for row in read_rows(path)]
    lines: dict[str, tuple[str, ...]] = {}
    for value, *cells in rows or [[""]]:
        if not (groups := tuple(filter(None, cells))):
            raise InputError(f"{path} needs a value and its groups on each line: nurse;health;*")
        if lines.setdefault(value or BLANK, groups) != groups:
            raise InputError(f"{path} has two different lines for {value!r}; remove one")
    return lines
