"""Work that cannot fit a time limit is refused before the search, with advice that fits."""

import re

import numpy as np
import pandas as pd
import pytest

import dilute


def table(rows, columns):
    cells = np.random.default_rng(0).integers(4, size=(rows, columns))
    return pd.DataFrame(cells).add_prefix("c").assign(d=cells[:, 0] % 2)


def test_a_table_too_large_to_sweep_once():
    with pytest.raises(dilute.InputError, match=r"1,200,000 cells .* 1 s; give time_limit=3 "):
        dilute.optimize(table(300_000, 3), decision="d", as_is=True, time_limit=1)


def test_thresholds_with_too_many_implications():
    asked = {"decision": "d", "as_is": True, "support": 0.001, "time_limit": 1}
    frame = table(3000, 40)
    with pytest.raises(dilute.InputError, match=r"cannot finish in 1 s.*max_length=2") as refusal:
        dilute.optimize(frame, **asked)
    (support,) = re.findall(r"support=([\d.]+\d)", str(refusal.value))
    assert dilute.optimize(frame, **asked | {"support": float(support)}).hidden_cells
