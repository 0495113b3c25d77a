"""What a recipient gets from samples and estimates: rules, cross-tabs, a classifier and intervals.

rules      Samples of default releases, mined by mlxtend, beside the original mined the same way.
counts     Releases of 70% of the rows, with counts. Cross-tab error is the total variation distance
           of each column's table against the decision, averaged. AUC is of a logistic model trained
           on a sample and tested on the other 30%. Coverage is of the cells whose bounds differ.
times      `dilute sample` on adult-binned and on a million rows, in a process of its own.
"""

import tempfile
import warnings
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import dilute
from dilute.releases.release import Release
from experiments.output import parser, print_table
from experiments.runs import benchmarks, optimize, run
from experiments.scale import resampled

SAMPLES = 20
MINED = {
    "hr-binned": {"support": "0.1", "accuracy": "0.95"},
    "telco-binned": {},
    "car": {},
    "nursery": {},
}
# The last two played no part in choosing the width of the intervals.
COUNTED = (
    "hr-binned",
    "telco-binned",
    "adult-binned",
    "bank-binned",
    "non-voters-binned",
)
CROSS_TABS = 20  # of each kind


def read(benchmark):
    return pd.read_csv(benchmark.path, dtype=str, keep_default_na=False)


def without_counts(release):
    return Release(release.table, replace(release.manifest, counts=None))


def mlxtend_rules(table, decision, support, accuracy, **_):
    """The minimal rules with up to three descriptors."""
    items = pd.get_dummies(table, prefix_sep="=")
    found = apriori(items, float(support) - 1e-9, use_colnames=True, max_len=4, low_memory=True)
    rows = dict(zip(found["itemsets"], round(found["support"] * len(table)), strict=True))
    passing = {
        (itemset - {then}, then)
        for then in (f"{decision}={value}" for value in table[decision].unique())
        for itemset, hits in rows.items()
        if {then} < itemset and hits >= Fraction(accuracy) * int(rows[itemset - {then}])
    }
    return {(c, d) for c, d in passing if not any(e == d and b < c for b, e in passing)}


def show_rules(known, work):
    rows = []
    for name, thresholds in MINED.items():
        table, options = read(known[name]), known[name].options | thresholds
        release = dilute.optimize(table, publish_counts=True, **options, **work).published
        true = mlxtend_rules(table, **options)
        exact = [
            sum(mlxtend_rules(dilute.sample(r, seed=s), **options) == true for s in range(SAMPLES))
            for r in (without_counts(release), release)
        ]
        rows.append([name, len(true), *(f"{count} of {SAMPLES}" for count in exact)])
    print_table(("table", "rules", "samples with exactly these", "with counts"), rows)


def cross_tab_error(table, drawn, decision):
    def shares(frame, name):
        return frame.value_counts([name, decision], normalize=True)

    names = table.columns.drop(decision)
    return np.mean(
        [shares(table, n).sub(shares(drawn, n), fill_value=0).abs().sum() / 2 for n in names]
    )


def auc(train, test, decision):
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression(max_iter=500))
    model.fit(train.drop(columns=decision), train[decision])
    chances = model.predict_proba(test.drop(columns=decision))
    truth = test[decision].to_numpy(str)[:, None] == model.classes_
    return roc_auc_score(truth, chances)


def coverage(table, release, cross_tabs):
    """The share of intervals that hold the truth, and their width as a share of the bounds'."""
    covered, widths = [], []
    for names in cross_tabs:
        true = table.value_counts(list(names))
        for cell in dilute.estimate(release, names).cells:
            (low, high), (least, most) = cell.interval, cell.bounds
            if least < most:
                covered.append(low <= true.get(tuple(cell.labels()), 0) <= high)
                widths.append((high - low, most - least))
    return f"{np.mean(covered):.1%} ({np.divide(*np.sum(widths, axis=0)):.2f})"


def show_counts(known, work):
    samples, intervals, random = [], [], Random(0)
    for name in COUNTED:
        table, options = read(known[name]), known[name].options
        train, decision = table.sample(frac=0.7, random_state=0), options["decision"]
        test = table.drop(train.index)
        release = dilute.optimize(train, publish_counts=True, **options, **work).published
        drawn = [dilute.sample(r, seed=0) for r in (without_counts(release), release)]
        errors = [cross_tab_error(train, sample, decision) for sample in drawn]
        aucs = [auc(sample, test, decision) for sample in (*drawn, train)]
        samples.append([name, *(f"{figure:.3f}" for figure in errors + aucs)])
        published = [pair[:2] for pair in release.manifest.counts.tables]
        names = release.mined.names
        others = [p for p in combinations(names, 2) if not {p, p[::-1]} & set(published)]
        kinds = published, others, list(combinations(names, 3))
        chosen = (random.sample(kind, min(len(kind), CROSS_TABS)) for kind in kinds)
        intervals.append([name, *(coverage(train, release, tabs) for tabs in chosen)])
    print_table(("table", "error", "with counts", "AUC", "with counts", "original"), samples)
    print_table(("table", "published pairs", "other pairs", "three columns"), intervals)


def show_times(known, _work):
    adult, rows = known["adult-binned"], []
    with tempfile.TemporaryDirectory() as folder:
        long, release, out = (Path(folder) / f"{name}.csv" for name in ("long", "release", "out"))
        resampled(read(adult), 1_000_000).to_csv(long, index=False)
        for name, table, seconds in (adult.name, adult.path, 10), ("a million rows", long, 60):
            optimize(table, release, publish_counts=True, time_limit=seconds, **adult.options)
            # The first run may have to compile.
            *_, took = (run("sample", release, out=out, force=True) for _ in range(2))
            rows.append(
                [name, *(f"{x:.1f}" for x in (took.seconds, took.cpu_seconds, took.gigabytes))]
            )
    print_table(("table, with counts", "seconds", "CPU seconds", "GB"), rows)


def main() -> None:
    parts = {"rules": show_rules, "counts": show_counts, "times": show_times}
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=parts)
    arguments.add_argument("--work-limit", type=float, default=5, help="for each release")
    given = arguments.parse_args()
    warnings.filterwarnings("ignore", "The release has no counts|Unknown cells stay")
    for name in [given.only] if given.only else parts:
        parts[name](benchmarks(given.shared), {"work_limit": given.work_limit, "seed": 0})


if __name__ == "__main__":
    main()
