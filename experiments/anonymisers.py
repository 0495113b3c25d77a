"""Compare dilute with two k-anonymisers on adult-binned, by one audit.

The anonymisers need an environment of their own, made with `pip install anonypy anjana`.
"""

import json
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

import dilute
from dilute.audits.crowds import measure_crowds
from dilute.audits.examining import examine
from dilute.audits.timing import Allowance
from dilute.options.preparing import TableOptions
from dilute.preparation.prepared import Prepared, load
from dilute.releases.manifest import Manifest
from experiments.output import draw_bars, parser, print_table
from mining.blocks import Blocks
from mining.table import Column, Table
from mining.thresholds import Thresholds

DECISION = "income"
THRESHOLDS = Thresholds(Fraction("0.05"), Fraction("0.8"))
PEERS = {"anonypy": "Mondrian", "anjana": "hierarchies"}
DRAWN = (
    "conditions widened, %",
    "unexpected rules",
    "guess rate, %",
    "rows singled out, %",
    "seconds",
)


def run_peer(
    python: Path, tool: str, k: int, frame: pd.DataFrame, original: Table
) -> tuple[Table, float]:
    """The tool's release as a table of sets, and its seconds."""
    command = [python, Path(__file__).with_name("anonymiser_peers.py"), tool, str(k)]
    answer = json.loads(subprocess.check_output(command, input=frame.to_csv(index=False).encode()))
    widened = [Column.of(n, cells, original[n].domain) for n, cells in answer["cells"].items()]
    return original.replacing(widened), answer["seconds"]


def run_dilute(frame: pd.DataFrame, objective: str, seconds: float) -> tuple[Table, float]:
    result = dilute.optimize(
        frame,
        decision=DECISION,
        as_is=True,
        support=THRESHOLDS.support,
        accuracy=THRESHOLDS.accuracy,
        objective=objective,
        time_limit=seconds,
        seed=0,
    )
    return result.widened, result.seconds


def singled_out_by_conditions(original: Table, release: Table) -> float:
    """What k-anonymity rules out: a row that is the only one to fit someone's conditions."""
    blank = Column.plain(DECISION, ["any"], np.zeros(len(original), np.int32))
    before, after = (Blocks.of(table.replacing([blank]), DECISION) for table in (original, release))
    return measure_crowds(
        before, after, np.arange(len(original)), np.random.default_rng(0), Allowance(10)
    ).singled_out


def measure(prepared: Prepared, release: Table, seconds: float) -> dict[str, float]:
    rng = np.random.default_rng(0)
    audit = examine(
        prepared, release, Manifest.of(prepared, THRESHOLDS, 0), pairing_known=True, rng=rng
    )
    conditions = [c.hidden_share for name, c in audit.columns.items() if name != DECISION]
    return {
        "conditions widened, %": 100 * float(np.mean(conditions)),
        "decisions widened, %": 100 * audit.decision_hidden_share,
        "unexpected rules": len(audit.verdict.unexpected),
        "lost rules": len(audit.verdict.lost),
        "guess rate, %": 100 * (audit.guess_rate or 0),
        "rows singled out, %": 100 * singled_out_by_conditions(prepared.table, release),
        "if the decision is known too, %": 100 * audit.crowds.singled_out,
        "decisions that can be looked up, %": 100 * audit.crowds.decision_shown,
        "seconds": seconds,
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("python", type=Path, help="an interpreter with anonypy and anjana")
    arguments.add_argument("-k", type=int, default=5, help="the anonymisers' least group size")
    arguments.add_argument("--time-limit", type=float, default=30, help="for each run of dilute")
    given = arguments.parse_args()
    # The anonymisers have no unknown cells, so `?` is an ordinary value for all.
    frame = pd.read_csv(given.shared / "data/adult-binned.csv", dtype=str).replace("?", "unknown")
    prepared = load(frame, TableOptions(decision=DECISION, as_is=True))
    releases = {
        f"{tool} ({method}, k={given.k})": run_peer(
            given.python, tool, given.k, frame, prepared.table
        )
        for tool, method in PEERS.items()
    }
    for objective in ("uncertainty", "cells"):
        releases[f"dilute ({objective})"] = run_dilute(frame, objective, given.time_limit)
    figures = [measure(prepared, *made) for made in releases.values()]
    by_measure = {name: [round(one[name], 2) for one in figures] for name in figures[0]}
    print_table(["", *releases], ([name, *values] for name, values in by_measure.items()))
    panels = {name: by_measure[name] for name in DRAWN}
    draw_bars(
        given.out / "anonymisers.png", "Four releases of adult-binned", list(releases), panels
    )


if __name__ == "__main__":
    main()
