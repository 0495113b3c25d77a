"""Run tables of benchmarks.toml through the command line, and print medians over the seeds.

`--against FOLDER` also runs another checkout of dilute, turn and turn about. A limit of 0 stands
for none. `--judge FILE` names a checker that shares no code with dilute, and must accept every
release.
"""

import tempfile
from pathlib import Path
from statistics import median

from experiments.output import parser, print_table
from experiments.runs import Benchmark, FailedError, benchmarks, load_judge, optimize

HEADINGS = "table", "limit, s", "hidden", "of released", "bound", "by CP-SAT", "s", "cores", "GB"


def measure(benchmark: Benchmark, release: Path, **options) -> dict:
    done = optimize(benchmark.path, release, keep_order=True, **benchmark.options, **options)
    result = done.result
    return {
        "hidden": result["hidden_cells"],
        "gap": result["bound"] / max(result["objective"], 1) - 1,
        "trivial": result.get("bound_is_trivial", False),
        "solver": sum(p["gained_cells"] for p in result["phases"] if "CP-SAT" in p["name"]),
        "wall": done.seconds,
        "cores": done.cpu_seconds / done.seconds,
        "gigabytes": done.gigabytes,
    }


def hidden_by_other(benchmark: Benchmark, release: Path, **options) -> int:
    try:
        return measure(benchmark, release, **options)["hidden"]
    except FailedError:  # it hid nothing in the time
        return 0


def line(benchmark: Benchmark, limit: float, runs: list[dict], others: list[int]) -> list[object]:
    middle = {key: median(run[key] for run in runs) for key in runs[0]}
    reference = benchmark.figures.get("released") or benchmark.figures["best_known"]
    return [
        benchmark.name,
        f"{limit:g}" if limit else "none",
        f"{middle['hidden']:,.0f}",
        f"{middle['hidden'] / reference:.1%}",
        "none" if middle["trivial"] else f"+{middle['gap']:.1%}" if middle["gap"] else "optimal",
        f"{middle['solver']:,.0f}",
        f"{middle['wall']:.1f}",
        f"{middle['cores']:.1f}",
        f"{middle['gigabytes']:.2f}",
        *([f"{median(others) / reference:.1%}"] if others else []),
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--objective", default="cells")
    arguments.add_argument("--time-limit", type=float, nargs="+", default=[10])
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--tables", nargs="+")
    arguments.add_argument("--against", type=Path)
    arguments.add_argument("--judge", type=Path)
    given = arguments.parse_args()
    listed, judge = benchmarks(given.shared), given.judge and load_judge(given.judge)

    def lines(release: Path):
        for benchmark in map(listed.get, given.tables or listed):
            for limit in given.time_limit:
                runs, others = [], []
                for seed in range(given.seeds):
                    options = {
                        "objective": given.objective,
                        "time_limit": limit or None,
                        "seed": seed,
                    }
                    runs.append(measure(benchmark, release, **options))
                    if judge:
                        benchmark.judged(judge, release)
                    if given.against:
                        options["checkout"] = given.against
                        others.append(hidden_by_other(benchmark, release, **options))
                yield line(benchmark, limit, runs, others)

    with tempfile.TemporaryDirectory() as folder:
        headings = (*HEADINGS, *["the other, of released"] * bool(given.against))
        print_table(headings, lines(Path(folder) / "release.csv"))


if __name__ == "__main__":
    main()
