"""The benchmark tables, and timed runs of the command line."""

import importlib.util
import json
import os
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import ModuleType
from typing import Any


class FailedError(Exception):
    """A command ended with a status other than 0."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    path: Path
    figures: dict[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        with self.path.open() as file:
            decision = file.readline().strip().rpartition(",")[2]
        keys = "support", "accuracy", "min_z", "max_length"
        thresholds = {key: self.figures[key] for key in keys if key in self.figures}
        return {"decision": decision, "as_is": True, **thresholds}

    def judged(self, judge: ModuleType, release: Path) -> tuple[dict, dict]:
        """The judge's reading of the table and of a `--keep-order` release that it accepts."""
        options = self.options
        min_z = Fraction(options["min_z"]) if "min_z" in options else None
        shares = Fraction(options["support"]), Fraction(options["accuracy"])
        thresholds = judge.Thresholds(*shares, min_z, options.get("max_length", 3))
        truth, shown = judge.read_columns(self.path), judge.read_columns(release)
        if not judge.judge(truth, shown, options["decision"], thresholds)["valid"]:
            raise SystemExit(f"the judge rejects a release of {self.name}")
        return truth, shown


def load_judge(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("judge", path)
    judge = sys.modules["judge"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(judge)
    return judge


def benchmarks(shared: Path) -> dict[str, Benchmark]:
    listed = tomllib.loads((shared / "benchmarks.toml").read_text())
    return {
        n: Benchmark(n, shared.resolve() / "data" / f"{n}.csv", figures)
        for n, figures in listed.items()
    }


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float
    gigabytes: float

    @property
    def result(self) -> dict[str, Any]:
        return json.loads(self.output)


def run(*words: object, checkout: Path | None = None, **options: Any) -> Run:
    """Run `python -m dilute`, of this or another checkout, in a process that must succeed."""
    command = [sys.executable, "-m", "dilute", *map(str, words)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        for each in value if isinstance(value, list) else [] if value is None else [value]:
            command += [flag] if each is True else [flag, str(each)]
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=checkout) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise FailedError(" ".join(command))
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(output, time.monotonic() - started, cpu_seconds, usage.ru_maxrss / 2**20)


def optimize(table: Path, out: Path, **options: Any) -> Run:
    return run("optimize", table, out=out, force=True, json=True, **options)
