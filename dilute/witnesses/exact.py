"""Witnesses from CP-SAT, for the small and tight tables on which the search gives up."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.random import Generator

from dilute.witnesses.candidate import Candidate, make_candidate
from dilute.witnesses.promises import Conditions
from dilute.witnesses.search import mend_with_restarts, waive_broken_rules
from mining.blocks import NONE, unpack
from mining.compiled import Bits, Codes, Ints
from mining.counts import HITS, MISSES, count, count_rows
from mining.table import UNKNOWN
from mining.thresholds import accuracy_surplus

PATIENCE = 200_000  # moves without progress before the search for a witness gives up
MOST_VARIABLES = 40_000  # building more takes over a second
WORK_LIMIT = 1.0  # CP-SAT's deterministic seconds, for all the questions put to one model


def find_witness(conditions: Conditions, table: Candidate, rng: Generator) -> Candidate:
    """A witness near the given table or, if none is found, a table that breaks some promises."""
    if mend_with_restarts(table, PATIENCE, rng):
        return table
    model = WitnessModel.if_small(conditions)
    return solve_for_witness(model, conditions, table, rng) if model else table


def solve_for_witness(
    model: WitnessModel, conditions: Conditions, hint: Candidate, rng: Generator
) -> Candidate:
    """CP-SAT's table, counted afresh and mended where it fails a z-test, or else the hint."""
    cells = model.solve(hint.cells)
    if cells is None:
        return hint
    table = make_candidate(conditions, cells)
    waive_broken_rules(table)
    mend_with_restarts(table, PATIENCE, rng)
    return table


class WitnessModel:
    """Every promise but the z-test. So all witnesses solve it, and "infeasible" is a proof."""

    @classmethod
    def if_small(cls, conditions: Conditions) -> WitnessModel | None:
        table, rules = conditions.widest, conditions.rules
        best, worst = (count(table, rules, worst=worst, z=False) for worst in (False, True))
        unsure = np.abs(best - worst)[:, [HITS, MISSES]].sum()
        members = count_rows(conditions.members & ~table.inf).sum()
        return cls(conditions) if unsure + members <= MOST_VARIABLES else None

    def __init__(self, conditions: Conditions) -> None:
        from ortools.sat.python import cp_model  # half a second that most runs need not pay

        self.is_infeasible = False
        self._conditions, self._model = conditions, cp_model.CpModel()
        self._work_left = WORK_LIMIT
        self._has: dict[tuple[int, int], Any] = {}  # by row and descriptor, in cells with a choice
        self._choose_one_member()
        self._meet_quotas()
        kept = [self._pass_rule(rule[rule != NONE].tolist()) for rule in conditions.rules]
        self._model.add(sum(kept) >= len(kept) - conditions.budget)

    def require_a_change(self, rows: Ints, descriptors: Codes) -> None:
        """At least one of these rows must do without its descriptor."""
        cells = zip(rows.tolist(), descriptors.tolist(), strict=True)
        self._model.add_bool_or([~self._has[cell] for cell in cells])

    def solve(self, hint: Codes) -> Codes | None:
        """The cells of a solution, or None if there is none or the work has run out."""
        from ortools.sat.python import cp_model

        if self._work_left <= 0:
            return None
        column_of = self._conditions.release.column_of
        self._model.clear_hints()  # type: ignore[no-untyped-call]
        for (row, descriptor), variable in self._has.items():
            self._model.add_hint(variable, bool(hint[row, column_of[descriptor]] == descriptor))
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_deterministic_time = self._work_left
        status = solver.solve(self._model)
        self._work_left -= solver.deterministic_time
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"the model of witnesses is invalid: {self._model.validate()}")
        self.is_infeasible = status == cp_model.INFEASIBLE
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return None
        cells = np.full_like(hint, UNKNOWN)
        for descriptor, sure in enumerate(self._conditions.widest.inf):
            cells[self._rows(sure), column_of[descriptor]] = descriptor
        for (row, descriptor), variable in self._has.items():
            if solver.boolean_value(variable):
                cells[row, column_of[descriptor]] = descriptor
        return cells

    def _rows(self, bits: Bits) -> list[int]:
        return np.flatnonzero(unpack(bits, self._conditions.release.rows)).tolist()

    def _choose_one_member(self) -> None:
        conditions, cells = self._conditions, dict[tuple[int, int], list[Any]]()
        for descriptor, column in enumerate(conditions.release.column_of.tolist()):
            for row in self._rows(conditions.members[descriptor] & conditions.wide[column]):
                self._has[row, descriptor] = self._model.new_bool_var("")
                cells.setdefault((row, column), []).append(self._has[row, descriptor])
        for members in cells.values():
            self._model.add_exactly_one(members)

    def _meet_quotas(self) -> None:
        quotas, release = self._conditions.quotas, self._conditions.release
        sure = unpack(self._conditions.widest.inf, release.rows)
        for quota, column in enumerate(quotas.column.tolist()):
            rows, span = range(quotas.first[quota], quotas.end[quota]), release.span(column)
            caps = quotas.caps[quotas.offset[quota] + span.start :][: span.stop - span.start]
            shown = np.minimum(sure[span, rows.start : rows.stop].sum(axis=1), caps)
            if shown.sum() >= quotas.need[quota]:
                continue
            gains = []
            for value in np.flatnonzero(shown < caps).tolist():
                gains.append(self._model.new_int_var(0, int(caps[value] - shown[value]), ""))
                having = (self._has.get((row, span.start + value), 0) for row in rows)
                self._model.add(gains[-1] <= sum(having))
            self._model.add(sum(gains) >= int(quotas.need[quota] - shown.sum()))

    def _pass_rule(self, rule: list[int]) -> Any:
        """A literal that makes the rule pass."""
        conditions, model, table = self._conditions, self._model, self._conditions.widest
        decision, *condition = rule
        surely = conditions.blocks(table.inf).sup
        sure_hits = np.bitwise_and.reduce(surely[rule])
        sure_misses = np.bitwise_and.reduce(table.inf[condition]) & ~table.sup[decision]
        hits: Any = int(count_rows(sure_hits))
        misses: Any = int(count_rows(sure_misses))
        for row in self._rows(np.bitwise_and.reduce(table.sup[rule]) & ~sure_hits):
            hit = model.new_bool_var("")
            model.add_bool_and(self._choices(row, rule)).only_enforce_if(hit)
            hits += hit
        may_miss = np.bitwise_and.reduce(conditions.members[condition]) & ~surely[decision]
        for row in self._rows(may_miss & ~sure_misses):
            miss = model.new_bool_var("")
            unmatched = [~literal for literal in self._choices(row, condition)]
            model.add_bool_or([miss, *unmatched, *self._choices(row, [decision])])
            misses += miss
        cutoffs, is_kept = conditions.cutoffs, model.new_bool_var("")
        model.add(hits >= cutoffs.least_hits).only_enforce_if(is_kept)
        model.add(accuracy_surplus(cutoffs, hits, misses) >= 0).only_enforce_if(is_kept)
        return is_kept

    def _choices(self, row: int, descriptors: list[int]) -> list[Any]:
        return [self._has[row, d] for d in descriptors if (row, d) in self._has]
