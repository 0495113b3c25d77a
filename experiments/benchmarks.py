"""Run every table of benchmarks.toml through the command line, and print medians over the seeds.

`--judge FILE` names an independent checker that shares no code with dilute. It is imported, and
must accept every release. Under `uncertainty` it also guesses the hidden cells, once with its own
learner and once with a random forest.
"""

import importlib.util
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path
from statistics import median

from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from experiments.output import parser, print_table
from experiments.runs import Benchmark, benchmarks, optimize

CELLS = ("table", "hidden", "range", "of best known", "bound", "by CP-SAT", "s", "cores", "GB")
GUESSES = ("table", "hidden, of best known", "decision hidden", "rows with nothing hidden")
GUESSES += ("misses", "of best known", "against counting", "the same, by forest")


def judged(judge_path: Path, benchmark: Benchmark, release: Path, guess: bool) -> dict[str, int]:
    spec = importlib.util.spec_from_file_location("judge", judge_path)
    judge = sys.modules["judge"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(judge)
    options = benchmark.options
    limits = judge.Thresholds(Fraction(options["support"]), Fraction(options["accuracy"]), None, 3)
    truth, shown = judge.read_columns(benchmark.path), judge.read_columns(release)
    if not judge.judge(truth, shown, options["decision"], limits)["valid"]:
        raise SystemExit(f"the judge rejects {release.name}")
    if not guess:
        return {}
    forest = RandomForestClassifier(20, min_samples_leaf=2, random_state=0)
    with threadpool_limits(1):
        misses = judge.guesser_misses(truth, shown)
        return {"misses": misses, "forest": judge.guesser_misses(truth, shown, forest)}


def cells_line(benchmark: Benchmark, runs: list[dict]) -> list[object]:
    hidden, figures = [run["hidden_cells"] for run in runs], benchmark.figures
    reference = figures.get("best_known") or figures["greedy"]
    gap = median(run["bound"] / run["objective"] - 1 for run in runs)
    solved = (
        sum(p["gained_cells"] for p in run["phases"] if "CP-SAT" in p["name"]) for run in runs
    )
    return [
        benchmark.name,
        f"{median(hidden):,.0f}",
        f"{min(hidden):,} to {max(hidden):,}",
        f"{median(hidden) / reference:.1%}" + ("" if "best_known" in figures else " of greedy"),
        "optimal" if all(run["status"] == "optimal" for run in runs) else f"+{gap:.1%}",
        f"{median(solved):,.0f}",
        f"{max(run['wall'] for run in runs):.1f}",
        f"{median(run['cpu'] / run['wall'] for run in runs):.1f}",
        f"{max(run['gigabytes'] for run in runs):.2f}",
    ]


def guesses_line(benchmark: Benchmark, runs: list[dict], counting: dict) -> list[object]:
    def middle(key):
        return median(run[key] for run in runs)

    rows = len(benchmark.path.read_text().splitlines()) - 1
    return [
        benchmark.name,
        f"{middle('hidden_cells') / benchmark.figures['best_known']:.1%}",
        f"{middle('decision_hidden_share'):.1%}",
        f"{middle('rows_with_nothing_hidden') / rows:.1%}",
        f"{middle('misses'):,.0f}",
        f"{middle('misses') / benchmark.figures['misses_best']:.0%}",
        f"{middle('misses') / benchmark.figures['misses_plain']:.2f}",
        f"{middle('forest') / counting['forest']:.2f}",
    ]


def measure(benchmark: Benchmark, folder: Path, **options) -> dict:
    release = folder / f"{benchmark.name}-{options['objective']}-{options['seed']}.csv"
    done = optimize(benchmark.path, release, keep_order=True, **benchmark.options, **options)
    used = {"wall": done.seconds, "cpu": done.cpu_seconds, "gigabytes": done.gigabytes}
    return done.result | used | {"benchmark": benchmark, "release": release}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--objective", default="cells", choices=["cells", "uncertainty"])
    arguments.add_argument("--time-limit", type=float, default=30)
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--tables", nargs="+")
    arguments.add_argument("--judge", type=Path)
    given = arguments.parse_args()
    guess, listed = given.objective == "uncertainty", benchmarks(given.shared)
    if guess and not given.judge:
        arguments.error("--objective uncertainty needs --judge")
    key = "misses_best" if guess else "rules"
    chosen = [listed[name] for name in given.tables or listed if key in listed[name].figures]
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), {"objective": given.objective, "time_limit": given.time_limit}
        runs = {
            each.name: [measure(each, folder, seed=seed, **options) for seed in range(given.seeds)]
            for each in chosen
        }
        counting = {
            each.name: measure(each, folder, seed=0, objective="cells", time_limit=5)
            for each in (chosen if guess else [])
        }
        everything = [*(run for each in runs.values() for run in each), *counting.values()]
        with ProcessPoolExecutor(2) as pool:  # only after the timed runs
            verdicts = [
                pool.submit(judged, given.judge, run["benchmark"], run["release"], guess)
                for run in (everything if given.judge else [])
            ]
            for run, verdict in zip(everything, verdicts, strict=False):
                run.update(verdict.result())
    if guess:
        print_table(GUESSES, [guesses_line(b, runs[b.name], counting[b.name]) for b in chosen])
    else:
        print_table(CELLS, [cells_line(each, runs[each.name]) for each in chosen])
    if given.judge:
        print(f"The judge accepts all {len(everything)} releases.")


if __name__ == "__main__":
    main()
