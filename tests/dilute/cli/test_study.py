import json
import subprocess
import sys

import pandas as pd
from click.testing import CliRunner

from dilute.cli.main import program
from tests.studying import PAPER, in_this_process


@in_this_process()
def test_a_killed_study_resumes_without_redoing_finished_points(tmp_path):
    arguments = ["study", str(PAPER), "--out", str(tmp_path), "--work-limit", "0.2", "--json"]
    arguments += ["--budget", "0,1,2,3"]
    command = [sys.executable, "-m", "dilute", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        news = next(line for line in first.stderr if not line.startswith("Compiling"))
        assert news.startswith("[1/4] budget 0: 13 cells hidden")
        first.kill()
    record = tmp_path / "points" / "budget-0" / "point.json"
    written = record.stat().st_mtime_ns

    second = CliRunner().invoke(program, arguments)
    summary = json.loads(second.stdout)
    assert (second.exit_code, len(summary["points"]), summary["failed"]) == (0, 4, 0)
    assert 1 <= summary["resumed"] < 4
    assert "[1/4] budget 0: 13 cells hidden (finished earlier)" in second.stderr
    assert record.stat().st_mtime_ns == written


@in_this_process()
def test_a_failed_point_is_recorded_beside_the_rest(tmp_path):
    arguments = ["study", str(PAPER), "--out", str(tmp_path), "--work-limit", "0.2"]
    result = CliRunner().invoke(program, [*arguments, "--support", "0.1,0.9"])
    assert result.exit_code == 1
    assert "support 0.9 failed: " in result.stdout
    assert "is private" in result.stdout
    results = pd.read_csv(tmp_path / "results.csv", dtype=str)
    assert (results.hidden_cells[0], results.status[1]) == ("13", "failed")
    assert "rule" in results.error[1]
