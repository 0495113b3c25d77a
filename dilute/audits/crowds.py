"""How many released rows each original row could be, to a reader who knows its values."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from dilute.audits.quiz import sample_rows
from mining.blocks import Blocks, pack
from mining.compiled import Bits, Ints
from mining.table import Column

_WORDS_IN_ALL = 300_000_000  # about half a second
_WORDS_AT_ONCE = 100_000
_FEWEST_ROWS = 200
_BANDS = {"1": 1, "2 to 4": 2, "5 to 9": 5, "10 to 99": 10, "100 or more": 100}


@dataclass(frozen=True)
class Crowds:
    """A row's crowd is the released rows that contain it. All shares are of `rows_tried`.

    `decision_shown` is the share of rows whose decision a reader can look up from their other
    values: every released row that fits those shows it plainly.
    """

    rows_tried: int
    smallest: int
    median: int
    singled_out: float
    singled_out_in_original: float
    decision_shown: float
    shares_by_size: dict[str, float]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def measure_crowds(before: Blocks, after: Blocks, rng: np.random.Generator) -> Crowds:
    """Crowds are counted in the whole release, for every row or for a sample."""
    most = max(_WORDS_IN_ALL // (len(after.columns) * after.sup.shape[1]), _FEWEST_ROWS)
    rows = sample_rows(np.ones(before.rows, np.bool_), most, rng)
    people = [column.take(rows) for column in before.columns]
    sizes, shown = _search(after, people)
    bands = np.searchsorted(list(_BANDS.values()), sizes, side="right") - 1
    return Crowds(
        rows_tried=len(rows),
        smallest=int(sizes.min()),
        median=int(np.quantile(sizes, 0.5, method="lower")),
        singled_out=float(np.mean(sizes == 1)),
        singled_out_in_original=float(np.mean(_search(before, people)[0] == 1)),
        decision_shown=shown / len(rows),
        shares_by_size={name: float(np.mean(bands == i)) for i, name in enumerate(_BANDS)},
    )


def _search(blocks: Blocks, people: list[Column]) -> tuple[Ints, int]:
    """Each person's crowd, and how many people's decisions can be looked up."""
    *conditions, (holders, cells) = (_holders(blocks, i, c) for i, c in enumerate(people))
    decision = people[-1]
    plainly = blocks.inf[blocks.span(len(people) - 1)]
    sizes, shown = np.empty(len(decision), np.int64), 0
    step = max(_WORDS_AT_ONCE // blocks.sup.shape[1], 1)
    for batch in (slice(start, start + step) for start in range(0, len(decision), step)):
        fitting = np.tile(pack(np.ones(blocks.rows, np.bool_)), (len(cells[batch]), 1))
        for condition_holders, condition_cells in conditions:
            fitting &= condition_holders[condition_cells[batch]]
        sizes[batch] = np.bitwise_count(fitting & holders[cells[batch]]).sum(axis=1)
        plain = decision.single[batch]
        doubt = fitting[plain] & ~plainly[decision.codes[batch][plain]]
        shown += int(np.count_nonzero(~doubt.any(axis=1)))
    return sizes, shown


def _holders(blocks: Blocks, index: int, people: Column) -> tuple[Bits, Ints]:
    """For each distinct cell of `people`, the rows that could be it; and whose cell is which."""
    codes, cells = np.unique(people.codes, return_inverse=True)
    sup, known = blocks.sup[blocks.span(index)], pack(blocks.columns[index].known)
    members = people.members_by_code()
    holders = [
        np.bitwise_and.reduce(sup[members[code]]) & known if code >= 0 else ~known for code in codes
    ]
    return np.array(holders), cells
