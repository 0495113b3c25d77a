"""The cuts that keep one implication impossible, or one rule certain."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dilute.solver.cpsat.variables import Count, Variables
from mining.blocks import NONE, Blocks
from mining.compiled import Codes, Ints
from mining.counts import ELSEWHERE, FREE, HITS, MISSES, count
from mining.thresholds import accuracy_surplus, passes

Implication = tuple[int, ...]  # the decision, then the condition
Inequality = tuple[Sequence[tuple[int, Count]], int]  # a weighted sum of counts, and its bound


class Cuts:
    """With `choose_waivers`, the solver may let up to the budget of implications be possible."""

    def __init__(self, variables: Variables, choose_waivers: bool) -> None:
        self.added = 0
        self._variables, self._problem = variables, variables.problem
        self._cutoffs = self._problem.cutoffs
        self._choose_waivers = choose_waivers
        self._waivers: dict[Implication, int] = {}

    def forbid(self, implications: Codes) -> None:
        """Each stays under the support or the accuracy. That is exact without a z-test."""
        outside = count(self._variables.outside, implications, z=False)
        waivers_before = len(self._waivers)
        for implication, counts in zip(_unpadded(implications), outside, strict=True):
            ways_out = self._failures(*self._best_case(implication, counts))
            self._require_one(ways_out, unless=self._waivers_over(implication))
        if len(self._waivers) > waivers_before:
            granted = Count(0, list(self._waivers.values()))
            self._variables.require_at_most([(1, granted)], min(self._problem.budget, granted.most))

    def forbid_as_in(self, release: Blocks, implications: Codes) -> None:
        """Under a z-test, rule out all counts at least as good as those that pass in `release`."""
        variables = self._variables
        outside, found = count(variables.outside, implications), count(release, implications)
        for implication, counts, now in zip(_unpadded(implications), outside, found, strict=True):
            decision, *condition = implication
            least_hits, most_misses, most_elsewhere = self._passing_box(now)
            hits, misses = self._best_case(implication, counts)
            sure = variables.count(0, [variables.inf(decision)])
            matching = variables.count(0, [*map(variables.sup, condition), variables.inf(decision)])
            unsure = [variables.sup(decision), variables.not_inf(decision)]
            forced = variables.count(0, [*map(variables.inf, condition), *unsure])
            forced_outside = counts[HITS] - counts[FREE] + counts[ELSEWHERE]
            self._require_one(
                [
                    ([(1, hits)], least_hits - 1),
                    ([(-1, misses)], -most_misses - 1),
                    ([(-1, sure), (1, matching)], int(counts[ELSEWHERE]) - most_elsewhere - 1),
                    (
                        [(-1, sure), (-1, forced)],
                        int(forced_outside) - least_hits - most_elsewhere - 1,
                    ),
                ]
            )

    def keep_certain(self, rules: Codes) -> None:
        """Each keeps its support and accuracy in the worst case."""
        variables = self._variables
        outside = count(variables.outside, rules, worst=True, z=False)
        for (decision, *condition), counts in zip(_unpadded(rules), outside, strict=True):
            hits = variables.count(counts[HITS], [*map(variables.inf, (decision, *condition))])
            others = [*map(variables.sup, condition), variables.not_inf(decision)]
            misses = variables.count(counts[MISSES], others)
            for failure in self._failures(hits, misses):
                self._require_one([_negated(failure)])

    def forbid_widenings_of(self, values: Sequence[int]) -> None:
        """The weakest cut: one of the options that these values pick must go."""
        picks = (pick for picks in self._variables.picks.values() for pick in picks)
        self._variables.require_any(~pick for pick in picks if values[pick])
        self.added += 1

    def _best_case(self, implication: Implication, outside: Ints) -> tuple[Count, Count]:
        variables, (decision, *condition) = self._variables, implication
        hits = variables.count(outside[HITS], [*map(variables.sup, implication)])
        others = [*map(variables.inf, condition), variables.not_sup(decision)]
        return hits, variables.count(outside[MISSES], others)

    def _failures(self, hits: Count, misses: Count) -> list[Inequality]:
        """Too little support, and too little accuracy."""
        per_hit, per_miss = (accuracy_surplus(self._cutoffs, *row) for row in ((1, 0), (0, 1)))
        unsupported = [(1, hits)], self._cutoffs.least_hits - 1
        return [unsupported, ([(per_hit, hits), (per_miss, misses)], -1)]

    def _passing_box(self, counts: Ints) -> tuple[int, int, int]:
        """Hits that pass, with as many misses and rows elsewhere as they can bear."""
        cutoffs, (hits, misses, elsewhere, _) = self._cutoffs, counts.tolist()
        while not passes(cutoffs, hits, misses, hits + elsewhere):
            hits -= 1
        while hits + elsewhere < cutoffs.rows and passes(
            cutoffs, hits, misses, hits + elsewhere + 1
        ):
            elsewhere += 1
        while passes(cutoffs, hits, misses + 1, hits + elsewhere):
            misses += 1
        return hits, misses, elsewhere

    def _require_one(self, ways: Sequence[Inequality], unless: Sequence[int] = ()) -> None:
        variables = self._variables
        if any(_extreme(terms, most=True) <= bound for terms, bound in ways):
            return
        ways = [(terms, bound) for terms, bound in ways if _extreme(terms, most=False) <= bound]
        self.added += 1
        if len(ways) == 1:
            variables.require_at_most(*ways[0], when=[~literal for literal in unless])
            return
        chosen = []
        for terms, bound in ways:
            holds = sum(weight * variables.hinted(part) for weight, part in terms) <= bound
            chosen.append(variables.new(holds))
            variables.require_at_most(terms, bound, when=chosen[-1:])
        variables.require_any([*chosen, *unless])

    def _waivers_over(self, implication: Implication) -> list[int]:
        if not self._choose_waivers:
            return []
        decision, *condition = implication
        general = (
            (decision, *subset)
            for length in range(1, len(condition) + 1)
            for subset in combinations(condition, length)
        )
        return [
            self._waiver(each)
            for each in general
            if not self._problem.displacing(np.array([each], np.int32))[0]
        ]

    def _waiver(self, implication: Implication) -> int:
        """A literal that makes the implication possible, so that its extensions are not rules."""
        if implication not in self._waivers:
            variables = self._variables
            outside = count(variables.outside, np.array([implication], np.int32), z=False)[0]
            waiver = self._waivers[implication] = variables.new(False)
            for failure in self._failures(*self._best_case(implication, outside)):
                variables.require_at_most(*_negated(failure), when=[waiver])
        return self._waivers[implication]


def _unpadded(implications: Codes) -> list[Implication]:
    return [tuple(number for number in row if number != NONE) for row in implications.tolist()]


def _negated(inequality: Inequality) -> Inequality:
    terms, bound = inequality
    return [(-weight, part) for weight, part in terms], -bound - 1


def _extreme(terms: Sequence[tuple[int, Count]], *, most: bool) -> int:
    return sum(
        weight * (part.most if (weight > 0) == most else part.least) for weight, part in terms
    )
