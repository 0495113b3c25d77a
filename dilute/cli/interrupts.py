"""Making Ctrl-C end the program even where Python cannot act on it.

Python raises KeyboardInterrupt only between its own instructions, so not during a compiled kernel,
and it drops one that is raised in a callback from the compiler. No file is being written at either
time, so the process may simply end.
"""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

INTERRUPTED = 130  # the shell's exit status for Ctrl-C

_PATIENCE = 1.0  # seconds in which an orderly end is preferred


@contextmanager
def obey_interrupts() -> Iterator[None]:
    """For the whole life of a process that dilute owns."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        _watch()
    try:
        yield
    except KeyboardInterrupt:
        _end_now()
    except SystemExit as ending:
        if ending.code == INTERRUPTED:  # Python would wait for the threads of an abandoned search
            timer = threading.Timer(_PATIENCE, os._exit, [INTERRUPTED])
            timer.daemon = True
            timer.start()
        raise


def _watch() -> None:
    raised = threading.Semaphore(0)
    arrivals, wakeup = socket.socketpair()

    def on_interrupt(*_: object) -> NoReturn:
        raised.release()
        raise KeyboardInterrupt

    def on_dropped_error(dropped: sys.UnraisableHookArgs) -> None:
        if dropped.exc_type is KeyboardInterrupt:
            _end_now()
        sys.__unraisablehook__(dropped)

    def wait_for_signals() -> None:
        while True:
            if signal.SIGINT in arrivals.recv(256) and not raised.acquire(timeout=_PATIENCE):
                _end_now()

    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.detach())
    signal.signal(signal.SIGINT, on_interrupt)
    sys.unraisablehook = on_dropped_error
    threading.Thread(target=wait_for_signals, daemon=True).start()


def _end_now() -> NoReturn:
    with suppress(OSError):
        show_cursor = b"\n\x1b[?25h" if os.isatty(2) else b""  # a progress line hides it
        os.write(2, show_cursor + b"dilute: interrupted\n")
    os._exit(INTERRUPTED)
