"""The validity paper's comparison of thresholds with the digest, on a public table.

Its prostate data is private, so this takes the Wisconsin breast cancer table of scikit-learn, with
the paper's settings: interval rules of two conditions, found on half the rows, scored on the rest.
"""

import argparse
from collections.abc import Iterator

import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

import dilute
from experiments.output import print_table

METHODS = {
    "thresholds": {"support": 0, "coverage": 0.2, "accuracy": 0.98},
    "digest": {"top": 75},
}
HEADINGS = ("method", "class", "rules", "z", "test z", "test lift", "test accuracy", "confirmed")


def split(seed: int) -> list[pd.DataFrame]:
    cancer = load_breast_cancer(as_frame=True)
    frame = cancer.data.assign(diagnosis=cancer.target_names[cancer.target])
    return train_test_split(frame, test_size=0.5, random_state=seed)


def compare(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[list[object]]:
    common = {"decision": "diagnosis", "as_is": True, "intervals": True, "max_length": 2}
    for method, options in METHODS.items():
        rules = dilute.mine(train, test=test, significance=0.001, **common, **options).to_frame()
        for decision, found in rules.groupby("then"):
            figures = ("z_min", "test_z_min", "test_lift_min", "test_accuracy_min")
            spreads = [_spread(found[figure]) for figure in figures]
            yield [method, decision, len(found), *spreads, int(found["confirmed"].sum())]


def _spread(values: pd.Series) -> str:
    return f"{values.median():.2f} ({values.min():.2f} to {values.max():.2f})"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--seed", type=int, default=0, help="of the split")
    print_table(HEADINGS, compare(*split(arguments.parse_args().seed)))


if __name__ == "__main__":
    main()
