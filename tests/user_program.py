"""A user's program, which `.ci/run` checks with mypy but does not run.

mypy's strict mode reports a `type: ignore` that is not needed, so the mistakes must be caught.
"""

from pathlib import Path
from typing import assert_type

import pandas as pd

import dilute

frame = pd.DataFrame()
result = dilute.optimize(frame, decision="d", support=0.05, hide={"job": 0.5}, quasi=["age"])
assert_type(result, dilute.Result)
assert_type(result.release, pd.DataFrame)
dilute.optimize("t.csv", accuracy="90%", max_length="all", out=Path("r.csv"), bins=4, keep="sex")
dilute.optimize(frame, hide_rows={"id": [7, 9]}, edges={"age": [30, 50]}, ordered={"grade": True})
assert_type(dilute.mine(frame, decision="d", top=3)[0], dilute.Rule)
assert_type(dilute.verify("t.csv", "r.csv", budget=1), dilute.Verdict)
assert_type(dilute.audit("t.csv", "r.csv", report="r.html"), dilute.Audit)
assert_type(dilute.study(frame, budget=range(3), objective=["cells", "bits"]), dilute.Study)

dilute.optimize(frame, timelimit=3)  # type: ignore[call-arg]
dilute.optimize(frame, objective="cell")  # type: ignore[arg-type]
dilute.optimize(frame, min_group="five")  # type: ignore[arg-type]
dilute.optimize(frame, budget=[0, 1])  # type: ignore[arg-type]
dilute.sample("r.csv", support=0.1)  # type: ignore[call-arg]
dilute.optimise(frame)  # type: ignore[attr-defined]
