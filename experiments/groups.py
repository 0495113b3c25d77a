"""Make the k-anonymous releases of groups.toml and some harder ones, and have each one judged.

The judges are SHARED/referee.py and pycanon, which read the written file.
"""

import json
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

import dilute
from dilute.api.optimize.building import build_problem
from dilute.clock import Clock, Until
from dilute.errors import RequirementError
from dilute.options.optimize import OptimizeOptions
from dilute.solver.solve import solve
from experiments.output import parser, print_table
from experiments.runs import benchmarks, run
from experiments.scale import resampled

PEERS = "prototype", "arx", "sdcmicro", "mondrian"
HEADINGS = "case", "bits per cell", "hidden", "k", "l", "unexpected", "lost", "first, CPU s"
PYCANON = """
import sys, pandas, pycanon.anonymity as check
release = pandas.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
print(check.k_anonymity(release, sys.argv[2:]))
"""


@dataclass(frozen=True)
class Case:
    name: str
    table: str
    support: str
    accuracy: str
    quasi: list[str]
    unknown: bool = False  # is `?` unknown, or an ordinary value?
    diverse: bool = False  # must every group have two decisions?
    effort: int = 1  # times the work limit
    options: dict = field(default_factory=dict)


def cases(shared: Path, listed: dict) -> list[Case]:
    plain = {n: Case(n, n, f["support"], f["accuracy"], f["quasi"]) for n, f in listed.items()}
    adult, hr, telco = (plain[f"{name}-binned"] for name in ("adult", "hr", "telco"))
    ten = list(pd.read_csv(shared / "data/adult-binned.csv", nrows=0).columns[:-1])
    given, four = benchmarks(shared)["breast-cancer"].figures, ["age", "menopause", "breast"]
    cancer = Case("breast-cancer", "breast-cancer", given["support"], given["accuracy"], four)
    cancer = replace(cancer, quasi=[*four, "breast-quad"])
    return [
        *plain.values(),
        replace(adult, name="adult-binned, ? unknown", unknown=True),
        *(
            replace(
                c, name=f"{c.name}, k=11", options={"min_group": 11}, effort=3 if c is hr else 1
            )
            for c in plain.values()
        ),
        replace(adult, name="adult-binned, ten columns", quasi=ten, effort=2),
        replace(adult, name="adult-binned, l=2", diverse=True),
        replace(telco, name="telco-binned, five columns, l=2", quasi=telco.quasi[:5], diverse=True),
        replace(hr, name="hr-binned, l=2", diverse=True),
        replace(hr, name="hr-binned, uncertainty", options={"objective": "uncertainty"}),
        cancer,
        replace(cancer, name="breast-cancer, ? unknown", unknown=True),
    ]


def measure(case: Case, given, folder: Path) -> list:
    frame = pd.read_csv(given.shared / f"data/{case.table}.csv", dtype=str, keep_default_na=False)
    table, release, decision = folder / "table.csv", folder / "release.csv", frame.columns[-1]
    (frame if case.unknown else frame.replace("?", "unknown")).to_csv(table, index=False)
    options = {"decision": decision, "as_is": True, "quasi": case.quasi, "objective": "least"}
    options |= {"support": case.support, "accuracy": case.accuracy, "seed": 0} | case.options
    options |= {"sensitive": [decision], "min_diversity": 2} if case.diverse else {}
    work = case.effort * given.work_limit
    try:
        result = dilute.optimize(
            table, out=release, force=True, keep_order=True, work_limit=work, **options
        )
    except RequirementError as refusal:
        print(f"{case.name}: {refusal}\n")
        return [case.name, "refused", *["-"] * (len(HEADINGS) - 2)]
    command = [sys.executable, given.shared / "referee.py", table, release, "--sensitive", decision]
    command += ["--support", case.support, "--accuracy", case.accuracy]
    command += [word for name in case.quasi for word in ("--quasi", name)]
    verdict = json.loads(subprocess.check_output(command))
    k = int(subprocess.check_output([given.python, "-c", PYCANON, release, *case.quasi]))
    if k != verdict["smallest_group"]:
        raise SystemExit(f"{case.name}: pycanon finds k = {k}, and the referee {verdict}")
    return [
        case.name,
        f"{verdict['bits_per_quasi_cell']:.4f}",
        f"{verdict['hidden_cells'] / verdict['cells']:.1%}",
        k,
        verdict["least_diversity"],
        len(verdict["unexpected"]),
        len(verdict["lost"]),
        f"{seconds_to_first(result.prepared, table, options, work):.1f}",
    ]


def seconds_to_first(prepared, table: Path, options: dict, work: float) -> float:
    """The CPU time from the prepared table to a first release that meets every requirement."""
    began, rng = time.process_time(), np.random.default_rng(0)
    order = rng.permutation(len(prepared.table))
    problem = build_problem(prepared, OptimizeOptions.load(table, options)[1], order)
    found = solve(problem, replace(Clock.work(work), until=Until.FEASIBLE), rng)
    return np.nan if found.best.shortfall else time.process_time() - began


def measure_long(case: Case, given, folder: Path) -> None:
    frame = pd.read_csv(given.shared / f"data/{case.table}.csv", dtype=str, keep_default_na=False)
    resampled(frame, given.rows).to_csv(folder / "table.csv", index=False)
    limit = (
        {"time_limit": given.time_limit} if given.time_limit else {"work_limit": given.work_limit}
    )
    made = run(
        "optimize",
        folder / "table.csv",
        *(word for name in case.quasi for word in ("--quasi", name)),
        out=folder / "release.csv",
        decision=frame.columns[-1],
        support=case.support,
        accuracy=case.accuracy,
        objective=given.objective,
        **{"as_is": True, "json": True, "seed": 0} | limit,
    )
    figures = [made.result[key] for key in ("objective", "hidden_cells", "unexpected_rules")]
    figures += [round(x, 1) for x in (made.seconds, made.cpu_seconds, made.gigabytes)]
    headings = "rows", "objective", "hidden cells", "unexpected", "seconds", "CPU s", "GB"
    print_table(headings, [[given.rows, *figures]])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("python", type=Path, nargs="?", help="an interpreter with pycanon")
    arguments.add_argument("--work-limit", type=float, default=10)
    arguments.add_argument("--only", nargs="+", metavar="CASE")
    arguments.add_argument("--rows", type=int, help="instead, time adult-binned resampled to these")
    arguments.add_argument("--time-limit", type=float, help="with --rows")
    arguments.add_argument("--objective", default="least", help="with --rows")
    given = arguments.parse_args()
    listed = tomllib.loads((given.shared / "groups.toml").read_text())
    chosen = [c for c in cases(given.shared, listed) if not given.only or c.name in given.only]
    with tempfile.TemporaryDirectory() as folder:
        if given.rows:
            return measure_long(chosen[0], given, Path(folder))
        if not given.python:
            arguments.error("give an interpreter with pycanon")
        print_table(HEADINGS, (measure(case, given, Path(folder)) for case in chosen))
    print_table(
        ["bits, unexpected, lost", *PEERS], ([n, *map(f.get, PEERS)] for n, f in listed.items())
    )


if __name__ == "__main__":
    main()
