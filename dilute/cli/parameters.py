"""Command-line parameters, made from the options' one definition."""

from collections.abc import Callable
from typing import Any

import click

from dilute.errors import spelling
from dilute.options import values
from dilute.options.definition import Options

Command = Callable[..., None]

json_flag = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object instead of a summary."
)


def with_options(group: type[Options]) -> Callable[[Command], Command]:
    """Give a command every option of `group`. Those not given arrive as None."""

    def decorate(command: Command) -> Command:
        for name, definition in reversed(group.definitions().items()):
            is_flag = definition.parse is values.boolean
            command = click.option(
                spelling(name),
                is_flag=is_flag or None,  # False would make the value optional
                multiple=definition.many,
                metavar=definition.metavar,
                help=definition.help + _default_note(group.default(name)),
                callback=_given,
            )(command)
        return command

    return decorate


def _given(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    source = context.get_parameter_source(str(parameter.name))
    return value if source is click.core.ParameterSource.COMMANDLINE else None


def _default_note(default: Any) -> str:
    return "" if default is None or default is False else f"  [default: {default}]"
