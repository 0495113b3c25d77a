"""How long `verify` takes on releases whose groups are diverse, and whose decision is hidden.

That is its hardest case: the files do not say which rows have which decision, so it must search
for a pairing that shows the diversity. The long table is that of `experiments.scale`.
"""

import tempfile
import time
from pathlib import Path

import pandas as pd

import dilute
from experiments.output import parser, print_table
from experiments.scale import resampled

QUASI = ["age", "sex", "race", "marital-status", "education", "native-country"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=1_000_000)
    arguments.add_argument("--work-limit", type=float, default=20)
    given = arguments.parse_args()
    adult = pd.read_csv(given.shared / "data" / "adult-binned.csv", dtype=str)
    frame, decision = resampled(adult, given.rows), adult.columns[-1]
    with tempfile.TemporaryDirectory() as folder:
        table, release = Path(folder) / "table.csv", Path(folder) / "release.csv"
        frame.to_csv(table, index=False)
        result = dilute.optimize(
            table,
            decision=decision,
            as_is=True,
            quasi=QUASI,
            sensitive=decision,
            min_diversity=2,
            work_limit=given.work_limit,
            seed=0,
            out=release,
        )
        started = time.process_time()
        verdict = dilute.verify(table, release)
        seconds = time.process_time() - started
    line = [given.rows, f"{result.hidden_cells / result.cells:.0%}", verdict, f"{seconds:.1f}"]
    print_table(["rows", "hidden", "verdict", "CPU, s"], [line])


if __name__ == "__main__":
    main()
