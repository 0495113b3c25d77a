"""What CP-SAT adds at equal time: the whole solver against the same without CP-SAT."""

from dataclasses import replace
from statistics import median

import numpy as np

from dilute.api.optimize.building import build_problem
from dilute.clock import Clock
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import load
from dilute.solver.params import SolveParams
from dilute.solver.solve import load_kernels, solve
from experiments.output import parser, print_table
from experiments.runs import Benchmark, benchmarks

TABLES = "lenses", "breast-cancer", "votes", "car"
WHOLE = SolveParams()
WITHOUT = replace(WHOLE, cpsat=replace(WHOLE.cpsat, provable_cells=0, patience=0))


def line(benchmark: Benchmark, seconds: float, seeds: int) -> list[object]:
    options = OptimizeOptions.parse(benchmark.options | {"objective": "cells"})
    prepared = load(benchmark.path, options)
    order = np.random.default_rng(0).permutation(len(prepared.table))
    problem = build_problem(prepared, options, order)
    load_kernels(problem)
    results = (
        [solve(problem, Clock.seconds(seconds), seed, params) for seed in range(seeds)]
        for params in (WITHOUT, WHOLE)
    )
    return [
        benchmark.name,
        *(f"{median(r.best.hidden_cells for r in each):,.0f}" for each in results),
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=float, default=8)
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--tables", nargs="+", default=TABLES)
    given = arguments.parse_args()
    listed = benchmarks(given.shared)
    lines = (line(listed[name], given.seconds, given.seeds) for name in given.tables)
    print_table(("table", "without CP-SAT", "with it"), lines)


if __name__ == "__main__":
    main()
