"""Tables long enough to be warmed up on samples of samples, and shared between two threads.

Copies of a valid release are a valid release of as many copies of its table: that is the standard.
"""

from dataclasses import replace

import pytest

from tests.bridge import to_rows
from tests.optimizing import optimize
from tests.widenings import Wishes, planted_case

COPIES = 110


@pytest.mark.parametrize("wishes", [Wishes(), Wishes(budget=2), Wishes(keep_certain=True)])
def test_copies_of_a_table_hide_as_much_as_copies_of_its_release(wishes):
    short = planted_case(0, wide=0)
    long = replace(short, rows=short.rows * COPIES)
    standard = COPIES * optimize(short, wishes, work_limit=0.3).hidden_cells
    result = optimize(long, wishes, work_limit=1.5)
    assert result.hidden_cells >= 0.97 * standard
    assert result.bound >= standard
    found = long.rules(to_rows(result.widened))
    assert short.rules() <= found
    assert len(found - short.rules()) <= wishes.budget
