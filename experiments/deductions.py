"""Can a hidden value be deduced? The referee's count, and a reader who enumerates witnesses.

The reader supposes that every decoy could be swapped into the original without losing a rule,
drops the witnesses in which that fails, and answers for each cell on which the rest agree. Against
a program that chose its decoys by that test, every answer would be right. Beside it stands a guess,
for the same cells, of the value that is commonest among all witnesses.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path
from random import Random

import pandas as pd

import dilute
from experiments.output import parser, print_table
from experiments.runs import benchmarks
from tests import oracles
from tests.witnessing import Case, released_rows

REFEREED = ("paper", "lenses", "breast-cancer", "votes")
TINY_TABLES = 60
SEEDS = 20


def refereed(shared, table, release, options, *more):
    flags = [f"--{key}={options[key]}" for key in ("decision", "support", "accuracy")]
    command = [sys.executable, shared / "referee.py", table, release, "--deducible", *flags, *more]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def show_referee(shared):
    folder = tempfile.TemporaryDirectory()
    rows, release = [], Path(folder.name) / "release.csv"
    for name in REFEREED:
        benchmark = benchmarks(shared)[name]
        rows.append([name])
        for objective in ("uncertainty", "cells"):
            given = {"objective": objective, "work_limit": 3, "seed": 0, **benchmark.options}
            dilute.optimize(benchmark.path, out=release, force=True, keep_order=True, **given)
            verdict = refereed(shared, benchmark.path, release, benchmark.options)
            rows[-1] += [verdict["hidden_cells"], verdict["deducible_cells"]]
    folder.cleanup()
    print_table(("table", "hidden by default", "deducible", "hidden by `cells`", "deducible"), rows)


def show_pooling(shared):
    """Five judges are just enough to be named, so a judge in a set must not be the only one."""
    given_away = hidden = 0
    for seed in range(SEEDS):
        table = shared / "inputs" / "five-judges.csv"
        jobs = dilute.optimize(table, decision="ill", work_limit=0.5, seed=seed).release["job"]
        plain, possible = (jobs == "judge").sum(), jobs.str.contains("judge").sum()
        hidden += plain < 5
        given_away += plain < possible == 5
    print(f"five-judges: of {SEEDS} runs, {hidden} hide a judge and {given_away} give one away.\n")


def attack(table, support, accuracy, seed):
    """The hidden cells, and the answers that the reader gets right and wrong."""
    options = {"support": support, "accuracy": accuracy, "as_is": True, "keep_order": True}
    result = dilute.optimize(
        table, decision=table.columns[-1], work_limit=0.5, seed=seed, **options
    )
    rows = released_rows(result.release)
    case = Case(rows, Fraction(support), Fraction(accuracy), max_length=3)
    hidden = [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if len(cell) > 1]
    rules = case.rules(released_rows(table))  # the manifest's, which are quicker to find here

    def survives_swap(witness, r, c, decoy):
        swapped = [[min(cell) for cell in row] for row in witness]
        swapped[r][c] = decoy
        return all(oracles.passes(swapped, rule, case.support, case.accuracy) for rule in rules)

    swaps = [(r, c, decoy) for r, c in hidden for decoy in rows[r][c]]
    witnesses = [w for w in case.narrowings() if case.is_witness(w, rules)]
    left = [w for w in witnesses if all(survives_swap(w, *swap) for swap in swaps)]
    tally = Counter(hidden=len(hidden))
    for r, c in hidden:
        if len(values := {witness[r][c] for witness in left}) == 1:
            truth = frozenset([table.iat[r, c]])
            tally["right" if values == {truth} else "wrong"] += 1
            votes = Counter(witness[r][c] for witness in witnesses)
            commonest = [value for value, count in votes.items() if count == max(votes.values())]
            tally["commonest"] += commonest.count(truth) / len(commonest)
    return tally


def show_attack(shared):
    paper, random = pd.read_csv(benchmarks(shared)["paper"].path, dtype=str), Random(0)
    tiny = [oracles.random_rows(random, 7, [2, 3, 2]) for _ in range(TINY_TABLES)]
    tiny = [rows for rows in tiny if min(map(len, oracles.domains(rows))) > 1]
    tiny = [rows for rows in tiny if oracles.rules(rows, Fraction(1, 10), 1)]
    frames = [pd.DataFrame([map(min, row) for row in rows], columns=list("abd")) for rows in tiny]
    cases = {"paper": [paper], f"{len(frames)} random tables of 7 rows": frames}
    rows = []
    for name, tables in cases.items():
        tally = sum((attack(table, "0.1", "1", seed=0) for table in tables), Counter())
        rows.append(
            [name, tally["hidden"], tally["right"], tally["wrong"], round(tally["commonest"])]
        )
    print_table(("tables", "hidden", "answered rightly", "wrongly", "right by the commonest"), rows)


def main() -> None:
    parts = {"referee": show_referee, "pooling": show_pooling, "attack": show_attack}
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=parts)
    given = arguments.parse_args()
    for name in [given.only] if given.only else parts:
        parts[name](given.shared)


if __name__ == "__main__":
    main()
