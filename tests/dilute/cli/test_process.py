"""The program in unfriendly surroundings: its streams, its working folder and Ctrl-C."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import dilute
from dilute.cli.main import main

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(dilute.__file__).parents[1])}
VERIFY = "verify table.csv table.csv --decision d --as-is"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text("城市,d\n" + "東京,yes\nŁódź,no\n" * 5, encoding="utf-8")


@pytest.fixture
def run(monkeypatch):
    def run(arguments, stdout):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ending:
            patch.setattr(sys, "argv", ["dilute", *arguments.split()])
            patch.setattr(sys, "stdout", stdout)
            main()
        return ending.value.code

    return run


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_gets_escapes_for_what_it_cannot_show(run, encoding):
    screen = io.TextIOWrapper(io.BytesIO(), encoding)
    assert run("mine table.csv --decision d --as-is", screen) == 0
    assert "\\u6771\\u4eac" in screen.buffer.getvalue().decode(encoding)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("arguments", [VERIFY, f"{VERIFY} --json", "--help"])
def test_a_full_output_is_not_taken_for_a_failed_check(run, capsys, arguments):
    with Path("/dev/full").open("w") as full:
        assert run(arguments, full) == 2
    assert capsys.readouterr().err.startswith("dilute: cannot write to standard output: No space")


@pytest.mark.parametrize(("release", "status"), [("table.csv", 0), ("short.csv", 1)])
def test_a_closed_output_leaves_the_verdict(run, capsys, release, status):
    Path("short.csv").write_text("城市,d\n東京,yes\nŁódź,no\n", encoding="utf-8")
    arguments = f"verify table.csv {release} --decision d --as-is"
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert run(arguments, pipe) == status
    assert run(arguments, None) == status
    assert "dilute:" not in capsys.readouterr().err


def test_compilation_is_announced_once(run, capsys, monkeypatch):
    def compile_twice(*_, **__):
        numba.njit(lambda: 1)()
        numba.njit(lambda: 2)()
        raise dilute.InputError("enough")

    monkeypatch.setitem(vars(dilute), "verify", compile_twice)
    run(VERIFY, io.StringIO())
    assert capsys.readouterr().err.count("Compiling") == 1


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=False)


def test_a_users_own_mining_module_does_not_break_the_program():
    Path("mining.py").write_text("raise SystemExit('the wrong mining was imported')")
    assert python("-m", "dilute", *VERIFY.split()).returncode == 0
    assert "mining.py hides the package" in python("-c", "import dilute; dilute.mine").stderr


def test_help_imports_no_numerical_library():
    imported = python("-X", "importtime", "-m", "dilute", "--help").stderr.split()
    assert "click" in imported
    assert not {"numpy", "numba", "pandas"} & set(imported)


DEAF = """
import ctypes, hashlib, signal, time
from dilute.cli.interrupts import obey_interrupts

with obey_interrupts():
    {}
"""


@pytest.mark.parametrize(
    "work",
    [
        "print(flush=True); hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)",
        "ctypes.CFUNCTYPE(None)(lambda: (print(flush=True), time.sleep(999)))(); time.sleep(999)",
    ],
    ids=["in compiled code", "in a callback"],
)
def test_ctrl_c_ends_the_program_where_python_would_not(work):
    command = [sys.executable, "-c", DEAF.format(work)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)  # so that it is at work
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, b"dilute: interrupted\n")
