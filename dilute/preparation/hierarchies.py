"""Hierarchies in ARX's CSV form: a line for each value, followed by its ever wider groups."""

import csv
import io
from collections import defaultdict
from pathlib import Path

from dilute.errors import InputError
from dilute.preparation.recoding import OTHER
from dilute.tables.cells import BLANK, spelling_key
from mining.table import Column


def read_groups(path: Path, column: Column) -> tuple[frozenset[str], ...]:
    """The groups of two or more released values, smallest first.

    The groups are published, so their names, and values that are not released, stay behind.
    `(other)` and `(blank)` need no line: without one they join only a group that holds everything.
    """
    lines = _read_lines(path, {spelling_key(value) for value in column.domain})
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


def _read_lines(path: Path, values: set[str]) -> dict[str, tuple[str, ...]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        readings = [_split(text, separator) for separator in ";,\t"]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check --hierarchy") from None
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not UTF-8 CSV ({error}); save it as that") from None
    # The separator is the one that sets the column's values apart from their groups.
    rows = max(readings, key=lambda rows: sum(len(r) > 1 and r[0] in values for r in rows))
    if not rows or min(map(len, rows)) < 2:
        raise InputError(f"{path} needs a value and its groups on each line, as in nurse;health;*")
    lines: dict[str, tuple[str, ...]] = {}
    for value, *groups in rows:
        if lines.setdefault(value, tuple(groups)) != tuple(groups):
            raise InputError(f"{path} has two different lines for {value!r}; remove one")
    return lines


def _split(text: str, separator: str) -> list[list[str]]:
    rows = []
    for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True):
        cells = [spelling_key(cell.strip()) for cell in row]
        if any(cells):
            rows.append([cells[0] or BLANK, *filter(None, cells[1:])])
    return rows
