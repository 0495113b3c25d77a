"""Each reader's guess rate on default releases, and the time that an audit takes."""

import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

import dilute
from experiments.output import parser, print_table

TABLES = ("votes", "car", "adult-binned")
RAW_TABLE, RAW_DECISION = "as-published/telco-churn", "Churn"
HEADINGS = (
    *("table", "hidden", "public", "low end", "high end", "quick", "true pairing", "drawn pairing"),
    *("blank", "audit, s"),
)


def compare_readers(table: Path, options: dict[str, Any]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder) / "release.csv"
        result = dilute.optimize(table, out=release, **options)
        true = dilute.audit(result)
        started = time.process_time()
        drawn = dilute.audit(table, release)
        seconds = time.process_time() - started
    guesses = true.guesses
    assert guesses is not None
    public = [rate and rate.value for rate in (guesses.public, guesses.low_end, guesses.high_end)]
    informed = result.glance.guess_rate, true.guess_rate, drawn.guess_rate
    shares = true.hidden_share, *public, *informed, guesses.blank_best.value
    return [table.stem, *("-" if s is None else f"{s:.1%}" for s in shares), f"{seconds:.1f}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--work-limit", type=float, default=5, help="for each release")
    given = arguments.parse_args()
    benchmarks = tomllib.loads((given.shared / "benchmarks.toml").read_text())
    search = {"work_limit": given.work_limit, "seed": 0}
    rows = []
    for name in TABLES:
        table = given.shared / "data" / f"{name}.csv"
        options = {key: benchmarks[name][key] for key in ("support", "accuracy")}
        options |= {"decision": pd.read_csv(table, nrows=0).columns[-1], "as_is": True}
        rows.append(compare_readers(table, options | search))
    raw = given.shared / "data" / f"{RAW_TABLE}.csv"
    rows.append(compare_readers(raw, {"decision": RAW_DECISION} | search))
    print_table(HEADINGS, rows)


if __name__ == "__main__":
    main()
