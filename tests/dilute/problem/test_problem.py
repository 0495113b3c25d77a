"""A problem scores and checks any widening as the oracle does."""

import random
from fractions import Fraction

import pytest

from dilute.problem.constraints import KeepCertain
from tests import widenings
from tests.audited import widen_at_random
from tests.bridge import to_implications
from tests.optimizing import problem_of, release_of
from tests.widenings import Wishes, random_case


@pytest.mark.parametrize("seed", range(24))
def test_random_widenings_are_scored_and_judged(seed):
    case = random_case(seed, rows=10, most=2**99, min_z=Fraction(1) if seed % 5 == 0 else None)
    wishes = Wishes("bits", budget=seed % 3, weight=(("d", 2.5),), keep_certain=seed % 7 < 2)
    constraints = [KeepCertain()] * wishes.keep_certain
    problem = problem_of(case, "bits", constraints, wishes.budget, dict(wishes.weight))
    rng, true = random.Random(seed), case.rules()
    for _ in range(10):
        rows = widen_at_random(rng, case.rows, rng.choice([0.1, 0.4]))
        release, found = release_of(problem, case, rows), case.rules(rows)
        sizes, totals = widenings.sizes_of(rows)[None], case.counts(rows).sum(axis=0)[None]
        within_budget = true <= found and len(found - true) <= wishes.budget
        assert problem.accepts(release) == (within_budget and wishes.met(case, sizes, totals)[0])
        assert to_implications(release, problem.unexpected(release)) == found - true
        solution = problem.solution(release, problem.scores)
        assert solution.hidden_cells == Wishes().scores(case, sizes)[0]
        assert solution.objective == pytest.approx(wishes.scores(case, sizes)[0])


@pytest.mark.parametrize("objective", ["cells", "bits"])
@pytest.mark.parametrize("seed", range(4))
def test_the_ceiling_is_the_score_of_a_blank_table(seed, objective):
    case = random_case(seed)
    blank = widenings.sizes_of([case.domains] * len(case.rows))[None]
    problem = problem_of(case, objective)
    ceiling = problem.ceiling(problem.scores)
    assert ceiling == pytest.approx(Wishes(objective).scores(case, blank)[0])
