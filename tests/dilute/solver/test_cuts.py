"""CP-SAT's cuts against enumeration: which releases of a tiny table they leave."""

from fractions import Fraction
from itertools import product

import pytest
from ortools.sat.python import cp_model

from dilute.problem.constraints import KeepCertain
from dilute.solver.cpsat.cuts import Cuts
from dilute.solver.cpsat.variables import Variables
from tests.optimizing import codes_of, problem_of, release_of, rows_of
from tests.widenings import random_case, supersets


def tiny(seed, **thresholds):
    return random_case(seed, sizes=(2, 2, 2), wide=0.1, most=2**99, **thresholds)


def free_rows(case):
    return range(len(case.rows) - 3, len(case.rows))


def every_release(case):
    choices = [
        list(product(*map(supersets, row, case.domains))) if index in free_rows(case) else [row]
        for index, row in enumerate(case.rows)
    ]
    return set(product(*choices))


def left_by(case, problem, add_cuts):
    """The releases, widened only in the free rows, that satisfy the model."""
    free = {
        (row, column): options
        for row, column in product(free_rows(case), range(len(case.names)))
        if (options := list(problem.sets.decoy_sets(row, column, 1, wide_sets=True)))
    }
    variables, found = Variables(cp_model.CpModel(), problem, problem.original, free), set()
    add_cuts(Cuts(variables, choose_waivers=False))

    class Collect(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add(tuple(rows_of(variables.release(list(self.response_proto.solution)))))

    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    solver.solve(variables.model, Collect())
    return found


def failing_implications(case):
    return [each for each in case.implications if each not in case.passing(case.rows)]


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_a_cut_leaves_exactly_the_releases_where_its_implication_is_impossible(seed):
    case = tiny(seed)
    problem, releases, cut_some = problem_of(case), every_release(case), False
    passing = {rows: case.passing(rows) for rows in releases}
    for implication in failing_implications(case)[:3]:
        codes = codes_of(problem, [implication])
        left = left_by(case, problem, lambda cuts, codes=codes: cuts.forbid(codes))
        assert left == {rows for rows in releases if implication not in passing[rows]}
        cut_some |= left != releases
    assert cut_some


@pytest.mark.parametrize("seed", range(3))
def test_a_cut_for_z_excludes_its_release_and_none_where_the_implication_is_impossible(seed):
    case = tiny(seed, min_z=Fraction(1))
    problem, failing = problem_of(case), set(failing_implications(case))
    passing = {rows: case.passing(rows) & failing for rows in every_release(case)}
    culprit = min(
        (rows for rows in passing if passing[rows]),
        key=lambda rows: [list(map(sorted, row)) for row in rows],
    )
    implication = next(each for each in case.implications if each in passing[culprit])
    release, codes = release_of(problem, case, culprit), codes_of(problem, [implication])
    left = left_by(case, problem, lambda cuts: cuts.forbid_as_in(release, codes))
    assert culprit not in left
    assert left >= {rows for rows in passing if implication not in passing[rows]}


@pytest.mark.parametrize("seed", [1, 4])
def test_certain_rules_stay_certain_in_exactly_the_releases_left(seed):
    case = tiny(seed)
    problem, certain = problem_of(case, constraints=[KeepCertain()]), case.rules(certain=True)
    releases = every_release(case)
    left = left_by(case, problem, lambda cuts: cuts.keep_certain(problem.certain))
    assert left == {rows for rows in releases if certain <= case.passing(rows, certain=True)}
    assert left != releases
