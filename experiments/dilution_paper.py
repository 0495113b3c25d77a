"""Repeat the dilution paper of Sakai, Wu, Yamaguchi and Nakata, and measure it against optima."""

from fractions import Fraction
from pathlib import Path

import dilute
from dilute.options.preparing import TableOptions
from dilute.options.reading import ReadingOptions
from dilute.preparation.prepared import load
from dilute.releases.manifest import Manifest
from dilute.releases.verdict import Verdict, compare_rules
from dilute.tables.reading import read_table
from experiments.output import draw_bars, parser, print_table
from experiments.paper_optimum import optimum
from experiments.paper_procedures import as_published, by_reduction, repaired
from mining.table import Table
from mining.thresholds import Thresholds

HEADINGS = ("hidden cells", "unexpected rules", "lost rules")
SUPPORTS = {"paper": "0.1", "lenses": "0.04", "car": "0.02"}
ONE_ROW = "reduction of row 3 (section 4.1)"
TABLE_5 = "the paper's Table 5"


class Case:
    """A complete table whose last column is the decision, at accuracy 1."""

    def __init__(self, path: Path, support: str) -> None:
        self.path, self.thresholds = path, Thresholds(Fraction(support), Fraction(1))
        decision = read_table(path, ReadingOptions()).table.names[-1]
        self.prepared = load(path, TableOptions(decision=decision, as_is=True))
        self.table = self.prepared.table

    def judge(self, release: Table) -> Verdict:
        manifest = Manifest.of(self.prepared, self.thresholds, 0)
        return compare_rules(self.table, release, manifest)[0]

    def figures(self, release: Table) -> tuple[int, int, int]:
        verdict = self.judge(release)
        hidden = sum(int(column.wide.sum()) for column in release.columns)
        return hidden, len(verdict.unexpected), len(verdict.lost)

    def releases(self, seconds: float) -> dict[str, Table]:
        ours = dilute.optimize(
            self.path,
            decision=self.prepared.decision,
            as_is=True,
            support=self.thresholds.support,
            accuracy=1,
            objective="cells",
            time_limit=seconds,
            seed=0,
        )
        return {
            "reduction of every row": by_reduction(self.table, self.thresholds),
            "the procedure, as published": as_published(self.table, self.thresholds),
            "the procedure, repaired": repaired(self.table, self.thresholds),
            f"dilute ({ours.status})": ours.widened,
        }


def show_the_papers_table(data: Path, out: Path, seconds: float) -> None:
    case = Case(data / "paper.csv", SUPPORTS["paper"])
    table, thresholds = case.table, case.thresholds
    releases = {
        ONE_ROW: by_reduction(table, thresholds, spared=[0, 1, 3, 4, 5, 6, 7]),
        TABLE_5: read_table(data / "paper-table-5.csv", ReadingOptions()).table,
        **case.releases(seconds),
        "optimum, by a separate model": optimum(table, thresholds, fact_6=False),
        "optimum under the paper's pruning": optimum(table, thresholds, fact_6=True),
    }
    print("Rules of Table 1:", *case.judge(table).rules, "", sep="\n    ")
    for name in (ONE_ROW, TABLE_5):
        print(f"Unexpected in {name}:", *case.judge(releases[name]).unexpected, "", sep="\n    ")
    figures = {name: case.figures(release) for name, release in releases.items()}
    print_table(["release of Table 1", *HEADINGS], ([name, *row] for name, row in figures.items()))
    panels = dict(zip(HEADINGS, zip(*figures.values(), strict=True), strict=True))
    draw_bars(out / "dilution-paper.png", "Table 1: 32 cells and 7 rules", list(figures), panels)


def show_baselines(cases: list[Case], seconds: float) -> None:
    rows = [
        [f"{case.path.stem}: {name}", *case.figures(release)]
        for case in cases
        for name, release in case.releases(seconds).items()
    ]
    print_table(["release", *HEADINGS], rows)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--time-limit", type=float, default=15, help="for each run of dilute")
    arguments.add_argument(
        "--table", nargs=2, metavar=("FILE", "SUPPORT"), help="run the baselines on this instead"
    )
    given = arguments.parse_args()
    data = given.shared / "data"
    if given.table:
        cases = [Case(Path(given.table[0]), given.table[1])]
        if not all(column.single.all() for column in cases[0].table.columns):
            arguments.error("the paper's procedure needs a table without unknown cells or sets")
    else:
        show_the_papers_table(data, given.out, given.time_limit)
        cases = [Case(data / f"{name}.csv", SUPPORTS[name]) for name in ("lenses", "car")]
    show_baselines(cases, given.time_limit)


if __name__ == "__main__":
    main()
