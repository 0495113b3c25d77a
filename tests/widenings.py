"""Every widening of a tiny table, and the rules of a larger one, by plain counting.

Nothing here comes from the product. Tables and implications are as in `tests.oracles`, against
whose derived tables the counting is itself tested.
"""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from operator import add

import numpy as np

from tests import oracles

ACCURACIES = "0.6", "0.7", "0.85", "1"
NO, MAYBE, SURE = range(3)


@dataclass(frozen=True)
class Case:
    """A table and its thresholds. The `unknown` cells, by (row, column), hold their domain."""

    rows: tuple
    support: Fraction
    accuracy: Fraction
    max_length: int | None = None
    min_z: Fraction | None = None
    unknown: frozenset = frozenset()

    @cached_property
    def names(self):
        return [*(f"c{index}" for index in range(len(self.rows[0]) - 1)), "d"]

    @cached_property
    def domains(self):
        return oracles.domains(self.rows)

    @cached_property
    def implications(self):
        return list(oracles.implications(self.rows, self.max_length))

    def counts(self, rows):
        """`[row, implication]`: its best case, then its worst, as `_passes` takes them."""
        kinds = {
            row: np.array([_ADDS[_kind(row, i)] for i in self.implications], np.int16)
            for row in set(rows)
        }
        return np.array([kinds[row] for row in rows])

    def possible(self, totals):
        """Rows unsure in both condition and decision are hits, or else match neither."""
        hits, misses, decided, unsure = np.moveaxis(totals[..., :4], -1, 0)
        if self.min_z is None:
            return self._passes(hits + unsure, misses, decided)
        taken = (np.minimum(k, unsure) for k in range(unsure.max() + 1))
        return np.any([self._passes(hits + k, misses, decided + k) for k in taken], axis=0)

    def certain(self, totals):
        """Rows unsure in both are misses, or else match only the decision."""
        unsure, hits, misses, decided = np.moveaxis(totals[..., 3:], -1, 0)
        taken = (np.minimum(k, unsure) for k in range(unsure.max() + 1))
        return np.all([self._passes(hits, misses + k, decided + unsure - k) for k in taken], axis=0)

    def passing(self, rows, *, certain=False):
        verdicts = (self.certain if certain else self.possible)(self.counts(rows).sum(axis=0))
        return {i for i, passes in zip(self.implications, verdicts, strict=True) if passes}

    def rules(self, rows=None, *, certain=False):
        return oracles.minimal(self.passing(rows or self.rows, certain=certain))

    def _passes(self, hits, misses, decided):
        n, hits = len(self.rows), hits.astype(np.int64)
        matched, (top, bottom) = hits + misses, self.accuracy.as_integer_ratio()
        passes = (hits >= max(1, math.ceil(self.support * n))) & (hits * bottom >= top * matched)
        if self.min_z is None:
            return passes
        (top, bottom), lead = (self.min_z**2).as_integer_ratio(), hits * n - matched * decided
        return passes & (lead > 0) & (bottom * lead**2 >= top * matched * decided * (n - decided))


def _kind(row, implication):
    def matching(descriptors):
        if any(value not in row[column] for column, value in descriptors):
            return NO
        return SURE if all(len(row[column]) == 1 for column, _ in descriptors) else MAYBE

    condition, decision = implication
    return matching(condition), matching([(-1, decision)])


# By how a row matches the condition and the decision: its hit, miss and decision in the best
# case, whether it is unsure in both, and its hit, miss and decision in the worst case.
_ADDS = {
    (NO, NO): (0, 0, 0, 0, 0, 0, 0),
    (NO, MAYBE): (0, 0, 0, 0, 0, 0, 1),
    (NO, SURE): (0, 0, 1, 0, 0, 0, 1),
    (MAYBE, NO): (0, 0, 0, 0, 0, 1, 0),
    (MAYBE, MAYBE): (0, 0, 0, 1, 0, 0, 0),
    (MAYBE, SURE): (1, 0, 1, 0, 0, 0, 1),
    (SURE, NO): (0, 1, 0, 0, 0, 1, 0),
    (SURE, MAYBE): (1, 0, 1, 0, 0, 1, 0),
    (SURE, SURE): (1, 0, 1, 0, 1, 0, 1),
}


def random_case(seed, *, rows=7, sizes=None, wide=None, most=30_000, **thresholds):
    """A table with rules and at most `most` widenings, in which each column has two values."""
    rng = random.Random(seed)
    drawn = {
        "support": Fraction(rng.choice(["0.1", "0.3", "0.4"])),
        "accuracy": Fraction(ACCURACIES[seed % len(ACCURACIES)]),
        "max_length": rng.choice([1, 2, None]),
    }
    while True:
        shape = sizes or rng.choice([(2, 2, 2), (2, 3, 2), (2, 2, 3), (3, 3), (2, 2, 2, 2)])
        share = rng.choice([0, 0.15, 0.3]) if wide is None else wide
        case = Case(tuple(oracles.random_rows(rng, rows, shape, share)), **drawn | thresholds)
        while _widening_count(case) > most:
            case = replace(case, rows=case.rows[:-1])
        if min(map(len, case.domains)) > 1 and case.rules():
            return replace(case, unknown=_some_unknown(case, rng))


def planted_case(seed, rows=200, sizes=(2, 3, 4, 3, 3), wide=0.03, **thresholds):
    """A table too large to enumerate, whose decision mostly follows its first two columns."""
    rng, table = random.Random(seed), []
    for *cells, noise in oracles.random_rows(rng, rows, sizes, wide):
        planted = frozenset([str(int(min(cells[0])) * int(min(cells[1])) % sizes[-1])])
        table.append((*cells, planted if rng.random() < 0.92 else noise))
    usual = {"support": Fraction("0.04"), "accuracy": Fraction("0.85"), "max_length": 3}
    case = Case(tuple(table), **usual | thresholds)
    return replace(case, unknown=_some_unknown(case, rng))


def _widening_count(case):
    lacking = (len(d) - len(c) for row in case.rows for c, d in zip(row, case.domains, strict=True))
    return 2 ** sum(lacking)


def _some_unknown(case, rng):
    """Half of the cells that hold their whole domain, where other cells spell that domain out."""
    unknown = set()
    for column, domain in enumerate(case.domains):
        cells = [row[column] for row in case.rows]
        chosen = {
            i for i, cell in enumerate(cells) if len(cell) == len(domain) and rng.random() < 0.5
        }
        if set(domain) <= {v for i, cell in enumerate(cells) if i not in chosen for v in cell}:
            unknown |= {(row, column) for row in chosen}
    return frozenset(unknown)


def supersets(cell, domain):
    others = [value for value in domain if value not in cell]
    return [cell.union(more) for k in range(len(others) + 1) for more in combinations(others, k)]


@dataclass(frozen=True)
class Releases:
    """Valid releases: the `[release, row, column]` sizes of their cells, and their counts."""

    sizes: np.ndarray
    totals: np.ndarray
    unexpected: np.ndarray
    picks: np.ndarray  # [release, row]: which of that row's `widenings` it has
    widenings: list

    def rows(self, index):
        return [each[pick] for each, pick in zip(self.widenings, self.picks[index], strict=True)]


def releases(case, budget=0, allows=lambda column, before, after: True):
    """Every widening, by changes that `allows`, with no rule lost and few enough unexpected.

    Rows are widened one after another. Widening never makes an implication impossible, so a
    release that has displaced a rule, or gained one with no budget, is dropped at once.
    """
    listed, rules = case.implications, case.rules()
    shorter = np.array([[d == e and c < k for k, e in listed] for c, d in listed], np.float32)
    is_rule = np.array([implication in rules for implication in listed])
    totals = case.counts(case.rows).sum(axis=0, dtype=np.int16)[None]
    sizes = np.zeros((1, 0, len(case.names)), np.int8)
    picks, widenings = np.zeros((1, 0), np.int32), []
    for row in case.rows:
        choices = [
            [
                wider
                for wider in supersets(cell, domain)
                if wider == cell or allows(name, cell, wider)
            ]
            for name, cell, domain in zip(case.names, row, case.domains, strict=True)
        ]
        widened = list(product(*choices))
        changes = case.counts(widened) - case.counts([row])
        earlier, choice = np.divmod(np.arange(len(totals) * len(widened)), len(widened))
        totals = totals[earlier] + changes[choice]
        row_sizes = np.array([[len(cell) for cell in each] for each in widened], np.int8)
        sizes = np.concatenate([sizes[earlier], row_sizes[choice, None]], axis=1)
        picks, widenings = np.column_stack([picks[earlier], choice]), [*widenings, widened]
        possible = case.possible(totals)
        minimal = possible & (possible @ shorter == 0)
        unexpected = minimal[:, ~is_rule].sum(axis=1)
        last = sizes.shape[1] == len(case.rows)
        kept = minimal[:, is_rule].all(axis=1) & (
            unexpected <= budget if last or not budget else True
        )
        totals, sizes, unexpected, picks = totals[kept], sizes[kept], unexpected[kept], picks[kept]
    return Releases(sizes, totals, unexpected, picks, widenings)


@dataclass(frozen=True)
class Wishes:
    """What is asked, by column name. `shapes` lists the only sets that a column may take.

    A cell that is a set already shows no value, so it counts towards what must be hidden.
    """

    objective: str = "cells"
    budget: int = 0
    weight: tuple = ()
    hide: tuple = ()
    hidden_rows: tuple = ()
    keep: tuple = ()
    min_set: int = 2
    min_per_row: int = 0
    shapes: tuple = ()
    keep_certain: bool = False

    def allows(self, name, before, after):
        shapes = dict(self.shapes)
        if name in self.keep or (name in shapes and (len(before) > 1 or after not in shapes[name])):
            return False
        return len(before) > 1 or len(after) >= self.min_set

    def met(self, case, sizes, totals):
        """Which of the releases meet the requirements that `allows` does not cover."""
        wide, free = sizes > 1, [name not in self.keep for name in case.names]
        single = sizes_of(case.rows) == 1
        hidden = wide & single
        met = (hidden.sum(axis=2) >= np.minimum(self.min_per_row, single.sum(axis=1))).all(axis=1)
        met &= wide[:, list(self.hidden_rows)][:, :, free].all(axis=(1, 2))
        for name, share in self.hide:
            column = case.names.index(name)
            need = math.ceil(Fraction(str(share)) * int(single[:, column].sum()))
            met &= hidden[:, :, column].sum(axis=1) >= need
        if self.keep_certain:
            certain = case.rules(certain=True)
            met &= case.certain(totals)[:, [i in certain for i in case.implications]].all(axis=1)
        return met

    @property
    def has_needs(self):
        return bool(self.hide or self.hidden_rows or self.min_per_row)

    def met_by(self, case, rows):
        """Does one release meet them, when a deducible cell is as good as shown?"""
        sizes = sizes_of(rows)
        if self.has_needs or self.objective == "least":
            shown = deducible(case, rows, self.budget) & (sizes_of(case.rows) == 1)
            if self.objective == "least" and shown.any():
                return False
            sizes[shown] = 1
        return bool(self.met(case, sizes[None], case.counts(rows).sum(axis=0)[None])[0])

    def scores(self, case, sizes):
        before = sizes_of(case.rows)
        gains = (
            (before == 1) & (sizes > 1) if self.objective == "cells" else np.log2(sizes / before)
        )
        return gains.sum(axis=1) @ [dict(self.weight).get(name, 1) for name in case.names]


def sizes_of(rows):
    return np.array([[len(cell) for cell in row] for row in rows])


def optimum(case, wishes):
    """The best score, or None if no release meets the requirements."""
    found = releases(case, wishes.budget, wishes.allows)
    scores = wishes.scores(case, found.sizes)
    hopeful = np.flatnonzero(wishes.met(case, found.sizes, found.totals))
    for index in sorted(hopeful, key=scores.__getitem__, reverse=wishes.objective != "least"):
        if wishes.met_by(case, found.rows(index)):
            return float(scores[index])
    return None


def ranges(domain):
    return [frozenset(domain[a : b + 1]) for a, b in combinations(range(len(domain)), 2)]


def deducible(case, rows, budget=0):
    """`[row, column]`: the sets of a release on which all witnesses agree. The original has none.

    Rows are narrowed one after another, and tables with equal counts are kept as one, with the
    values that each cell has in any of them.
    """
    rules = case.rules(rows)
    is_rule = np.array([i in rules for i in case.implications])
    values = [(c, value) for c, domain in enumerate(case.domains) for value in domain]
    tables = {((0,) * 7 * int(is_rule.sum()), frozenset()): frozenset()}
    for index, row in enumerate(rows):
        known = [c for c in range(len(row)) if (index, c) not in case.unknown]
        longer = defaultdict(frozenset)
        for picked in product(*(sorted(row[c]) for c in known)):
            chosen = dict(zip(known, picked, strict=True))
            plain = tuple(
                frozenset([chosen[c]]) if c in chosen else row[c] for c in range(len(row))
            )
            adds = case.counts([plain])[0][is_rule].ravel().tolist()
            cells = {(index, c, value) for c, value in chosen.items()}
            for (totals, occurring), seen in tables.items():
                key = tuple(map(add, totals, adds)), occurring.union(chosen.items())
                longer[key] |= seen | cells
        tables = longer
    seen = set()
    for (totals, occurring), cells in tables.items():
        failing = ~case.possible(np.array(totals).reshape(-1, 7))
        if len(occurring) == len(values) and failing.sum() <= budget:
            seen |= cells
    ways = Counter((index, column) for index, column, _ in seen)
    sizes = sizes_of(rows)
    return np.array(
        [[ways[r, c] == 1 < n for c, n in enumerate(row)] for r, row in enumerate(sizes)]
    )
