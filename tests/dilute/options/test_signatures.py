import inspect
import re
from pathlib import Path

import pytest
from mypy import api as mypy

import dilute
from dilute.cli.main import program
from dilute.options.signatures import KEYWORDS_FILE, keywords_source

USER_PROGRAM = """\
from pathlib import Path
from typing import Unpack

from dilute.options.keywords import OptimizeKeywords, StudyKeywords

def optimize(**options: Unpack[OptimizeKeywords]) -> None: ...
def study(**options: Unpack[StudyKeywords]) -> None: ...

optimize(decision="d", support=0.05, accuracy="90%", max_length="all", out=Path("r.csv"))
optimize(hide={"job": 0.5}, quasi=["age"], keep="sex", bins=4, time_limit=3, budget="min")
optimize(hide=["job"], hide_rows={"id": [7, 9]}, edges={"age": [30, 50]}, ordered="age")
study(budget=range(3), support=[0.05, 0.1], objective=["cells", "bits"])
optimize(timelimit=3)  # wrong
optimize(objective="cell")  # wrong
optimize(min_group="five")  # wrong
optimize(budget=[0, 1])  # wrong
"""


def test_the_written_keywords_are_those_of_the_options():
    stored = KEYWORDS_FILE.read_text(encoding="utf-8")
    assert stored == keywords_source(), "run: python -m dilute.options.signatures"


def test_mypy_tells_right_keywords_from_wrong(tmp_path, monkeypatch):
    # Checking `dilute.optimize` itself would analyse pandas and numba; .ci/run does that.
    (tmp_path / "user.py").write_text(USER_PROGRAM)
    config = "[mypy]\nfollow_imports = silent\n[mypy-dilute]\nfollow_imports = skip\n"
    (tmp_path / "mypy.ini").write_text(config)
    monkeypatch.setenv("MYPYPATH", str(Path(dilute.__file__).parents[1]))
    monkeypatch.chdir(tmp_path)
    report, _, _ = mypy.run(["user.py"])
    wrong = {n for n, line in enumerate(USER_PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"user.py:(\d+): error", report))) == wrong, report


@pytest.mark.parametrize("command", program.list_commands(None))
def test_a_function_shows_and_explains_every_option_of_its_command(command):
    function = getattr(dilute, command)
    flags = [p for p in program.get_command(None, command).params if p.param_type_name == "option"]
    parameters = inspect.signature(function).parameters
    for name in {flag.name for flag in flags} - {"as_json"}:
        assert parameters[name].kind is inspect.Parameter.KEYWORD_ONLY
        assert f"\n    {name}: " in function.__doc__
    assert f"{command.title()}Keywords" in str(function.__annotations__["options"])
