"""What a budget of unexpected rules buys on adult-binned and on votes.

Each point goes on from the last, so it has also had more search. The control is a single run at
budget 0 with the time of the whole study.
"""

import shutil
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

import dilute
from dilute.studies import wording
from experiments.output import parser, print_table

TABLES = ("adult-binned", "votes")


def show_study(table: Path, options: dict[str, Any], seconds: float, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = dilute.study(table, out=folder, time_limit=seconds, **options)
        if study.failed:
            raise SystemExit(f"{study.failed[0].point} failed: {study.failed[0].error}")
        shutil.copyfile(Path(folder) / "frontier.png", out / f"budget-{table.stem}.png")
    columns = wording.columns(study.finished)
    rows = [[p.point, *(c.text(c.of(p.figures)) for c in columns.values())] for p in study.finished]
    print_table([table.stem, *columns], rows)
    print(study.curves[0].verdict)
    control = dilute.optimize(table, time_limit=seconds * len(rows), **options)
    print(f"Budget 0 with all {seconds * len(rows):g} s hides {control.hidden_cells:,} cells.\n")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--time-limit", type=float, default=8, help="for each point")
    arguments.add_argument("--objective", default="cells")
    given = arguments.parse_args()
    benchmarks = tomllib.loads((given.shared / "benchmarks.toml").read_text())
    given.out.mkdir(parents=True, exist_ok=True)
    for name in TABLES:
        table = given.shared / "data" / f"{name}.csv"
        options = {key: benchmarks[name][key] for key in ("support", "accuracy")}
        decision = pd.read_csv(table, nrows=0).columns[-1]
        options |= {"decision": decision, "as_is": True, "objective": given.objective, "seed": 0}
        show_study(table, options, given.time_limit, given.out)


if __name__ == "__main__":
    main()
