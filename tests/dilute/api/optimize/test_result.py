"""A result: saving it later, what it shows, and watching or stopping the run that makes it."""

import signal
import threading
from pathlib import Path

import pandas as pd
import pytest

import dilute
from dilute.api.optimize import api

CLINIC = Path(dilute.__file__).parents[1] / "models" / "clinic.csv"
RULES = {"decision": "diagnosis", "support": 0.1, "max_length": 2, "seed": 987654321}
CELLS = RULES | {"objective": "cells"}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    table = tmp_path_factory.mktemp("input") / "clinic.csv"
    pd.read_csv(CLINIC).rename(columns={"sex": "<b>sex"}).to_csv(table, index=False)
    wishes = {"quasi": ["age", "<b>sex"], "sensitive": "Smoker", "hide": {"job": 0.1}}
    return dilute.optimize(table, **RULES, **wishes, publish_counts=True, work_limit=0.3)


def test_it_saves_the_release_that_it_holds_with_a_report_of_its_requirements(result, tmp_path):
    paths = result.save(tmp_path / "r.csv", report=tmp_path / "report.html")
    assert set(paths) == set(tmp_path.iterdir())
    assert dilute.verify(result.inputs[0], tmp_path / "r.csv")
    assert dilute.read_release(tmp_path / "r.csv").manifest.counts
    assert (tmp_path / "r.csv").read_text() == result.release.to_csv(index=False)
    assert "is hidden and cannot be worked out" in (tmp_path / "report.html").read_text()


def test_saving_replaces_neither_a_release_nor_the_input(result, tmp_path):
    result.save(tmp_path / "r.csv")
    with pytest.raises(dilute.InputError, match="force=True"):
        result.save(tmp_path / "r.csv")
    before = result.inputs[0].read_bytes()
    with pytest.raises(dilute.InputError):
        result.save(result.inputs[0], force=True)
    assert result.inputs[0].read_bytes() == before


def test_its_summary_has_the_groups_that_were_reached(result):
    smallest = result.release.groupby(["age", "<b>sex"]).size().min()
    assert result.groups.smallest == result.audit().stated_groups.smallest == smallest >= 5
    page = result._repr_html_()
    assert f"alike in age and &lt;b&gt;sex has at least {smallest} rows" in page
    assert "right about diagnosis" in page
    assert "right about smoker" in page
    assert "None of the hidden cells can be deduced" in page
    assert "there is no bound" in page


def test_no_repr_holds_private_data(result):
    shown = [result._repr_html_(), repr(result)]
    shown += [repr(part) for part in (result.published, result.prepared, result.warm_start)]
    shown += [repr(part) for part in (result.options, result.widened, result.prepared.raw)]
    assert not any("987654321" in text or "SYN-" in text or "array(" in text for text in shown)


def test_a_release_without_groups_says_so_and_counts_its_deducible_cells():
    result = dilute.optimize(CLINIC.with_name("paper.toml"), seed=0, work_limit=20)
    assert result.deducible_cells == result.audit().deducible_cells > 0
    assert "identity is protected: for that, give quasi" in result._repr_html_()
    assert "proved optimal" in result._repr_html_()


@pytest.mark.parametrize("wish", [{"min_group": 3}, {"quasi": "age", "min_diversity": 2}])
def test_a_wish_for_groups_is_never_ignored(wish):
    with pytest.raises(dilute.InputError, match=r"quasi|sensitive"):
        dilute.optimize(CLINIC, **RULES, **wish)


def test_progress_is_truthful_and_the_run_can_be_stopped():
    seen, stop = [], threading.Event()

    def watch(progress):
        seen.append(progress)
        if progress.hidden_cells:
            stop.set()

    result = dilute.optimize(CLINIC, **CELLS, work_limit=1e6, on_progress=watch, stop=stop)
    assert seen[0] == dilute.Progress("reading the table")
    assert not any(progress.hidden_cells == 0 for progress in seen)
    assert result.interrupted
    assert result.hidden_cells
    with pytest.raises(dilute.DiluteError, match="stopped before anything was hidden"):
        dilute.optimize(CLINIC, **CELLS, stop=stop)


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def test_ctrl_c_ends_the_search_under_a_hosts_own_handler_and_leaves_that_in_place():
    pressed, handlers = threading.Lock(), set()

    def hosts(*_):
        raise KeyboardInterrupt

    def watch(progress):
        handlers.add(signal.getsignal(signal.SIGINT))
        if progress.hidden_cells and pressed.acquire(blocking=False):
            press_ctrl_c()

    usual = signal.signal(signal.SIGINT, hosts)
    try:
        result = dilute.optimize(CLINIC, **CELLS, work_limit=1e6, on_progress=watch)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert result.interrupted
    assert handlers == {hosts}


def test_ctrl_c_before_the_search_does_not_wait_and_writes_nothing(monkeypatch, tmp_path):
    carry_on = threading.Event()

    def load_for_ever(*_):
        press_ctrl_c()
        carry_on.wait()
        raise dilute.InputError("too late")

    monkeypatch.setattr(api, "load", load_for_ever)
    with pytest.raises(KeyboardInterrupt):
        dilute.optimize(CLINIC, **CELLS, out=tmp_path / "r.csv")
    carry_on.set()
    assert not list(tmp_path.iterdir())
