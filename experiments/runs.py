"""The benchmark tables, and timed runs of the command line."""

import json
import os
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Benchmark:
    name: str
    path: Path
    figures: dict[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        with self.path.open() as file:
            decision = file.readline().strip().rpartition(",")[2]
        thresholds = {key: self.figures[key] for key in ("support", "accuracy")}
        return {"decision": decision, "as_is": True, **thresholds}


def benchmarks(shared: Path) -> dict[str, Benchmark]:
    listed = tomllib.loads((shared / "benchmarks.toml").read_text())
    return {n: Benchmark(n, shared / "data" / f"{n}.csv", figures) for n, figures in listed.items()}


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float
    gigabytes: float

    @property
    def result(self) -> dict[str, Any]:
        return json.loads(self.output)


def run(*words: object, **options: Any) -> Run:
    """Run `python -m dilute` in a process of its own, which must succeed."""
    command = [sys.executable, "-m", "dilute", *map(str, words)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        command += [flag] if value is True else [flag, str(value)]
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(output, time.monotonic() - started, cpu_seconds, usage.ru_maxrss / 2**20)


def optimize(table: Path, out: Path, **options: Any) -> Run:
    return run("optimize", table, out=out, force=True, json=True, **options)
