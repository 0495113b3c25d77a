"""Scheduling and the folder, with tasks that only note where they started."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from dilute.errors import InputError, RequirementError
from dilute.studies.folder import open_folder
from dilute.studies.plan import plan
from dilute.studies.points import RELEASE, WARM_START, Failed, Solved
from dilute.studies.schedule import run_points
from dilute.studies.workers import Workers, local
from tests.studying import figures, inputs


def trail(budget, warm_start, failing):
    """The release lists the budgets that led to it."""
    if budget in failing:
        raise RequirementError("not reached")
    text = (warm_start or b"") + str(budget).encode()
    return Solved(figures(budget), 0, {RELEASE: text, WARM_START: text}, {"dilute": "9"})


def run(path, budgets, *, failing=(), support=0.1, force=False):
    def task_for(point, warm_start):
        return partial(trail, point.values["budget"], warm_start, failing)

    with (
        open_folder(path, inputs(support=support), force=force) as folder,
        ThreadPoolExecutor() as pool,
    ):
        return list(
            run_points(plan({"budget": budgets}), task_for, Workers(pool.submit, 2), folder)
        )


def trails(outcomes):
    return [
        o.error if isinstance(o, Failed) else (o.folder / RELEASE).read_text() for o in outcomes
    ]


def resumed(outcomes):
    return [outcome.resumed for outcome in outcomes]


def test_a_failed_point_passes_its_start_on_and_is_tried_again(tmp_path):
    assert trails(run(tmp_path, (0, 1, 2), failing=[1])) == ["0", "not reached", "02"]
    assert trails(run(tmp_path, (0, 1, 2))) == ["0", "01", "012"]


def test_a_longer_list_reuses_the_finished_points(tmp_path):
    run(tmp_path, (0, 1))
    assert resumed(run(tmp_path, (0, 1, 2))) == [True, True, False]


def test_a_point_with_a_new_start_is_made_again_beside_the_old_release(tmp_path):
    before = run(tmp_path, (0, 2))
    assert trails(run(tmp_path, (0, 1, 2))) == ["0", "01", "012"]
    assert trails(before) == ["0", "02"]
    assert resumed(run(tmp_path, (0, 2))) == [True, True]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (WARM_START, "0", "9"),
        ("point.json", "{", "["),
        pytest.param("point.json", "{", "[" * 100_000, id="nested"),
        ("point.json", '"digest": "', '"digest": "0'),
        ("point.json", '"hidden_cells": 500', '"hidden_cells": "many"'),
    ],
)
def test_a_damaged_point_is_made_again_beside_its_release(tmp_path, name, old, new):
    folder = run(tmp_path, (0, 1))[1].folder
    (folder / name).write_text((folder / name).read_text().replace(old, new, 1))
    written = (folder / RELEASE).stat().st_ino
    again = run(tmp_path, (0, 1))
    assert (resumed(again), trails(again)) == ([True, False], ["0", "01"])
    assert (again[1].folder.name, (folder / RELEASE).stat().st_ino) == ("budget-1_take-2", written)
    assert [(o.resumed, o.versions["dilute"]) for o in run(tmp_path, (0, 1))] == [(True, "9")] * 2


def test_changed_inputs_are_named_and_replace_the_study_only_by_force(tmp_path):
    before = run(tmp_path, (0, 1))
    with pytest.raises(InputError, match=r"changed: support\).*force=True"):
        run(tmp_path, (0, 1), support=0.2)
    run(tmp_path, (0,), support=0.2, force=True, failing=[0])
    assert trails(before) == ["0", "01"]
    assert resumed(run(tmp_path, (0,), support=0.2, force=True)) == [False]
    assert not before[1].folder.exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "mine", "holds other files"),
        ("study.json", '{"dilute_study": 3, "inputs": {}}', "from a later dilute"),
    ],
)
def test_not_even_force_takes_over_another_folder(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        run(tmp_path, (0,), force=True)
    assert (tmp_path / name).read_text() == text


def test_one_folder_takes_one_study_at_a_time(tmp_path):
    with (
        open_folder(tmp_path, inputs(), force=False),
        pytest.raises(InputError, match="is running"),
    ):
        run(tmp_path, (0,))


def test_a_crashed_process_costs_one_point(tmp_path):
    solved = Solved(figures(1), 0, {WARM_START: b""}, {})

    def task_for(point, _warm_start):
        return partial(os._exit, 9) if str(point) == "budget 1, seed 0" else lambda: solved

    points = plan({"budget": (0, 1, 2), "seed": (0, 1)})
    with open_folder(tmp_path, inputs(), force=False) as folder, local(2) as workers:
        outcomes = list(run_points(points, task_for, workers, folder))
    assert [str(o.point) for o in outcomes if isinstance(o, Failed)] == ["budget 1, seed 0"]
    assert len(outcomes) == 6
