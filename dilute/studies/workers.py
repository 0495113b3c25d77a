"""Where points run: in processes on this machine, or on a Dask cluster."""

from __future__ import annotations

import asyncio
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import loky

from dilute.errors import InputError, named
from dilute.options.study import StudyOptions
from dilute.studies.plan import MAX_POINTS
from dilute.studies.points import Solved

CORES_PER_POINT = 2
WAIT_FOR_SCHEDULER = 10  # seconds
WAIT_FOR_WORKERS = 30

Task = Callable[[], Solved]


@dataclass(frozen=True)
class Workers:
    """`submit` takes a task whenever fewer than `capacity` are running."""

    submit: Callable[[Task], Future[Solved]]
    capacity: int


def open_workers(options: StudyOptions) -> AbstractContextManager[Workers]:
    if options.scheduler is not None:
        return cluster(options.scheduler, options.jobs or MAX_POINTS)
    return local(options.jobs or max(1, loky.cpu_count() // CORES_PER_POINT))


@contextmanager
def local(capacity: int) -> Iterator[Workers]:
    """Processes that start on demand. Each is a pool of its own, so a crash costs one point.

    Unlike the standard library's, loky's processes do not run the caller's script again.
    """
    latest: dict[loky.ProcessPoolExecutor, Future[Solved]] = {}

    def submit(task: Task) -> Future[Solved]:
        for pool in [pool for pool, future in latest.items() if future.done()]:
            try:
                latest[pool] = pool.submit(task)
                return latest[pool]
            except loky.BrokenProcessPool:
                del latest[pool]
        pool = loky.ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),))
        latest[pool] = pool.submit(task)
        return latest[pool]

    try:
        yield Workers(submit, capacity)
    finally:
        for pool in latest:
            pool.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the study, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # only there does an orphan get a new parent
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str, capacity: int) -> Iterator[Workers]:
    """An existing Dask cluster, whose scheduler hands a lost worker's point to another."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(f"{named('scheduler')} needs Dask; install dilute[cluster]") from None
    try:
        _greet(address, _connection_arguments(address))
        client = Client(address, timeout=WAIT_FOR_SCHEDULER, set_as_default=False)
    except OSError:
        fix = f"check {named('scheduler')}"
        raise InputError(f"no Dask scheduler answers at {address}; {fix}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} has no workers; start some") from None
        yield Workers(client.get_executor(pure=False).submit, capacity)


def _connection_arguments(address: str) -> dict[str, Any]:
    """Checked before there is a client, which would fail on them with a traceback at exit."""
    from distributed.comm.addressing import get_address_host_port, parse_address
    from distributed.security import Security

    try:
        get_address_host_port(address)
    except (NotImplementedError, ValueError):
        example = named("scheduler", "tcp://127.0.0.1:8786")
        raise InputError(f"{address} is no Dask address; give one such as {example}") from None
    try:
        security = Security().get_connection_args("client")
    except (OSError, ValueError) as error:
        raise InputError(f"Dask's TLS configuration cannot be used ({error}); mend it") from None
    is_encrypted = parse_address(address)[0] in ("tls", "wss")
    if is_encrypted and security["ssl_context"] is None:
        raise InputError(
            f"{address} needs certificates; set ca-file, client.cert and client.key under "
            "distributed.comm.tls in Dask's configuration"
        )
    if security["require_encryption"] and not is_encrypted:
        raise InputError(f"Dask is configured to require encryption; use tls:// for {address}")
    return dict(security)


def _greet(address: str, arguments: dict[str, Any]) -> None:
    """Raise OSError unless Dask answers. Its client waits for ever on a silent server."""
    from distributed.comm.core import connect

    async def handshake() -> None:
        connection = await connect(address, timeout=WAIT_FOR_SCHEDULER, **arguments)
        await connection.close()

    with ThreadPoolExecutor(1) as thread:  # in a notebook, this one has an event loop already
        thread.submit(asyncio.run, asyncio.wait_for(handshake(), WAIT_FOR_SCHEDULER)).result()
