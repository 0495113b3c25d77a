"""Every command, on a small table and a large one, through the command line and from Python.

Searches get a time limit, so what shows there is how well it is kept. The large table is
telco-churn, as published, on which nothing was tuned.
"""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

import dilute
from experiments.output import parser, print_table
from experiments.runs import FailedError, run

SMALL = Path(__file__).parents[1] / "models" / "clinic.csv"
LIMIT = 3
TELCO_QUASI = ["gender", "SeniorCitizen", "Partner", "Dependents", "tenure"]


def jobs(table: Path, options: dict, column: str, quasi: list[str], folder: Path):
    """A label, the command's words, and its options."""
    release, only_decision = folder / "release.csv", {"decision": options["decision"]}
    search = options | {"out": release, "force": True, "time_limit": LIMIT}
    for label, extra in {
        "cells": {"objective": "cells"},
        "uncertainty": {},
        "--hide": {"hide": f"{column}=0.2", "objective": "cells"},
        "--min-per-row, 6 s": {"min_per_row": 1, "objective": "cells", "time_limit": 6},
        "--keep-certain": {"keep_certain": True},
        "--budget 5": {"budget": 5},
        "--quasi": {"quasi": quasi},
        "--quasi, least": {"quasi": quasi, "objective": "least"},
        "--quasi, --sensitive": {"quasi": quasi, "sensitive": column},
        "--report": {"report": folder / "report.html"},
        "--publish-counts": {"publish_counts": True},
    }.items():
        yield f"optimize, {label}", ("optimize", table), search | extra
    yield "verify", ("verify", table, release), {}
    yield "audit", ("audit", table, release), {}
    yield "sample", ("sample", release), {"out": folder / "sample.csv", "force": True}
    yield "estimate", ("estimate", release, column, options["decision"]), {}
    yield "prepare", ("prepare", table), only_decision | {"out": folder / "p.csv", "force": True}
    yield "init", ("init", table), only_decision | {"out": folder / "m.toml", "force": True}
    yield "mine", ("mine", table), options
    yield "mine, a release", ("mine", release), {}
    yield "mine --digest", ("mine", table), options | {"digest": True}
    yield "mine --top 10", ("mine", table), only_decision | {"top": 10}
    yield (
        "mine --intervals --top 10",
        ("mine", table),
        only_decision | {"intervals": True, "top": 10},
    )


def timed(words: tuple, options: dict) -> list[str]:
    """From Python second, so that it is warm apart from loading each kernel once."""
    try:
        command = run(*words, json=True, **options)
    except FailedError:
        return ["refused", ""]
    started = time.monotonic()
    with suppress(dilute.RequirementError):
        getattr(dilute, words[0])(*words[1:], **options)
    seconds = time.monotonic() - started
    result = command.result
    hidden = f" ({result['hidden_cells'] / result['cells']:.0%})" if words[0] == "optimize" else ""
    return [f"{command.seconds:.2f}{hidden}", f"{seconds:.2f}"]


def main() -> None:
    shared = parser(__doc__).parse_args().shared
    large = shared / "data" / "as-published" / "telco-churn.csv"
    lines: dict[str, list[str]] = {}
    for table, options, column, quasi in (
        (SMALL, {"decision": "diagnosis", "support": 0.1}, "job", ["age", "sex"]),
        (large, {"decision": "Churn", "support": 0.1, "accuracy": 0.9}, "Contract", TELCO_QUASI),
    ):
        with tempfile.TemporaryDirectory() as folder:
            for label, words, chosen in jobs(table, options, column, quasi, Path(folder)):
                lines.setdefault(label, [label]).extend(timed(words, chosen))
    headings = ["job", "small, command", "small, Python", "large, command", "large, Python"]
    print_table(headings, lines.values())
    car = shared / "data" / "car.csv"
    mine = run("mine", car, decision="class", support=0.02, accuracy=0.9, as_is=True)
    print(f"--help: {run('--help').seconds:.2f} s. mine on car: {mine.seconds:.2f} s.")


if __name__ == "__main__":
    main()
