"""Messages name keywords in Python and flags on the command line."""

import ast
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import dilute
from dilute.cli.main import program
from dilute.errors import spelling
from tests.studying import PAPER

PACKAGE = Path(dilute.__file__).parent


def test_an_option_is_named_as_its_reader_types_it_and_users_text_is_left_alone():
    with pytest.raises(dilute.InputError, match=r"^max_length must .* not '--min-z'$"):
        dilute.mine(PAPER, max_length="--min-z")
    with pytest.raises(dilute.InputError, match=r"^--max-length must .* not 'min_z'$"):
        CliRunner().invoke(program, f"mine {PAPER} --max-length min_z", catch_exceptions=False)


def texts(path):
    """A module's strings, but for its docstrings and its options' help."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    helps = (
        {part for node in nodes if isinstance(node, ast.AnnAssign) for part in ast.walk(node)}
        if path.parent.name == "options"
        else set()
    )
    for node in nodes:
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and node not in docstrings and node not in helps:
            yield node


def test_no_message_below_the_command_line_spells_out_a_flag():
    commands = (program.get_command(None, name) for name in program.list_commands(None))
    flags = {spelling(parameter.name) for command in commands for parameter in command.params}
    found = [
        f"{path.relative_to(PACKAGE)}:{text.lineno}"
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "cli"
        for text in texts(path)
        # A whole command, for a shell, is the same for every reader.
        if flags & set(re.findall(r"--[a-z-]+", re.sub(r"dilute [a-z]+ .*", "", text.value)))
    ]
    assert not found, "use dilute.errors.named"
