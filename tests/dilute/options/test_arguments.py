import pytest

from dilute.cli.optimize import optimize
from dilute.options.arguments import arguments
from dilute.options.optimize import OptimizeOptions


@pytest.mark.parametrize(
    "given",
    [
        {"support": "1/3", "accuracy": "90%", "significance": 1e-30, "max_length": "all"},
        {"hide": {"a=b": 0.25, "-c": 1}, "weight": {"a": 0.1}, "hide_rows": {"id": [7, "x=y"]}},
        {"bins": [4, "age=6"], "edges": {"pay": ["1,000", 2000]}, "hierarchy": {"job": "j k.csv"}},
        {
            "ordered": {"grade": True, "income": ["<=50K", '>"50K"']},
            "as_is": True,
            "separator": "tab",
        },
        {"unknown": ["", "n/a"], "time_limit": 2.5, "seed": 2**63, "budget": "min", "out": "r.csv"},
    ],
)
def test_the_command_line_gives_the_same_options(given):
    options = OptimizeOptions.parse(given)
    parsed = optimize.make_context("optimize", ["table.csv", *arguments(options)]).params
    del parsed["table"], parsed["as_json"]
    assert OptimizeOptions.parse(parsed) == options
