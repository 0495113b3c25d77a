"""A real Dask scheduler and two worker processes, all on loopback."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import pytest
from distributed import Client, LocalCluster

import dilute
from dilute.studies import workers
from tests.studying import PAPER, in_this_process

LOOPBACK = "127.0.0.1"


@pytest.fixture
def client():
    addresses = {"host": LOOPBACK, "scheduler_port": 0, "dashboard_address": f"{LOOPBACK}:0"}
    with LocalCluster(n_workers=0, **addresses) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def processes(client, tmp_path):
    """Two workers, by name."""
    command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address]
    command += ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0", "--no-dashboard"]
    command += ["--nthreads", "1", "--no-nanny", "--local-directory", tmp_path / "dask"]
    started = {name: subprocess.Popen([*command, "--name", name]) for name in "ab"}
    try:
        client.wait_for_workers(2, timeout=120)
        yield started
    finally:
        for process in started.values():
            process.kill()
            process.wait()


@in_this_process()
def test_a_study_survives_a_worker_that_is_killed_midway(client, processes, tmp_path):
    out, names = tmp_path / "study", client.run(lambda dask_worker: dask_worker.name)
    options = {"budget": "0,1,2", "seed": "1,2", "work_limit": 0.1}
    with ThreadPoolExecutor() as thread:
        running = thread.submit(
            dilute.study, PAPER, out=out, scheduler=client.scheduler.address, **options
        )
        while not running.done():
            busy = [names[address] for address, tasks in client.processing().items() if tasks]
            if busy and (out / "results.csv").exists():
                processes[busy[0]].kill()
                break
            time.sleep(0.01)
        study = running.result()
    assert len(client.nthreads()) == 1
    assert (len(study.finished), study.failed) == (6, [])
    for point in study.finished:
        assert dilute.verify(PAPER.with_suffix(".csv"), point.folder / "release.csv").valid


def test_a_cluster_without_workers_is_refused(client, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "WAIT_FOR_WORKERS", 0.2)
    with pytest.raises(dilute.InputError, match="has no workers"):
        dilute.study(PAPER, out=tmp_path / "study", scheduler=client.scheduler.address)
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("scheme", "settings", "message"),
    [
        ("tls", {}, "needs certificates"),
        ("tls", {"tls.ca-file": "lost.pem", "tls.client.cert": "lost.pem"}, "cannot be used"),
        ("tcp", {"require-encryption": True}, "require encryption"),
        ("tcp", {}, "no Dask scheduler answers"),
        ("tpc", {}, "is no Dask address"),
    ],
)
def test_an_address_that_dask_cannot_use_is_refused(scheme, settings, message, monkeypatch):
    monkeypatch.setattr(workers, "WAIT_FOR_SCHEDULER", 0.3)
    settings = {f"distributed.comm.{name}": value for name, value in settings.items()}
    with (
        socket.create_server((LOOPBACK, 0)) as server,
        dask.config.set(settings),
        pytest.raises(dilute.InputError, match=message),
        workers.cluster(f"{scheme}://{LOOPBACK}:{server.getsockname()[1]}", 1),
    ):
        pass
