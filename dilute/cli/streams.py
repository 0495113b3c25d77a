"""Standard output and error that cannot end a command, whatever their state or encoding."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO


class GuardedStream:
    """Stands in for a stream. After a write fails, `failure` says why and the rest is dropped."""

    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        self._stream = stream
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.failure = error
            # Python flushes again as it exits, so the buffered text needs somewhere to go.
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        if name == "buffer":  # click would write to it, past the guard
            raise AttributeError(name)
        return getattr(self._stream, name)


@contextmanager
def guarded_streams() -> Iterator[GuardedStream]:
    """Guard both streams, and give the guard of standard output. A closed one is None in `sys`."""
    with Path(os.devnull).open("w") as nowhere:
        output: Any = GuardedStream(sys.stdout or nowhere)
        errors: Any = GuardedStream(sys.stderr or nowhere)
        with redirect_stdout(output), redirect_stderr(errors):
            yield output
