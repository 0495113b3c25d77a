"""The `dilute` program: its commands, and how errors end it."""

import copy
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

import click

import dilute
from dilute.cli.interrupts import INTERRUPTED
from dilute.cli.streams import guarded_streams
from dilute.cli.terminal import say
from dilute.errors import DiluteError, naming_flags

_COMMANDS = (
    "optimize",
    "mine",
    "verify",
    "audit",
    "study",
    "init",
    "prepare",
    "sample",
    "estimate",
)


class _Commands(click.Group):
    """Each command is the function of that name in the module of that name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"dilute.cli.{cmd_name}"), cmd_name)
        announcing = copy.copy(command)
        announcing.callback = command.callback and _announcing_compilation()(command.callback)
        return announcing


@contextmanager
def _announcing_compilation() -> Iterator[None]:
    from dilute.api.compilation import on_first_compilation

    notice = "Compiling, on first use only. This does not count towards a time limit."
    with on_first_compilation(lambda: say(notice, stderr=True)):
        yield


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(dilute.__version__)
@click.pass_context
def program(context: click.Context) -> None:
    """Publish a table with values hidden in sets, and exactly the original's rules."""
    context.with_resource(naming_flags())
    context.meta["started"] = time.monotonic()  # a time limit includes the imports


def main() -> NoReturn:
    with guarded_streams() as output:
        status = _run()
        # A reader that has seen enough, such as `head`, does not change how the command went.
        if output.failure and not isinstance(output.failure, BrokenPipeError):
            _complain(f"cannot write to standard output: {output.failure.strerror}")
            status = status or 2
    sys.exit(status)


def _run() -> int:
    """Run the command, and return its exit status."""
    try:
        return program.main(prog_name="dilute", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        _complain(f"{error.format_message()} See --help.")
    except click.Abort:
        _complain("interrupted")
        return INTERRUPTED
    except DiluteError as error:
        _complain(str(error))
        return error.exit_status
    except MemoryError:
        _complain("out of memory; raise --support, lower --max-length or leave columns out")
    except OSError as error:
        _complain(str(error))
    return 2


def _complain(message: str) -> None:
    say(f"dilute: {message}", stderr=True)
