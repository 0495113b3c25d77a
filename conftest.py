"""The docstrings' examples run beside a copy of `models/`, with `dilute` and `pd` imported."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import dilute


@pytest.fixture(autouse=True)
def _examples_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        shutil.copytree(Path(__file__).parent / "models", folder / "models")
        request.getfixturevalue("monkeypatch").chdir(folder)
        request.getfixturevalue("doctest_namespace").update(dilute=dilute, pd=pd)
