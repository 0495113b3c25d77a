"""Who can be picked out of a release by a reader who knows some of their values.

A row's *crowd* is the people with a released row that contains those values. A person with
several rows is as exposed as the most exposed of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dilute.audits.hiding import mean_by_value, sample_rows
from dilute.audits.timing import Allowance
from dilute.releases.rows import number_groups
from mining.blocks import Blocks, pack
from mining.compiled import Bits, Flags, Ints, kernel, lowest_bit, popcount
from mining.table import Column, Table

_SECONDS_PER_WORD = 4e-10
_WORDS_PER_PERSON_COUNTED = 16  # counting people visits each row that fits, not each word
# Of the time left, for one search: by all columns, and by the quasi-identifiers.
_CROWDS_TIME_SHARE, _RISK_TIME_SHARE = 0.04, 0.15
_FEWEST_PEOPLE = 200
_BANDS = {"1": 1, "2 to 4": 2, "5 to 9": 5, "10 to 99": 10, "100 or more": 100}
_ROWS_LISTED = 20
_NOT_SHOWN, _NOBODY = -1, np.iinfo(np.int64).max


@dataclass(frozen=True)
class Crowds:
    """For a reader who knows all of a person's values. All shares are of `rows_tried`.

    `decision_shown` is the share of rows whose decision a reader can look up from their other
    values: every released row that fits those shows it plainly.
    """

    rows_tried: int
    smallest: int
    median: int
    singled_out: float
    singled_out_in_original: float
    decision_shown: float
    shares_by_size: dict[str, float]
    singled_out_by_decision: dict[str, float] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class LookedUp:
    """The people whose value in one column is shown plainly by every released row that fits them.

    `by_value` counts them by that value, and `rows` are their rows in the table, counted from 1.
    """

    people: int
    by_value: dict[str, int] = field(repr=False)
    rows: Ints = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        first_rows = self.rows[:_ROWS_LISTED].tolist()
        return {"people": self.people, "by_value": self.by_value, "first_rows": first_rows}


@dataclass(frozen=True)
class Risk:
    """One table, to a reader who knows the quasi-identifiers.

    A person's risk of re-identification is 1 over the size of their crowd. A group is the rows
    whose quasi-identifier cells are identical, so a crowd is at least as large as a group.
    """

    smallest_group: int
    people_by_group_size: dict[str, int]
    people_by_crowd_size: dict[str, int]
    highest_risk: float
    mean_risk: float
    mean_risk_by_decision: dict[str, float] = field(repr=False)
    looked_up: dict[str, LookedUp]

    @property
    def people_in_crowds_under_5(self) -> int:
        return sum(count for band, count in self.people_by_crowd_size.items() if _BANDS[band] < 5)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"looked_up": {n: c.to_json() for n, c in self.looked_up.items()}}


@dataclass(frozen=True)
class Identification:
    """The original and the release. Groups are of all `people`; the rest is of `people_tried`."""

    quasi: tuple[str, ...]
    people: int
    people_tried: int
    before: Risk
    after: Risk

    def to_json(self) -> dict[str, Any]:
        risks = {"before": self.before.to_json(), "after": self.after.to_json()}
        return vars(self) | {"quasi": list(self.quasi)} | risks


@dataclass(frozen=True)
class GroupFigures:
    """A release's k and, by sensitive column, its l."""

    smallest: int
    least_diversity: dict[str, int]

    @classmethod
    def of(cls, quasi: Table, sensitive: Table, people: Ints) -> GroupFigures:
        """From the released `quasi` columns and the original's `sensitive` ones."""
        groups = number_groups(quasi)
        diversity = {column.name: _least_diversity(groups, column) for column in sensitive.columns}
        return cls(int(_distinct(groups, people).min()), diversity)


class _Queries(NamedTuple):
    """Some `rows` of the original. Those alike in the known columns share a number and a search."""

    rows: Ints
    numbers: Ints
    examples: Ints

    @classmethod
    def of(cls, original: Blocks, known: Sequence[int], rows: Ints) -> _Queries:
        numbers = number_groups(_select(original, known).take(rows))
        examples = np.empty(numbers.max() + 1, np.int64)
        examples[numbers] = rows
        return cls(rows, numbers, examples)


def measure_crowds(
    before: Blocks, after: Blocks, people: Ints, rng: np.random.Generator, time: Allowance
) -> Crowds:
    """Crowds are counted in the whole release, for every row or for a sample."""
    *others, decision = everything = range(len(before.columns))
    cost = _seconds_per_search(before, everything, people)
    rows = _sample_people(people, _CROWDS_TIME_SHARE * time.left / cost, rng)
    queries = _Queries.of(before, everything, rows)
    with time.spending(3 * cost * len(queries.examples)):
        sizes, _ = _search(after, before, queries, everything, (), people)
        in_original, _ = _search(before, before, queries, everything, (), people)
        _, shown = _search(after, before, queries, others, [decision], people)
    return Crowds(
        rows_tried=len(rows),
        smallest=int(sizes.min()),
        median=int(np.quantile(sizes, 0.5, method="lower")),
        singled_out=float(np.mean(sizes == 1)),
        singled_out_in_original=float(np.mean(in_original == 1)),
        decision_shown=float(shown.mean()),
        shares_by_size={band: count / len(rows) for band, count in _by_band(sizes).items()},
        singled_out_by_decision=mean_by_value(before.columns[-1], rows, sizes == 1),
    )


def measure_identification(
    before: Blocks,
    after: Blocks,
    people: Ints,
    quasi: Sequence[str],
    targets: Sequence[str],
    rng: np.random.Generator,
    time: Allowance,
) -> Identification:
    """The risk from knowing the `quasi` columns, and whose `targets` it lets a reader look up."""
    names = [column.name for column in before.columns]
    known = [names.index(name) for name in quasi]
    sought = [names.index(name) for name in targets if name not in quasi]
    cost = _seconds_per_search(before, known, people)
    queries = everyone = _Queries.of(before, known, np.arange(len(people)))
    if len(everyone.examples) > (most := _RISK_TIME_SHARE * time.left / cost):
        queries = _Queries.of(before, known, _sample_people(people, most, rng))
    rows = queries.rows

    def risk(table: Blocks, group_of: Ints) -> Risk:
        sizes, shown = _search(table, before, queries, known, sought, people)
        crowds = _least_by_person(people[rows], sizes)
        groups = _least_by_person(people, _distinct(group_of, people)[group_of])
        return Risk(
            smallest_group=int(groups.min()),
            people_by_group_size=_by_band(groups),
            people_by_crowd_size=_by_band(crowds),
            highest_risk=1 / int(crowds.min()),
            mean_risk=float(np.mean(1 / crowds)),
            mean_risk_by_decision=mean_by_value(before.columns[-1], rows, 1 / sizes),
            looked_up={
                names[column]: _looked_up(before.columns[column], rows[flags], people)
                for column, flags in zip(sought, shown.T, strict=True)
            },
        )

    with time.spending(2 * cost * len(queries.examples)):
        risks = risk(before, everyone.numbers), risk(after, number_groups(_select(after, known)))
    return Identification(tuple(quasi), int(people.max()) + 1, len(pd.unique(people[rows])), *risks)


def _looked_up(column: Column, rows: Ints, people: Ints) -> LookedUp:
    rows = rows[column.single[rows]]  # in a column of one value, blocks take `?` for that value
    by_code = _distinct(column.codes[rows], people[rows])
    by_value = {column.domain[code]: int(by_code[code]) for code in np.flatnonzero(by_code)}
    return LookedUp(len(pd.unique(people[rows])), by_value, rows + 1)


def _least_diversity(groups: Ints, column: Column) -> int:
    single = column.single
    return int(_distinct(groups[single], column.codes[single], groups.max() + 1).min())


def _distinct(groups: NDArray[np.integer], items: NDArray[np.integer], count: int = 0) -> Ints:
    """How many different items each group has."""
    pairs = pd.unique((groups.astype(np.int64) << 32) + items)
    return np.bincount(pairs >> 32, minlength=count)


def _least_by_person(people: Ints, sizes: Ints) -> Ints:
    least = np.full(people.max() + 1, _NOBODY)
    np.minimum.at(least, people, sizes)
    return np.asarray(least[least < _NOBODY])


def _by_band(sizes: Ints) -> dict[str, int]:
    bands = np.searchsorted(list(_BANDS.values()), sizes, side="right") - 1
    return dict(zip(_BANDS, np.bincount(bands, minlength=len(_BANDS)).tolist(), strict=True))


def _select(table: Blocks, columns: Sequence[int]) -> Table:
    return Table(tuple(table.columns[column] for column in columns))


def _seconds_per_search(table: Blocks, known: Sequence[int], people: Ints) -> float:
    passes = len(known) + (_WORDS_PER_PERSON_COUNTED if people.max() + 1 < len(people) else 1)
    return float(_SECONDS_PER_WORD * passes * table.sup.shape[1])


def _sample_people(people: Ints, rows: float, rng: np.random.Generator) -> Ints:
    """About so many rows, with all of each person's or none."""
    count = int(people.max()) + 1
    most = max(int(rows * count / len(people)), _FEWEST_PEOPLE)
    return np.flatnonzero(np.isin(people, sample_rows(np.ones(count, np.bool_), most, rng)))


def _search(
    table: Blocks,
    original: Blocks,
    queries: _Queries,
    known: Sequence[int],
    sought: Sequence[int],
    people: Ints,
) -> tuple[Ints, Flags]:
    """Each row's crowd in `table` and, for each `sought` column, whether its value is shown."""
    cells = [original.columns[column].take(queries.examples) for column in known]
    holders, numbers = zip(*map(partial(_holders, table), known, cells), strict=True)
    chosen = np.column_stack(numbers) + np.cumsum([0, *map(len, holders)])[:-1]
    # The row itself always fits, so the only value that can be shown is its own.
    wanted = np.empty((len(chosen), len(sought)), np.int64)
    for index, column in enumerate(sought):
        own = original.columns[column].take(queries.examples)
        wanted[:, index] = np.where(own.single, own.codes + table.starts[column], _NOT_SHOWN)
    owners = people if people.max() + 1 < len(people) else people[:0]
    sizes, shown = _count_fitting(np.vstack(holders), chosen, table.inf, wanted, owners.copy())
    return sizes[queries.numbers], shown[queries.numbers]


def _holders(table: Blocks, index: int, cells: Column) -> tuple[Bits, Ints]:
    """For each distinct one of the `cells`, the rows that could be it; and which cell is which."""
    codes, numbers = np.unique(cells.codes, return_inverse=True)
    sup, known = table.sup[table.span(index)], pack(table.columns[index].known)
    members, unknown = cells.members_by_code(), pack(~table.columns[index].known)
    holders = [
        np.bitwise_and.reduce(sup[members[code]]) & known if code >= 0 else unknown
        for code in codes
    ]
    return np.array(holders), numbers


@kernel
def _count_fitting(
    holders: Bits, queries: Ints, plain: Bits, wanted: Ints, owners: Ints
) -> tuple[Ints, Flags]:
    """For each query, the owners of rows among all its `holders`, and whether all those rows are
    `plain` for each `wanted` descriptor. With no `owners`, rows are counted.
    """
    sizes, shown = np.zeros(len(queries), np.int64), wanted != _NOT_SHOWN
    fitting, last_seen = np.empty_like(holders[0]), np.full(len(owners), -1)
    for query in range(len(queries)):
        fitting[:] = ~np.uint64(0)
        for holder in queries[query]:
            rows = holders[holder]
            for word in range(len(fitting)):
                fitting[word] &= rows[word]
        for word in range(len(fitting)):
            rest = fitting[word]
            if not rest:
                continue
            for index in range(wanted.shape[1]):
                if shown[query, index] and rest & ~plain[wanted[query, index], word]:
                    shown[query, index] = False
            if not len(owners):
                sizes[query] += popcount(rest)
            while rest and len(owners):
                owner = owners[word * 64 + lowest_bit(rest)]
                sizes[query] += last_seen[owner] != query
                last_seen[owner] = query
                rest &= rest - np.uint64(1)
    return sizes, shown
