"""`dilute optimize`, as a user runs it."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import dilute
from dilute.cli.main import main
from tests.files import TABLE_1
from tests.optimizing import frame_of
from tests.widenings import planted_case

TABLE = "table.csv --decision D --as-is --support 0.1 --accuracy 1 --objective cells"
QUICKLY = f"{TABLE} --seed 0 --work-limit 0.01"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text(TABLE_1)


@pytest.fixture
def optimize(monkeypatch, capsys):
    """Run the command, and return its exit status, output and lines of errors."""

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["dilute", "optimize", *arguments.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        output, errors = capsys.readouterr()
        return ending.value.code or 0, output, errors.splitlines()

    return run


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_json_is_one_object_with_the_fixed_keys(optimize):
    status, output, _ = optimize(f"{TABLE} --seed 0 --work-limit 20 --out release.csv --json")
    expected = {"cells": 32, "hidden_cells": 13, "rules": 7, "unexpected_rules": 0}
    expected |= {"objective": 13, "bound": 13, "status": "optimal"}
    assert status == 0
    assert json.loads(output).items() >= expected.items()
    assert set(files()) == {
        "table.csv",
        "release.csv",
        "release.manifest.json",
        "release.readme.html",
    }
    assert dilute.verify("table.csv", "release.csv").valid


def test_the_summary_lists_unexpected_rules_and_the_public_files_keep_no_seed(optimize):
    _, output, _ = optimize(f"{TABLE} --seed 987654321 --work-limit 0.3 --budget 2 --out r.csv")
    unexpected = dilute.verify("table.csv", "r.csv").unexpected
    assert len(unexpected) == 2
    assert all(str(rule) in output for rule in unexpected)
    assert not any(b"987654321" in content for content in files().values())


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ("", "are for publication"),
        ("--keep-order", "are private"),
        ("--keep A --keep B --keep C --keep D", "do not publish"),
    ],
)
def test_the_summary_says_whether_the_files_may_be_published(optimize, options, verdict):
    status, output, _ = optimize(f"{QUICKLY} {options} --out release.csv")
    assert status == 0
    assert verdict in output.splitlines()[-1]


def test_a_search_that_hides_nothing_in_time_writes_nothing(optimize):
    status, _, errors = optimize(f"{TABLE} --seed 0 --work-limit 1e-9 --out release.csv")
    assert status == 1
    assert "nothing was hidden in time" in errors[-1]
    assert set(files()) == {"table.csv"}


def test_a_release_is_replaced_only_with_force(optimize):
    optimize(f"{QUICKLY} --keep A --keep B --keep C --keep D --out release.csv")
    before = files()
    status, _, (error,) = optimize(f"{QUICKLY} --out release.csv")
    assert (status, files()) == (2, before)
    assert "--force" in error
    assert "intersect" in error
    assert optimize(f"{TABLE} --seed 0 --work-limit 20 --out release.csv --force")[0] == 0
    assert files()["release.csv"] != before["release.csv"]


@pytest.mark.parametrize(
    "target", ["--out table.csv", "--out link.csv", "--out release.csv --report table.csv"]
)
def test_the_input_is_never_overwritten(optimize, target):
    Path("link.csv").symlink_to("table.csv")
    before = files()
    status, _, errors = optimize(f"{QUICKLY} {target} --force")
    assert (status, len(errors), files()) == (2, 1, before)


@pytest.mark.parametrize("target", ["--out groups.csv", "--out release.csv --report groups.csv"])
def test_a_hierarchy_is_an_input_too(optimize, target):
    Path("groups.csv").write_text("1;low\n2;low\n3;high\n")
    before = files()
    status, _, errors = optimize(f"{QUICKLY} --hierarchy A=groups.csv {target} --force")
    assert (status, len(errors), files()) == (2, 1, before)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--decision E", "--decision"),
        ("--support 2", "--support"),
        ("--support 0.9", "no rules"),
        ("--accuracy high", "--accuracy"),
        ("--min-z 0", "--min-z"),
        ("--min-z 1 --significance 0.05", "--significance"),
        ("--max-length 0", "--max-length"),
        ("--objective most", "--objective"),
        ("--budget=-1", "--budget"),
        ("--time-limit 0", "--time-limit"),
        ("--work-limit nan", "--work-limit"),
        ("--seed=-1", "--seed"),
        ("--hide E", "--hide"),
        ("--hide A=1.5", "--hide"),
        ("--hide A --keep A", "--keep"),
        ("--hide-rows A", "--hide-rows"),
        ("--hide-rows A=9", "--hide-rows"),
        ("--weight A=-1", "--weight"),
        ("--min-set 1", "--min-set"),
        ("--min-set 100000000000000000000", "--min-set"),
        ("--time-limit 1e999", "--time-limit"),
        pytest.param(f"--time-limit {10**400}/1", "--time-limit", id="a vast fraction"),
        ("--min-per-row 5", "--min-per-row"),
        ("--hierarchy A=missing.csv", "missing.csv"),
        ("--out missing/release.csv", "missing"),
        ("--report release.manifest.json", "--report"),
        ("--fast", "--fast"),
    ],
)
def test_a_bad_option_gets_one_line_and_leaves_no_file(optimize, options, named):
    status, output, (error,) = optimize(f"{TABLE} --out release.csv {options}")
    assert (status, output, set(files())) == (2, "", {"table.csv"})
    assert named in error


def test_the_release_needs_a_place(optimize):
    status, _, (error,) = optimize(TABLE)
    assert status == 2
    assert "--out" in error


def test_ctrl_c_still_writes_a_valid_release():
    frame_of(planted_case(0)).to_csv("large.csv", index=False)
    options = "large.csv --decision d --as-is --objective cells --seed 0 --work-limit 600 --json"
    command = [sys.executable, "-m", "dilute", "optimize", *options.split(), "--out", "release.csv"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert any("cells hidden" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=120)
        finally:
            process.kill()
    figures = json.loads(output)
    assert (process.returncode, figures["interrupted"], figures["status"]) == (0, True, "feasible")
    assert figures["hidden_cells"] > 0
    assert dilute.verify("large.csv", "release.csv").valid
