"""Naming columns, and finding what a user means by a name."""

import difflib
from collections.abc import Iterable
from itertools import count

from dilute.errors import InputError
from dilute.tables.cells import parse_heading, spelling_key

_LISTED = 8


def unnamed(position: int | str) -> str:
    """The name of a column that has no heading, counting from 1."""
    return f"column{position}"


def name_columns(headings: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """A different name for each heading, and a note on each repeated one."""
    wanted = [parse_heading(text) if text else unnamed(n) for n, text in enumerate(headings, 1)]
    names: dict[str, None] = {}
    taken, notes = set(wanted), []
    for position, name in enumerate(wanted, 1):
        if name in names:
            name = next(new for n in count(2) if (new := f"{name} ({n})") not in taken)
            taken.add(name)
            notes.append(f"column {position} repeats a heading, so it is named {name!r}")
        names[name] = None
    return list(names), tuple(notes)


def find_name(names: Iterable[str], wanted: str, option: str, kind: str) -> str:
    """The name that is `wanted`, whatever its case. `option` and `kind` word the refusal."""
    names = list(names)
    if wanted in names:
        return wanted
    key = _key(wanted)
    matches = [name for name in names if _key(name) == key]
    matches = matches or [name for name in names if name == unnamed(key)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{option} {wanted!r} could be {_listed(matches)}; write one exactly")
    by_key = {_key(name): name for name in names}
    close = difflib.get_close_matches(key, by_key, n=1) or [k for k in by_key if key and key in k]
    hint = f"did you mean {by_key[close[0]]!r}?" if close else f"choose from {_listed(names)}"
    raise InputError(f"{option}: there is no {kind} {wanted!r}; {hint}")


def _key(name: str) -> str:
    return " ".join(spelling_key(name).split())


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(map(repr, names[:_LISTED])) + more
