"""The quick guess rate beside the audit's, under the true pairing of rows and under a drawn one."""

import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import dilute
from dilute.audits.findings import examine
from experiments.output import parser, print_table

TABLES = ("votes", "car", "adult-binned")
HEADINGS = ("table", "hidden", "quick", "true pairing", "drawn pairing", "blank", "audit, s")


def compare_readers(table: Path, options: dict[str, Any]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder) / "release.csv"
        result = dilute.optimize(table, out=release, **options)
        started = time.process_time()
        drawn = dilute.audit(table, release)
        seconds = time.process_time() - started
    thresholds, rng = result.published.manifest.thresholds, np.random.default_rng(0)
    true = examine(result.prepared, result.widened, thresholds, 0, pairing_known=True, rng=rng)
    assert true.guesses is not None
    rates = result.glance.guess_rate, true.guess_rate, drawn.guess_rate
    shares = true.hidden_share, *rates, true.guesses.blank_best.value
    return [table.stem, *(f"{share:.1%}" for share in shares), f"{seconds:.0f}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--time-limit", type=float, default=15, help="for each release")
    given = arguments.parse_args()
    benchmarks = tomllib.loads((given.shared / "benchmarks.toml").read_text())
    rows = []
    for name in TABLES:
        table = given.shared / "data" / f"{name}.csv"
        options = {key: benchmarks[name][key] for key in ("support", "accuracy")}
        options |= {"decision": pd.read_csv(table, nrows=0).columns[-1], "as_is": True}
        rows.append(compare_readers(table, options | {"time_limit": given.time_limit, "seed": 0}))
    print_table(HEADINGS, rows)


if __name__ == "__main__":
    main()
