"""How many hidden cells an independent judge guesses wrong, under `uncertainty` and under `cells`.

The judge's boosted trees, and a random forest, learn the true values of half the rows.
"""

import tempfile
from pathlib import Path
from statistics import median

from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from experiments.output import parser, print_table
from experiments.runs import Benchmark, benchmarks, load_judge, optimize

HEADINGS = "table", "hidden, of cells'", "misses", "of best known", "by forest, against cells"
# Short tables that benchmarks.toml has no guessing figures for.
OTHERS = {"german-credit": {"support": "0.05", "accuracy": "0.9"}}
SHORT = "german-credit", "student-binned", "hr-binned"


def measure(judge, benchmark: Benchmark, release: Path, **options) -> tuple[int, int, int]:
    """Hidden cells, and the misses of the judge's own learner and of the forest."""
    done = optimize(benchmark.path, release, keep_order=True, **benchmark.options, **options)
    truth, shown = benchmark.judged(judge, release)
    forest = RandomForestClassifier(20, min_samples_leaf=2, random_state=0)
    asks_trees = "misses_best" in benchmark.figures and options["objective"] == "uncertainty"
    with threadpool_limits(1):
        trees = judge.guesser_misses(truth, shown) if asks_trees else 0
        return done.result["hidden_cells"], trees, judge.guesser_misses(truth, shown, forest)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("judge", type=Path)
    arguments.add_argument("--work-limit", type=float, default=10)
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--tables", nargs="+")
    given = arguments.parse_args()
    judge, listed = load_judge(given.judge), benchmarks(given.shared)
    listed |= {n: Benchmark(n, given.shared / "data" / f"{n}.csv", f) for n, f in OTHERS.items()}
    usual = [*(name for name in listed if "misses_best" in listed[name].figures), *SHORT]

    def line(benchmark: Benchmark, release: Path) -> list[object]:
        limit = given.work_limit
        runs = [
            measure(judge, benchmark, release, objective="uncertainty", work_limit=limit, seed=seed)
            for seed in range(given.seeds)
        ]
        hidden, trees, forest = map(median, zip(*runs, strict=True))
        counted = measure(
            judge, benchmark, release, objective="cells", work_limit=limit / 3, seed=0
        )
        best = benchmark.figures.get("misses_best")
        by_trees = [f"{trees:,.0f}", f"{trees / best:.0%}"] if best else ["", ""]
        return [
            benchmark.name,
            f"{hidden / counted[0]:.0%}",
            *by_trees,
            f"{forest / counted[2]:.2f}",
        ]

    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder) / "release.csv"
        print_table(HEADINGS, (line(listed[name], release) for name in given.tables or usual))


if __name__ == "__main__":
    main()
