"""Compare dilute with three k-anonymisers on the same quasi-identifiers, by one audit.

The anonymisers need environments of their own: see docs/experiments.md.
"""

import io
import json
import subprocess
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

import dilute
from dilute.audits.examining import examine
from dilute.options.preparing import TableOptions
from dilute.preparation.prepared import Prepared, load
from dilute.releases.manifest import Manifest
from experiments.output import draw_bars, parser, print_table
from mining.table import Column, Table
from mining.thresholds import Thresholds

DECISION = "income"
QUASI = ["age", "sex", "race", "marital-status", "education", "native-country"]
THRESHOLDS = Thresholds(Fraction("0.05"), Fraction("0.8"))
PEERS = {"anonypy": "Mondrian", "anjana": "hierarchies"}
DRAWN = "bits lost per quasi-identifier", "unexpected rules", "mean risk, %", "CPU seconds"


def run_peer(python: Path, tool: str, k: int, quasi: bytes) -> tuple[dict, float]:
    """The values that each cell now allows, by column, and the tool's seconds."""
    command = [python, Path(__file__).with_name("anonymiser_peers.py"), tool, str(k)]
    answer = json.loads(subprocess.check_output(command, input=quasi))
    return answer["cells"], answer["seconds"]


def run_sdcmicro(rscript: Path, k: int, quasi: bytes, original: Table) -> tuple[dict, float]:
    """A suppressed cell allows the whole domain."""
    command = [rscript, Path(__file__).with_name("anonymiser_sdcmicro.R"), str(k)]
    seconds, _, table = subprocess.check_output(command, input=quasi).partition(b"\n")
    frame = pd.read_csv(io.BytesIO(table), dtype=str, keep_default_na=False)
    cells = {name: [cell or original[name].domain for cell in frame[name]] for name in frame}
    return cells, float(seconds)


def run_dilute(frame: pd.DataFrame, objective: str, k: int, work: float) -> tuple[Table, float]:
    began = time.process_time()
    result = dilute.optimize(
        frame,
        decision=DECISION,
        as_is=True,
        support=THRESHOLDS.support,
        accuracy=THRESHOLDS.accuracy,
        quasi=QUASI,
        min_group=k,
        objective=objective,
        work_limit=work,
        seed=0,
    )
    return result.widened, time.process_time() - began


def measure(prepared: Prepared, release: Table, seconds: float) -> dict[str, float]:
    manifest, rng = Manifest.of(prepared, THRESHOLDS, 0), np.random.default_rng(0)
    audit = examine(prepared, release, manifest, pairing_known=True, rng=rng, quasi=QUASI)
    sizes, risk = np.array([release[name].sizes() for name in QUASI]), audit.identification.after
    return {
        "bits lost per quasi-identifier": float(np.log2(sizes).mean()),
        "quasi-identifiers widened, %": 100 * float((sizes > 1).mean()),
        "all cells widened, %": 100 * audit.hidden_share,
        "unexpected rules": len(audit.verdict.unexpected),
        "lost rules": len(audit.verdict.lost),
        "smallest group": risk.smallest_group,
        "mean risk, %": 100 * risk.mean_risk,
        "decisions that can be looked up, %": 100
        * risk.looked_up[DECISION].people
        / audit.identification.people_tried,
        "widened cells guessed, %": 100 * audit.guess_rate,
        "CPU seconds": seconds,
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("python", type=Path, help="an interpreter with anonypy and anjana")
    arguments.add_argument("rscript", type=Path, help="an Rscript with sdcMicro")
    arguments.add_argument("-k", type=int, default=5, help="the least group size")
    arguments.add_argument("--work-limit", type=float, default=10, help="for each run of dilute")
    given = arguments.parse_args()
    # The anonymisers have no unknown cells, so `?` is an ordinary value for all.
    frame = pd.read_csv(given.shared / "data/adult-binned.csv", dtype=str).replace("?", "unknown")
    prepared = load(frame, TableOptions(decision=DECISION, as_is=True))
    original, quasi = prepared.table, frame[QUASI].to_csv(index=False).encode()
    answers = {
        f"{t} ({how})": run_peer(given.python, t, given.k, quasi) for t, how in PEERS.items()
    }
    answers["sdcMicro (suppression)"] = run_sdcmicro(given.rscript, given.k, quasi, original)
    releases = {
        tool: (original.replacing(Column.of(n, cells[n], original[n].domain) for n in QUASI), took)
        for tool, (cells, took) in answers.items()
    }
    for objective in ("least", "uncertainty"):
        releases[f"dilute ({objective})"] = run_dilute(frame, objective, given.k, given.work_limit)
    figures = [measure(prepared, *made) for made in releases.values()]
    by_measure = {name: [float(f"{one[name]:.3g}") for one in figures] for name in figures[0]}
    print_table(["", *releases], ([n, *(f"{x:g}" for x in xs)] for n, xs in by_measure.items()))
    panels = {name: by_measure[name] for name in DRAWN}
    draw_bars(given.out / "anonymisers.png", "Releases of adult-binned", list(releases), panels)


if __name__ == "__main__":
    main()
