"""The `dilute` program: its commands, and how errors end it."""

import sys
from importlib import import_module
from typing import NoReturn

import click

from dilute.cli.terminal import say
from dilute.errors import DiluteError, naming_flags

_COMMANDS = ("optimize", "mine", "verify", "audit", "study", "init", "prepare", "sample")


class _Commands(click.Group):
    """Each command is the function of that name in the module of that name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"dilute.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dilute")
@click.pass_context
def program(context: click.Context) -> None:
    """Publish a table with values hidden in sets, and exactly the original's rules."""
    context.with_resource(naming_flags())


def main() -> NoReturn:
    try:
        sys.exit(program.main(prog_name="dilute", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(f"{error.format_message()} See --help.", 2)
    except click.Abort:
        _fail("interrupted", 130)
    except DiluteError as error:
        _fail(str(error), error.exit_status)


def _fail(message: str, status: int) -> NoReturn:
    say(f"dilute: {message}", stderr=True)
    sys.exit(status)
