"""What a reader can learn from the public files alone: witnesses, deductions and estimates."""

from dilute.witnesses.counts import Counts, make_counts
from dilute.witnesses.deduction import Deductions, deduce
from dilute.witnesses.drawing import Witness, draw_witness
from dilute.witnesses.estimates import member_weights
from dilute.witnesses.promises import Promises

__all__ = [
    "Counts",
    "Deductions",
    "Promises",
    "Witness",
    "deduce",
    "draw_witness",
    "make_counts",
    "member_weights",
]
