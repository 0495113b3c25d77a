"""Drawing a witness: an ordinary table that has the rules of the original."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dilute.witnesses.calibration import Calibration
from dilute.witnesses.candidate import BROKEN, make_candidate
from dilute.witnesses.counts import Counts
from dilute.witnesses.exact import find_witness
from dilute.witnesses.narrowing import narrow
from dilute.witnesses.promises import Conditions, Promises
from dilute.witnesses.search import even_draw
from mining.blocks import Blocks
from mining.compiled import Codes
from mining.table import UNKNOWN, Column, Table


@dataclass(frozen=True, eq=False, repr=False)
class Witness:
    """`codes` has, by row and column of the release's blocks, a value's index or `UNKNOWN`.

    `broken` counts the promises that it does not keep: 0, unless no witness was found.
    """

    release: Blocks
    codes: Codes
    broken: int

    @cached_property
    def table(self) -> Table:
        """With the decision last."""
        pairs = zip(self.release.columns, self.codes.T.copy(), strict=True)
        return Table(tuple(Column.plain(c.name, c.domain, codes) for c, codes in pairs))


def draw_witness(
    release: Blocks, promises: Promises, rng: np.random.Generator, counts: Counts | None = None
) -> Witness:
    """Draw a member of each cell, and then change as few as it takes to keep the promises."""
    conditions = Conditions.of(release, promises)
    conditions = narrow(conditions) or conditions
    if counts is None:
        table = even_draw(conditions, rng)
    else:
        drawn = Calibration.of(conditions, counts).draw(rng)
        is_known = drawn < np.diff(release.starts)
        drawn += release.starts[:-1].astype(np.int32)
        table = make_candidate(conditions, np.where(is_known, drawn, UNKNOWN))
    table = find_witness(conditions, table, rng)
    codes = conditions.in_release_order(table.cells)
    codes -= release.starts[:-1].astype(np.int32)
    for index, column in enumerate(release.columns):
        codes[~column.known, index] = UNKNOWN
    return Witness(release, codes, int(table.sizes[BROKEN]))
