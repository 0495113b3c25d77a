"""A search for thresholds that give a useful number of rules."""

import heapq
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

import numpy as np

from dilute.errors import named
from dilute.options.thresholds import ThresholdOptions
from dilute.preparation.identifiers import SMALL_TABLE
from dilute.preparation.recoding import count_values
from mining.apriori import TooManyImplicationsError, minimal_rules
from mining.blocks import Blocks
from mining.compiled import Ints
from mining.table import Column, Table
from mining.thresholds import Thresholds

USEFUL = range(5, 101)  # rules: enough to say something, few enough to read

# Each choice with how far it strays from the defaults. Weak rules stray further than rare ones.
_SUPPORTS = {"0.05": 0, "0.1": 1, "0.02": 1.5, "0.2": 2, "0.3": 3, "0.01": 3, "0.5": 5, "0.005": 6}
_ACCURACIES = {"0.8": 0, "0.9": 1, "0.95": 2, "0.99": 3, "1": 3.5, "0.7": 3.75, "0.6": 5, "0.5": 7}
_ACCURACIES |= {"0.4": 9, "0.3": 11, "0.2": 13, "0.1": 15}
_SHORTER = 2.75  # for each condition less
_NO_BETTER_THAN_GUESSING = 4

# Rules for a rarer decision need a low accuracy, and then a high z to keep the others few.
_COMMON_DECISION = 0.1  # of the rows
_RULES_EACH = (3, 1)  # wanted for each common decision, and settled for
_USUAL = {"accuracy": Fraction("0.5"), "support": Fraction("0.02")}  # below, rules say too little
_Z_STEPS = (3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300)
_HIGHER_Z = 0.5  # how far each step strays
_MOST_TRIALS = 60

_MARGIN = Fraction("0.05")  # by which a rule's accuracy should beat guessing
_LEAST_HITS = 3
_SAMPLE = 20_000  # rows
_MOST_WORK = 300_000_000  # words read in one trial
_OVERHEAD = 50  # what an implication costs apart from its rows, in words


@dataclass(frozen=True)
class Suggestion:
    thresholds: Thresholds
    rules: int

    def settings(self) -> dict[str, float | int | str]:
        """The thresholds as option values."""
        chosen = self.thresholds
        shares = {"support": chosen.support, "accuracy": chosen.accuracy, "min_z": chosen.min_z}
        numbers = {name: _plain(value) for name, value in shares.items() if value is not None}
        return numbers | {"max_length": chosen.max_length or "all"}

    def __str__(self) -> str:
        options = " ".join(named(name, value) for name, value in self.settings().items())
        return f"{options} gives {self.rules:,} rule{'s' * (self.rules != 1)}"


def commonest_decision(decision: Column) -> tuple[str, Fraction]:
    """The commonest value, and its share of the rows whose decision is known."""
    counts = np.bincount(decision.codes[decision.single], minlength=len(decision.domain))
    if not counts.any():
        return "?", Fraction(0)
    return decision.domain[counts.argmax()], Fraction(int(counts.max()), int(counts.sum()))


def suggest(
    table: Table, decision: str, start: Thresholds, fixed: Collection[str] = ()
) -> Suggestion | None:
    """The most ordinary thresholds with a useful number of rules, or else the nearest miss.

    Those with rules for every common decision come first. The fields of `start` named in `fixed`
    stay as they are. None if nothing tried gives a rule.
    """
    blocks = sample = Blocks.of(table, decision)
    if len(table) > _SAMPLE:
        rows = np.random.default_rng(0).choice(len(table), _SAMPLE, replace=False)
        sample = Blocks.of(table.take(rows), decision)
    kept = {name: getattr(start, name) for name in fixed}
    _, baseline = commonest_decision(table[decision])
    costs = _candidates(len(table), baseline, _affordable_length(sample))
    costs = {replace(c, **kept): costs[c] for c in sorted(costs, key=costs.__getitem__)[::-1]}
    count = _Counter(sample, len(table))
    common = count_values(table[decision]) >= _COMMON_DECISION * len(table)
    usual = {c: cost for c, cost in costs.items() if _is_usual(c, fixed)}
    for each in _RULES_EACH:
        tried = _try(count, usual, each * common, raise_z="min_z" not in fixed)
        if any(found.rules in USEFUL for found in tried):
            break
    else:
        tried = _try(count, costs, 0 * common, raise_z=False)
    for found in sorted(tried, key=lambda found: _distance_from_useful(found.rules)):
        counts = _Counter(blocks, len(table))(found.thresholds)
        if counts is not None and counts.any():
            return replace(found, rules=int(counts.sum()))
    return None


@dataclass(frozen=True, eq=False)
class _Counter:
    """Counts each decision's rules in a sample of `rows` rows. None if they are too many."""

    sample: Blocks
    rows: int

    def __call__(self, thresholds: Thresholds) -> Ints | None:
        if thresholds.min_z and self.sample.rows < self.rows:
            in_sample = thresholds.min_z * math.sqrt(self.sample.rows / self.rows)
            thresholds = replace(thresholds, min_z=Fraction(math.ceil(in_sample * 100), 100))
        try:
            rules = minimal_rules(self.sample, thresholds)
        except TooManyImplicationsError:
            return None
        decisions = self.sample.span(len(self.sample.columns) - 1)
        return np.bincount(rules[:, 0], minlength=decisions.stop)[decisions]


def _try(
    count: _Counter, costs: dict[Thresholds, float], needed: Ints, *, raise_z: bool
) -> list[Suggestion]:
    """The candidates with the rules `needed` for each decision, up to the first useful one."""
    queue = [(cost, index, candidate) for index, (candidate, cost) in enumerate(costs.items())]
    heapq.heapify(queue)
    tried: list[Suggestion] = []
    barren: list[Thresholds] = []
    while queue and not (needed.any() and len(tried) + len(barren) >= _MOST_TRIALS):
        cost, index, thresholds = heapq.heappop(queue)
        if any(_is_stricter(thresholds, other) for other in barren):
            continue
        if (counts := count(thresholds)) is None:
            continue
        if not (counts.any() and (counts >= needed).all()):
            barren.append(thresholds)
            continue
        tried.append(Suggestion(thresholds, rules := int(counts.sum())))
        if rules in USEFUL:
            break
        higher = [z for z in _Z_STEPS if z > (thresholds.min_z or 0)]
        if raise_z and higher and rules > USEFUL[-1]:
            stricter = replace(thresholds, min_z=Fraction(higher[0]))
            heapq.heappush(queue, (cost + _HIGHER_Z, index, stricter))
    return tried


def _is_usual(thresholds: Thresholds, fixed: Collection[str]) -> bool:
    return all(name in fixed or getattr(thresholds, name) >= low for name, low in _USUAL.items())


def _affordable_length(blocks: Blocks) -> int:
    """On a wide table, dozens of trials with long rules would take minutes."""
    descriptors, words = blocks.inf.shape
    work = len(blocks.columns[-1].domain) * (words + _OVERHEAD)
    return next((n for n in (3, 2) if math.comb(descriptors, n) * work <= _MOST_WORK), 1)


def _candidates(rows: int, baseline: Fraction, longest: int) -> dict[Thresholds, float]:
    """Thresholds, each with how far it strays from the defaults."""
    least_hits = min(_LEAST_HITS, math.ceil(rows / 10) + 1, rows // 2)
    costs = {}
    for support, accuracy, length in product(_SUPPORTS, _ACCURACIES, range(longest, 0, -1)):
        share, least = Fraction(support), Fraction(accuracy)
        if math.ceil(share * rows) >= least_hits:
            thresholds = Thresholds(share, least, _z_for(rows, least, baseline), length)
            cost = _SUPPORTS[support] + _ACCURACIES[accuracy] + _SHORTER * (3 - length)
            costs[thresholds] = cost + _NO_BETTER_THAN_GUESSING * (least <= baseline)
    return costs


def _z_for(rows: int, accuracy: Fraction, baseline: Fraction) -> Fraction | None:
    """Where guessing the commonest decision would nearly pass, only z tells rules from noise."""
    if rows <= SMALL_TABLE:
        return None if accuracy > baseline else Fraction(2)  # few rows reach no higher z
    is_skewed = baseline >= ThresholdOptions.accuracy
    return Fraction(3) if is_skewed or accuracy < baseline + _MARGIN else None


def _is_stricter(first: Thresholds, second: Thresholds) -> bool:
    return (
        first.support >= second.support
        and first.accuracy >= second.accuracy
        and (first.min_z or 0) >= (second.min_z or 0)
        and (first.max_length or math.inf) <= (second.max_length or math.inf)
    )


def _distance_from_useful(rules: int) -> float:
    return max(USEFUL[0] / rules, rules / USEFUL[-1], 1)


def _plain(number: Fraction) -> float | int | str:
    """As a person would write it, and exactly."""
    if number.denominator == 1:
        return int(number)
    return float(number) if Fraction(str(float(number))) == number else str(number)
