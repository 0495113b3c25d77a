"""The recipient's page."""

import html
import re
import shlex

import pytest
from click.testing import CliRunner

from dilute.cli.main import program
from mining.table import Table
from tests.files import publish_as_is

NAME = "-<b>it's"
ORIGINAL = Table.of({NAME: ["<script>", "<script>", "y", "y"], "d": [*"ppqq"]})
WIDENED = Table.of({NAME: ["<script>", {"<script>", "y"}, "y", "y"], "d": [*"ppqq"]})


def page(**given):
    files = publish_as_is(ORIGINAL, WIDENED, **given).public_files("r.csv")
    return " ".join(files["r.readme.html"].decode().split())


def test_it_promises_only_what_the_manifest_does():
    groups = {"quasi": ["d"], "min_group": 2, "sensitive": [NAME], "min_diversity": 3}
    entries = {"groups": groups | {"counts_people": True}, "no_deducible_cells": True}
    plain, full = page(), page(entries=entries, budget=4, publish_counts=True)
    for words in ("At least 2 people", "3 different", "No hidden value", "up to 4 may", "noise"):
        assert words in full and words not in plain
    for words in ("exactly the original's rules", "No counts were published"):
        assert words in plain and words not in full


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_its_commands_work_and_users_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish_as_is(ORIGINAL, WIDENED, tmp_path / "-my <i>release.csv")
    text = (tmp_path / "-my <i>release.readme.html").read_text("utf-8")
    assert not re.search(r"<script>|<i>|-<b>", text)
    assert tmp_path.name not in text
    commands, python = map(html.unescape, re.findall("<pre>(.*?)</pre>", text, re.DOTALL))
    for command in commands.splitlines():
        assert CliRunner().invoke(program, shlex.split(command)[1:]).exit_code == 0
    assert (tmp_path / "sample.csv").exists()
    exec(python, {})
