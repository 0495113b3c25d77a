"""The miner's figures and speed, beside pyfim, mlxtend and pysubgroup.

It stops with an error if a peer finds other rules, or if a published figure is not met.
"""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import dilute
from experiments import mining_peers
from experiments.mining_peers import best_time
from experiments.output import parser, print_table


@dataclass(frozen=True)
class Case:
    """`rules` is how many pyfim finds: all of them, and the minimal ones."""

    table: str
    support: float
    accuracy: float
    length: int
    rules: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.table} ({self.support}, {self.accuracy}, {self.length})"

    def options(self, frame: pd.DataFrame) -> dict[str, Any]:
        limits = {"support": self.support, "accuracy": self.accuracy, "max_length": self.length}
        return {"decision": frame.columns[-1], "as_is": True, **limits}


CASES = (
    Case("mushroom", 0.1, 0.95, 3, (1_583, 158)),
    Case("nursery", 0.02, 0.9, 3, (258, 19)),
    Case("adult-binned", 0.001, 0.8, 3, (6_956, 110)),
    Case("kr-vs-kp", 0.05, 0.9, 3, (1_215, 35)),
    Case("connect-4", 0.05, 0.8, 3, (963, 77)),
    Case("mushroom", 0.01, 0.95, 4, (135_058, 1_162)),
)
TOP = 10


def read(data: Path, table: str) -> pd.DataFrame:
    return pd.read_csv(data / f"{table}.csv", dtype=str, keep_default_na=False)


def expect(what: object, found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"{what}: found {found}, expected {expected}")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f}"


def check_weka(data: Path) -> None:
    rules = dilute.mine(data / "votes.csv", decision="Class", as_is=True, missing="value", all=True)
    counts = {str(rule): (rule.hits[0], rule.hits[0] + rule.misses[0]) for rule in rules}
    published = {
        "physician-fee-freeze=n => democrat": (245, 247),
        "adoption-of-the-budget-resolution=y & physician-fee-freeze=n => democrat": (219, 219),
    }
    expect("Weka's rules", {rule: counts[rule] for rule in published}, published)
    print_table(["votes", "hits", "matches"], [(rule, *counts[rule]) for rule in published])


def compare_plain(data: Path, case: Case, patience: float) -> list[object]:
    frame = read(data, case.table)
    options = case.options(frame) | {"missing": "value"}
    seconds, minimal = best_time(lambda: dilute.mine(frame, **options))
    everything = dilute.mine(frame, all=True, **options)
    expect(case, (len(everything), len(minimal)), case.rules)

    limits = (case.support, case.accuracy, case.length)
    whole, theirs = best_time(lambda: mining_peers.minimal_by_pyfim(frame, *limits), 3)
    ours = {(frozenset(f"{c}={v}" for c, v in r.condition.items()), r.decision) for r in minimal}
    expect(f"{case}, rules that only one of dilute and pyfim finds", ours ^ theirs, set())
    baskets = mining_peers.baskets(frame)
    call, found = best_time(lambda: mining_peers.call_pyfim(baskets, *limits), 3)
    expect(f"{case}, by pyfim", len(found), case.rules[0])

    mlxtend = f"over {milliseconds(patience)}"
    if answer := mining_peers.time_mlxtend(frame, limits, patience):
        mlxtend = milliseconds(answer[0])
        expect(f"{case}, rules that only one of dilute and mlxtend finds", ours ^ answer[1], set())
    times = map(milliseconds, (seconds, call, whole))
    return [case, *case.rules, *times, mlxtend, f"{call / seconds:.1f}"]


def time_release(data: Path, case: Case, work: float) -> list[object]:
    frame = read(data, case.table)
    options = case.options(frame)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "release.csv"
        search = {"objective": "cells", "work_limit": work, "seed": 0, "out": out}
        result = dilute.optimize(frame, **options, **search)
        from_file, rules = best_time(lambda: dilute.mine(out))
    expect(f"the release of {case}", len(rules), result.rules)
    release = result.release
    in_memory, _ = best_time(lambda: dilute.mine(release, **options))
    hidden = f"{result.hidden_cells / result.cells:.0%}"
    return [case, hidden, len(rules), milliseconds(in_memory), milliseconds(from_file)]


def compare_top(data: Path, python: Path | None) -> list[list[object]]:
    frame = read(data, "german-credit")
    options = {"decision": "class", "then": "bad", "as_is": True, "max_length": 5, "top": TOP}
    plain, best = best_time(lambda: dilute.mine(frame, all=True, **options))
    digest, kept = best_time(lambda: dilute.mine(frame, **options))
    expect("the best subgroup", (best[0].hits[0], best[0].misses[0]), (71, 39))
    expect("the first of the digest", kept[0], best[0])
    z = f"{best[0].z[0]:.7f}"
    expect("the best z", z, "7.9063786")
    rows = [[f"dilute `--top {TOP} --all`", plain, z], [f"dilute `--top {TOP}`", digest, z]]
    if python:
        script = Path(mining_peers.__file__)
        command = [python, script, data / "german-credit.csv", "class", "bad", "5", str(TOP)]
        answers = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        for method, (seconds, scores) in answers.items():
            expect(method, [round(s, 7) for s in scores], [round(r.z[0], 7) for r in best])
            rows.append([f"pysubgroup `{method}`", seconds, f"{scores[0]:.7f}"])
    print(f"The best rule is `{best[0]}`.\n")
    return [[name, milliseconds(seconds), score] for name, seconds, score in rows]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--pysubgroup", type=Path, help="a Python that has pysubgroup")
    arguments.add_argument(
        "--patience", type=float, default=30, help="seconds for each mlxtend run"
    )
    arguments.add_argument("--work-limit", type=float, default=5, help="for each release; 0 skips")
    given = arguments.parse_args()
    data, case = given.shared / "data", "table (support, accuracy, length)"
    check_weka(data)
    timed = ["dilute ms", "pyfim call ms", "pyfim in all ms", "mlxtend ms", "pyfim call / dilute"]
    rows = [compare_plain(data, each, given.patience) for each in CASES]
    print_table([case, "all rules", "minimal", *timed], rows)
    print_table(["german-credit", "ms", "best z"], compare_top(data, given.pysubgroup))
    if given.work_limit:
        rows = [time_release(data, each, given.work_limit) for each in CASES]
        print_table([case, "cells hidden", "rules", "DataFrame ms", "file ms"], rows)


if __name__ == "__main__":
    main()
