"""`dilute.optimize`: the paper's table, seeds, warm starts, and the files that it writes."""

from dataclasses import replace

import pytest

import dilute
from dilute.api.optimize.api import run
from dilute.api.optimize.warm_start import WarmStart
from dilute.errors import RequirementError
from dilute.options.optimize import OptimizeOptions
from tests.optimizing import assert_sound, optimize, options_of
from tests.studying import PAPER
from tests.widenings import Wishes, planted_case

CASE = planted_case(0, 100)


def test_table_1_has_7_rules_and_13_cells_to_hide():
    result = dilute.optimize(PAPER, seed=0, work_limit=20)
    assert (result.cells, result.rules, result.unexpected_rules) == (32, 7, 0)
    assert (result.hidden_cells, result.objective, result.bound) == (13, 13, 13)
    assert result.status == "optimal"
    assert sum(phase.gained_cells for phase in result.phases) == 13
    assert result.release.map(lambda cell: cell.startswith("{")).sum(axis=None) == 13


def test_an_impossible_requirement_says_how_far_it_got_and_writes_nothing(tmp_path):
    files = {"out": tmp_path / "release.csv", "report": tmp_path / "report.html"}
    with pytest.raises(RequirementError) as refusal:
        dilute.optimize(PAPER, hide=["D"], seed=0, work_limit=0.5, **files)
    refusal.match(r"proved impossible.* \d of the 8 cells to hide in 'D'.*Near-rules.* => ")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("rows", "wishes"),
    [(30, Wishes("bits")), (100, Wishes("cells", budget=2)), (100, Wishes("uncertainty"))],
)
def test_a_seed_and_a_work_limit_repeat_a_run_byte_for_byte(rows, wishes, tmp_path):
    def written(name, seed):
        (folder := tmp_path / name).mkdir()
        options = {"out": folder / "release.csv", "seed": seed, "work_limit": 0.3}
        result = optimize(planted_case(0, rows), wishes, **options)
        return {path.name: path.read_bytes() for path in folder.iterdir()}, result.bound

    assert written("first", 1) == written("again", 1) != written("other", 2)


def test_no_seed_draws_a_fresh_one_that_repeats_the_run():
    def optimized(**seed):
        return optimize(CASE, Wishes(), work_limit=0.1, **seed)

    first, second = optimized(seed=None), optimized(seed=None)
    assert first.seed != second.seed
    assert not first.release.equals(second.release)
    assert first.release.equals(optimized(seed=first.seed).release)


def restarted(earlier, case, wishes):
    options = OptimizeOptions.parse(options_of(case, wishes) | {"seed": 1, "work_limit": 0.01})
    warm = WarmStart.from_bytes(earlier.warm_start.to_bytes())
    result = run(earlier.prepared, options, warm=warm)
    assert_sound(case, wishes, result)
    return result


@pytest.mark.parametrize("objective", ["cells", "bits", "uncertainty"])
def test_a_warm_start_never_ends_lower_and_is_repaired_for_other_thresholds(objective):
    earlier = optimize(CASE, Wishes(objective), work_limit=0.2)
    for budget in 0, 2:
        later = restarted(earlier, CASE, Wishes(objective, budget))
        if objective == "uncertainty":  # each run has a reader, and so scores, of its own
            assert later.hidden_cells >= earlier.hidden_cells * 0.99
        else:
            assert later.objective >= earlier.objective - 1e-6
        if objective != "uncertainty":  # whose reader is refitted, so that scores do not compare
            assert later.objective >= earlier.objective - 1e-6
    restarted(earlier, replace(CASE, support=CASE.support / 2), Wishes(objective))
