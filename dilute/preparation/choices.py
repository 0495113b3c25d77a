"""The user's choices for each column, gathered from the options and checked."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dilute.errors import InputError, named
from dilute.options.preparing import EVERY_COLUMN, NOBODY, TableOptions
from dilute.tables.reading import find_column

_BY_NAME = ("drop", "category", "verbatim", "allow_copy")
_WITH_VALUE = ("bins", "edges", "notation", "last_year", "ordered", "hierarchy")
_EXCLUSIVE = (
    ("drop", "category", "verbatim", "bins", "edges"),
    ("drop", "ordered", "hierarchy"),
    ("person", "category", "verbatim", "bins", "edges"),
    ("person", "ordered", "hierarchy"),
)


@dataclass(frozen=True)
class Choice:
    """The options that name one column."""

    drop: bool = False
    person: bool = False
    category: bool = False
    verbatim: bool = False
    allow_copy: bool = False
    bins: int | None = None
    edges: tuple[str, ...] | None = None
    notation: str | None = None
    last_year: int | None = None
    ordered: tuple[str, ...] | None = None
    hierarchy: Path | None = None

    @property
    def wants_bins(self) -> bool:
        return self.bins is not None or self.edges is not None

    @property
    def wants_release(self) -> bool:
        """Has the user said how to release this column, and so that it is no identifier?"""
        return self.category or self.verbatim or self.wants_bins or self.hierarchy is not None


def find_decision(names: Sequence[str], options: TableOptions) -> str:
    if options.decision is None:
        listed = ", ".join(map(repr, names if len(names) <= 6 else names[-3:]))
        raise InputError(
            f"{named('decision')} is required: name the column to predict, such as {listed}"
        )
    return find_column(names, options.decision, named("decision"))


def gather_choices(names: Sequence[str], options: TableOptions) -> dict[str, Choice]:
    """Every column's choice."""
    given: dict[str, dict[str, Any]] = {name: {} for name in names}
    for option, wanted, value in _mentions(names, options):
        given[find_column(names, wanted, named(option))][option] = value
    for name, chosen in given.items():
        for group in _EXCLUSIVE:
            if len(clash := [named(option) for option in group if option in chosen]) > 1:
                raise InputError(f"{clash[0]} and {clash[1]} both name {name!r}; give only one")
    return {name: Choice(**chosen) for name, chosen in given.items()}


def named_columns(names: Sequence[str], options: TableOptions) -> set[str]:
    """Those of `names` that any option names, the decision included."""
    found = set()
    for wanted in [options.decision or "", *(name for _, name, _ in _mentions(names, options))]:
        with suppress(InputError):  # it may name a column that is yet to be made
            found.add(find_column(names, wanted, ""))
    return found


def _mentions(names: Sequence[str], options: TableOptions) -> Iterator[tuple[str, str, Any]]:
    if options.person is not None and (options.person != NOBODY or NOBODY in names):
        yield "person", options.person, True
    for option in _BY_NAME:
        yield from ((option, name, True) for name in getattr(options, option))
    for option in _WITH_VALUE:
        for name, value in getattr(options, option):
            if (option, name) != ("bins", EVERY_COLUMN):
                yield option, name, value
