import importlib
import sys

import numba
import pytest

from mining.kernel_cache import file_digest

CALLER = """
import steps
from constants import OFFSET, Pair
from mining.compiled import entry

@entry
def total(pair):
    return steps.scaled(pair.first) + OFFSET
"""
STEPS = """
from mining.compiled import inline

@inline
def scaled(number):
    return number * {}
"""
CONSTANTS = """
from collections import namedtuple
OFFSET = {}
Pair = namedtuple("Pair", "{}")
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import a small program afresh, as a new run would: its answer, and whether it compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def start(factor=2, offset=1, fields="first second", comment=""):
        (tmp_path / "caller.py").write_text(CALLER)
        (tmp_path / "steps.py").write_text(STEPS.format(factor))
        (tmp_path / "constants.py").write_text(CONSTANTS.format(offset, fields) + comment)
        importlib.invalidate_caches()
        file_digest.cache_clear()
        caller = importlib.import_module("caller")
        answer = caller.total(caller.Pair(first=10, second=500))
        for name in ["caller", "steps", "constants"]:
            del sys.modules[name]
        return answer, bool(caller.total.stats.cache_misses)

    return start


def test_a_kernel_is_compiled_again_exactly_when_something_in_it_changes(start):
    assert start() == (21, True)
    assert start(comment="# Nothing that the kernel uses.") == (21, False)
    assert start(factor=3) == (31, True)
    assert start(offset=5) == (25, True)
    assert start(fields="second first") == (21, True)


def test_kernels_run_with_nowhere_to_keep_them(start, tmp_path, monkeypatch):
    # A file in the folder's place stops even the superuser.
    (tmp_path / "__pycache__").touch()
    for variable in ["HOME", "XDG_CACHE_HOME"]:
        monkeypatch.setenv(variable, str(tmp_path / "__pycache__"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    assert start() == start() == (21, True)
