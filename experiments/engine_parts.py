"""What each part of the engine is worth: hidden cells against time, each point a run of its own.

Greedy widens cells in random order for as long as the guarantee holds. Local search alone gets
both cores, as two independent runs on a short table, and spends nothing on a bound.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import numpy as np
from matplotlib.figure import Figure

from dilute.api.optimize.widening import Widening
from dilute.engine.clock import Clock
from dilute.engine.formulation import Brief
from dilute.engine.local_search import LocalSearch, Setting
from dilute.engine.phases import Phases
from dilute.engine.pool import Pool
from dilute.engine.progress import Progress, unwatched
from dilute.engine.repair import repair
from dilute.engine.solve import solve
from dilute.engine.sweep import Mood
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import load
from experiments.output import parser, print_table
from experiments.runs import benchmarks


def greedy(problem, clock, rng):
    search = LocalSearch(Pool.empty(problem), problem.original, rng, clock)
    setting = Setting(Mood(1e-3, 0.0, 0, 0, 0.0, 1.0), 1e-6, 100.0, 0.0, margin=8)
    while search.sweeps < 1 and clock.left:
        search.refresh(setting.margin)
        search.advance(setting, 8 / problem.original.rows, mine=False)
    return problem.solution(repair(search.pool, search.release))


def whole_table(problem, clock, rng):
    phases = Phases(Progress.at_original(problem), rng, unwatched)
    phases.solve_whole_table(clock)
    return phases.progress.best


def local_search(problem, clock, rng):
    def run(own_rng):
        phases = Phases(Progress.at_original(problem), own_rng, unwatched)
        phases.search_locally(clock.fork())
        return phases.progress.best

    with ThreadPoolExecutor(2) as threads:
        return max(threads.map(run, rng.spawn(2)), key=lambda found: found.objective)


def full_engine(problem, clock, rng):
    return solve(problem, clock, rng).best


PARTS = {
    "greedy": greedy,
    "whole-table CP-SAT": whole_table,
    "local search alone": local_search,
    "full engine": full_engine,
}


def problem_of(benchmark):
    options = OptimizeOptions.parse(benchmark.options)
    prepared = load(benchmark.path, options)
    order = np.random.default_rng(0).permutation(len(prepared.table))
    return Widening.of(prepared, options.thresholds(), Brief(), order).problem


def measure(part, problem, seconds, seeds):
    """The median seconds taken and cells hidden."""
    points = []
    for seed in range(seeds):
        started = time.monotonic()
        found = part(problem, Clock.seconds(seconds), np.random.default_rng(seed))
        points.append((time.monotonic() - started, found.hidden_cells))
        if not problem.accepts(found.release):
            raise SystemExit(f"{part.__name__} broke the guarantee")
    return tuple(map(median, zip(*points, strict=True)))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "--tables", nargs="+", default=["lenses", "breast-cancer", "votes", "car"]
    )
    arguments.add_argument("--seconds", nargs="+", type=float, default=[1, 4, 16])
    arguments.add_argument("--parts", nargs="+", default=list(PARTS), choices=list(PARTS))
    arguments.add_argument("--seeds", type=int, default=1)
    given, lines = arguments.parse_args(), []
    figure = Figure((4 * len(given.tables), 3.6), layout="constrained")
    for axes, name in zip(
        figure.subplots(1, len(given.tables), squeeze=False)[0], given.tables, strict=True
    ):
        problem = problem_of(benchmarks(given.shared)[name])
        full_engine(problem, Clock.seconds(1), np.random.default_rng(0))  # loads the kernels
        for label in given.parts:
            points = [measure(PARTS[label], problem, each, given.seeds) for each in given.seconds]
            lines.append([name, label, *(f"{hidden:,.0f}" for _, hidden in points)])
            axes.plot(*zip(*points, strict=True), marker="o", label=label)
        axes.set(title=name, xscale="log", xlabel="seconds", ylabel="hidden cells")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    given.out.mkdir(parents=True, exist_ok=True)
    figure.savefig(given.out / "engine-parts.png", dpi=150)
    print_table(["table", "method", *(f"{each:g} s" for each in given.seconds)], lines)


if __name__ == "__main__":
    main()
