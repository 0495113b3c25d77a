"""Long, wide and awkward tables through the command line: what is hidden, how soon, in what memory.

The long tables are rows of adult-binned drawn with replacement. Each cell is then replaced,
with probability 0.15, by a value drawn evenly from its column's domain.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.output import parser, print_table
from experiments.runs import FailedError, benchmarks, optimize

NOISE = 0.15
HEADINGS = ("table", "objective", "limit, s", "took, s", "GB", "rules", "hidden", "bound")


def resampled(adult: pd.DataFrame, rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    drawn, columns = rng.integers(len(adult), size=rows), {}
    for name, cells in adult.items():
        codes, domain = pd.factorize(cells)
        known = np.flatnonzero(domain != "?")
        noisy = np.where(rng.random(rows) < NOISE, rng.choice(known, rows), codes[drawn])
        columns[name] = pd.Categorical.from_codes(noisy, domain)
    return pd.DataFrame(columns)


def planted(rows: int, sizes: list[int], decisions: int) -> pd.DataFrame:
    """Skewed random columns, and a decision that follows the first two in nine rows of ten."""
    rng = np.random.default_rng(0)
    shares = [1 / np.arange(1, size + 1) for size in sizes]
    cells = [rng.choice(len(each), rows, p=each / each.sum()) for each in shares]
    lawful = (cells[0] + sizes[0] * cells[1]) % decisions
    decision = np.where(rng.random(rows) < 0.9, lawful, rng.integers(decisions, size=rows))
    return pd.DataFrame({f"c{i}": column for i, column in enumerate(cells)} | {"d": decision})


def cases(shared: Path):
    """Name, a function that makes the table, and options."""
    known = benchmarks(shared)

    def read(name):
        return pd.read_csv(known[name].path, dtype=str, keep_default_na=False)

    adult, long = read("adult-binned"), known["adult-binned"].options
    for rows, objective, limit in (
        (1_000_000, "cells", 20),
        (1_000_000, "uncertainty", 40),
        (5_000_000, "cells", 150),
    ):
        options = long | {"objective": objective, "time_limit": limit}
        yield f"{rows:,} rows", lambda rows=rows: resampled(adult, rows), options
    hurried = {"decision": "d", "as_is": True, "objective": "uncertainty", "time_limit": 5}
    for limit in 5, 15:
        options = hurried | {"time_limit": limit}
        yield "300,000 x 20", lambda: planted(300_000, ([3, 4, 5, 2, 6] * 4)[:19], 2), options
    low = hurried | {"support": 0.001}
    yield "3,000 x 40, support 0.001", lambda: planted(3000, [3, 4, 5, 2] * 10, 2), low
    ranges = hurried | {"ordered": "c2", "min_set": 500}
    yield "ranges of 500 in 2,000", lambda: planted(100_000, [3, 3, 2000, 4], 2), ranges
    short = {"objective": "cells", "time_limit": 10}
    made = short | {"decision": "d", "as_is": True, "support": 0.02}
    wide = made | {"support": 0.05, "time_limit": 30}
    yield "100 columns", lambda: planted(5000, [3] * 99, 2), wide
    yield "20 decisions", lambda: planted(20_000, [5, 4, *[6] * 8], 20), made
    yield "500 values", lambda: planted(20_000, [3, 3, 500, *[4] * 7], 2), made
    for name, length in ("mushroom", 4), ("votes", "all"):
        options = known[name].options | short | {"max_length": length}
        yield f"{name}, length {length}", lambda name=name: read(name), options


def line(name: str, frame: pd.DataFrame, options: dict, folder: Path) -> list[object]:
    frame.to_csv(table := folder / "table.csv", index=False)
    distinct = f" ({1 - frame.duplicated().mean():.0%} distinct)" if "rows" in name else ""
    asked = [name + distinct, options["objective"], options["time_limit"]]
    try:
        done = optimize(table, folder / "release.csv", seed=0, **options)
    except FailedError:
        return [*asked, "refused", "", "", "", ""]
    result = done.result
    gap = result["bound"] / max(result["objective"], 1) - 1
    return [
        *asked,
        f"{done.seconds:.1f}",
        f"{done.gigabytes:.2f}",
        result["rules"],
        f"{result['hidden_cells'] / result['cells']:.1%}",
        "none" if result["bound_is_trivial"] else f"+{gap:.0%}",
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", default="", help="run the cases whose line contains this")
    given = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            line(name, make(), options, Path(folder))
            for name, make, options in cases(given.shared)
            if given.only in f"{name} {options['objective']} {options['time_limit']}"
        )
        print_table(HEADINGS, lines)


if __name__ == "__main__":
    main()
