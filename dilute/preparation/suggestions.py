"""A search for thresholds that give a useful number of rules."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

import numpy as np

from dilute.errors import spelling
from dilute.options.thresholds import ThresholdOptions
from dilute.preparation.identifiers import SMALL_TABLE
from mining.apriori import TooManyImplicationsError, minimal_rules
from mining.blocks import Blocks
from mining.table import Column, Table
from mining.thresholds import Thresholds

USEFUL = range(5, 101)  # rules: enough to say something, few enough to read

# Each choice with how far it strays from the defaults. Weak rules stray further than rare ones.
_SUPPORTS = {"0.05": 0, "0.1": 1, "0.02": 1.5, "0.2": 2, "0.3": 3, "0.01": 3, "0.5": 5, "0.005": 6}
_ACCURACIES = {"0.8": 0, "0.9": 1, "0.95": 2, "0.99": 3, "1": 3.5, "0.7": 3.75, "0.6": 5, "0.5": 7}
_ACCURACIES |= {"0.4": 9, "0.3": 11, "0.2": 13, "0.1": 15}
_SHORTER = 2.75  # for each condition less
_NO_BETTER_THAN_GUESSING = 4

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
        options = " ".join(f"{spelling(name)} {value}" for name, value in self.settings().items())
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

    The fields of `start` named in `fixed` stay as they are. None if nothing tried gives a rule.
    """
    blocks = sample = Blocks.of(table, decision)
    if len(table) > _SAMPLE:
        rows = np.random.default_rng(0).choice(len(table), _SAMPLE, replace=False)
        sample = Blocks.of(table.take(rows), decision)
    kept = {name: getattr(start, name) for name in fixed}
    _, baseline = commonest_decision(table[decision])
    candidates = _candidates(len(table), baseline, _affordable_length(sample))
    tried = _try(sample, dict.fromkeys(replace(candidate, **kept) for candidate in candidates))
    for found in sorted(tried, key=lambda found: _distance_from_useful(found.rules)):
        if rules := found.rules if sample is blocks else _count_rules(blocks, found.thresholds):
            return replace(found, rules=rules)
    return None


def _try(sample: Blocks, candidates: Iterable[Thresholds]) -> list[Suggestion]:
    """The candidates that give rules, up to the first that gives a useful number."""
    tried = []
    barren: list[Thresholds] = []
    for thresholds in candidates:
        if any(_is_stricter(thresholds, other) for other in barren):
            continue
        rules = _count_rules(sample, thresholds)
        if rules == 0:
            barren.append(thresholds)
        elif rules:
            tried.append(Suggestion(thresholds, rules))
            if rules in USEFUL:
                break
    return tried


def _affordable_length(blocks: Blocks) -> int:
    """On a wide table, dozens of trials with long rules would take minutes."""
    descriptors, words = blocks.inf.shape
    work = len(blocks.columns[-1].domain) * (words + _OVERHEAD)
    return next((n for n in (3, 2) if math.comb(descriptors, n) * work <= _MOST_WORK), 1)


def _candidates(rows: int, baseline: Fraction, longest: int) -> list[Thresholds]:
    """Thresholds, the most ordinary first."""
    least_hits = min(_LEAST_HITS, math.ceil(rows / 10) + 1, rows // 2)
    costs = {}
    for support, accuracy, length in product(_SUPPORTS, _ACCURACIES, range(longest, 0, -1)):
        share, least = Fraction(support), Fraction(accuracy)
        if math.ceil(share * rows) >= least_hits:
            thresholds = Thresholds(share, least, _z_for(rows, least, baseline), length)
            cost = _SUPPORTS[support] + _ACCURACIES[accuracy] + _SHORTER * (3 - length)
            costs[thresholds] = cost + _NO_BETTER_THAN_GUESSING * (least <= baseline)
    return sorted(costs, key=costs.__getitem__)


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


def _count_rules(blocks: Blocks, thresholds: Thresholds) -> int | None:
    try:
        return len(minimal_rules(blocks, thresholds))
    except TooManyImplicationsError:
        return None


def _distance_from_useful(rules: int) -> float:
    return max(USEFUL[0] / rules, rules / USEFUL[-1], 1)


def _plain(number: Fraction) -> float | int | str:
    """As a person would write it, and exactly."""
    if number.denominator == 1:
        return int(number)
    return float(number) if Fraction(str(float(number))) == number else str(number)
