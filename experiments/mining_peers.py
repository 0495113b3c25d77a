"""Other miners, set to find the same rules as dilute.

pysubgroup pins an old numpy, so it runs in an environment of its own: this file, which imports
nothing of dilute, is then the script. Its arguments are those of `time_pysubgroup`.
"""

import json
import math
import multiprocessing
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Any

import pandas as pd

Found = set[tuple[frozenset[str], str]]  # each rule's `column=value` texts, and its decision


def best_time(run: Callable[[], Any], repeats: int = 7) -> tuple[float, Any]:
    """The least processor time of several runs, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = run()
        times.append(time.process_time() - start)
    return min(times), result


def baskets(frame: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each row as its `column=value` texts, the decision last."""
    return list(zip(*((f"{name}=" + frame[name]).tolist() for name in frame), strict=True))


def call_pyfim(
    rows: list[tuple[str, ...]], support: float, accuracy: float, length: int
) -> list[Any]:
    import fim

    heads = {None: "a"} | dict.fromkeys({row[-1] for row in rows}, "c")
    percentages = {"supp": support * 100, "conf": accuracy * 100}
    return fim.arules(rows, **percentages, zmin=2, zmax=length + 1, mode="o", appear=heads)


def minimal_by_pyfim(frame: pd.DataFrame, support: float, accuracy: float, length: int) -> Found:
    found = call_pyfim(baskets(frame), support, accuracy, length)
    return _minimal(frame, ((body, head) for head, body, *_ in found))


def minimal_by_mlxtend(frame: pd.DataFrame, support: float, accuracy: float, length: int) -> Found:
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    items = pd.get_dummies(frame, prefix_sep="=")
    frequent = fpgrowth(items, support, use_colnames=True, max_len=length + 1)
    # It compares rounded ratios, and would lose a rule that is right in exactly 64 of 80 rows.
    found = association_rules(frequent, min_threshold=accuracy - 1e-9, return_metrics=["support"])
    pairs = zip(found["antecedents"], found["consequents"], strict=True)
    heads = {frozenset([item]) for item in items if item.startswith(f"{frame.columns[-1]}=")}
    return _minimal(frame, ((body, min(head)) for body, head in pairs if head in heads))


def time_mlxtend(
    frame: pd.DataFrame, limits: tuple[float, float, int], patience: float
) -> tuple[float, Found] | None:
    """One run, in a process that is stopped after `patience` seconds."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(_time_mlxtend, (frame.iloc[:20, -3:], limits))  # pays for the imports
        try:
            return pool.apply_async(_time_mlxtend, (frame, limits)).get(patience)
        except multiprocessing.TimeoutError:
            return None


def _time_mlxtend(frame: pd.DataFrame, limits: tuple[float, float, int]) -> tuple[float, Found]:
    return best_time(lambda: minimal_by_mlxtend(frame, *limits), 1)


def _minimal(frame: pd.DataFrame, rules: Iterable[tuple[Iterable[str], str]]) -> Found:
    found = {(frozenset(body), head) for body, head in rules}
    return {
        (body, head.removeprefix(f"{frame.columns[-1]}="))
        for body, head in found
        if not any(
            (frozenset(part), head) in found
            for length in range(1, len(body))
            for part in combinations(body, length)
        )
    }


def time_pysubgroup(
    path: str, decision: str, value: str, depth: str, top: str
) -> dict[str, tuple[float, list[float]]]:
    """For each of two exact methods, its time and the z of the best subgroups."""
    import pysubgroup as ps

    warnings.simplefilter("ignore", RuntimeWarning)  # it divides by the size of empty subgroups
    frame = pd.read_csv(path, dtype=object, keep_default_na=False)
    prior = (frame[decision] == value).mean()
    # With a = 1/2, the quality is (accuracy - prior) times the root of the coverage.
    to_z = math.sqrt(len(frame) / (prior * (1 - prior)))

    def search(method: Any) -> list[float]:
        selectors = ps.create_nominal_selectors(frame, ignore=[decision])
        target, quality = ps.BinaryTarget(decision, value), ps.StandardQF(0.5)
        task = ps.SubgroupDiscoveryTask(frame, target, selectors, quality, int(top), int(depth))
        return sorted((score * to_z for score, *_ in method.execute(task).results), reverse=True)

    methods = {"DFS": ps.DFS(ps.BitSetRepresentation), "Apriori": ps.Apriori(use_numba=False)}
    return {name: best_time(lambda m=method: search(m), 2) for name, method in methods.items()}


if __name__ == "__main__":
    print(json.dumps(time_pysubgroup(*sys.argv[1:])))
