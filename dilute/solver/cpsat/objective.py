"""CP-SAT's objective: the scores, with each cell that a quota lacks outweighing them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ortools.sat.python.cp_model import LinearExpr

from dilute.problem.allowed_sets import in_cell
from dilute.problem.scores import Scores, cell_score, range_odds
from dilute.solver.cpsat.variables import Variables

_FINE_SCALE = 10**5  # turns fractional scores into integers


class ModelObjective:
    """Its values are read as gains over the release that the variables are hinted with."""

    def __init__(self, variables: Variables, scores: Scores, met: Sequence[int]) -> None:
        scored = [*_option_scores(variables, scores), *_row_scores(variables, scores)]
        whole = all(float(score).is_integer() for score, _ in scored)
        self._scale = 1 if whole else _FINE_SCALE
        self._rounding = 0 if whole else len(variables.picks) / _FINE_SCALE
        terms = [(round(score * self._scale), literal) for score, literal in scored]
        self._least = sum(min(weight, 0) for weight, _ in terms)
        self._step = 1 + sum(abs(weight) for weight, _ in terms)
        terms += [(self._step, literal) for literal in met]
        self._start = sum(weight for weight, literal in terms if variables.hint(literal))
        self._start_met = sum(map(variables.hint, met))
        literals = [variables.model.get_bool_var_from_proto_index(literal) for _, literal in terms]
        variables.model.maximize(LinearExpr.weighted_sum(literals, [w for w, _ in terms]))

    def steps_gained(self, value: float) -> int:
        """The cells by which the shortfall is less, at this value or at most at this bound."""
        return (round(value) - self._least) // self._step - self._start_met

    def most_score_gained(self, bound: float, shortfall: int) -> float:
        """Among releases that make up the whole `shortfall`."""
        return (bound - self._start - shortfall * self._step) / self._scale + self._rounding


def _option_scores(variables: Variables, scores: Scores) -> Iterator[tuple[float, int]]:
    floor, true_value = variables.problem.floor, variables.problem.sets.true_value
    for (row, column), picks in variables.picks.items():
        members, profile = len(in_cell(floor.sup, floor.span(column), row)), scores.profile[row]
        for pick, decoys in zip(picks, variables.free[row, column], strict=True):
            if scores.range_width[column]:
                below = sum(decoy < true_value[row, column] for decoy in decoys)
                odds = range_odds.py_func(scores, row, column, below, len(decoys) - below)  # type: ignore[attr-defined]
            else:
                odds = sum(float(scores.odds[profile[column] + decoy]) for decoy in decoys)
            yield cell_score.py_func(scores, column, members, odds), pick  # type: ignore[attr-defined]


def _row_scores(variables: Variables, scores: Scores) -> Iterator[tuple[float, int]]:
    if not scores.per_row:
        return
    problem = variables.problem
    hidden, shown = problem.hidden(variables.base), problem.cells_with(variables.base.inf)
    hiders: dict[int, list[int]] = defaultdict(list)
    for (row, column), picks in variables.picks.items():
        if shown[row, column] and not hidden[row].any():
            hiders[row] += picks
    for picks in hiders.values():
        earned = variables.new(any(map(variables.hint, picks)))
        variables.require_any([~earned, *picks])
        yield scores.per_row, earned
