import inspect

import pytest

import dilute
from dilute.cli.main import program
from dilute.options.signatures import KEYWORDS_FILE, keywords_source


def test_the_written_keywords_are_those_of_the_options():
    stored = KEYWORDS_FILE.read_text(encoding="utf-8")
    assert stored == keywords_source(), "run: python -m dilute.options.signatures"


@pytest.mark.parametrize("command", program.list_commands(None))
def test_a_function_shows_and_explains_every_option_of_its_command(command):
    function = getattr(dilute, command)
    flags = [p for p in program.get_command(None, command).params if p.param_type_name == "option"]
    parameters = inspect.signature(function).parameters
    names = {flag.name for flag in flags} - {"as_json"}
    for name in names:
        assert parameters[name].kind is inspect.Parameter.KEYWORD_ONLY
        assert f"\n    {name}: " in function.__doc__
    if names:
        assert f"{command.title()}Keywords" in str(function.__annotations__["options"])
