"""What one run hands to the next. It pairs rows with their originals, so it is private."""

from __future__ import annotations

import io
from dataclasses import dataclass

import numpy as np

from dilute.problem.problem import Problem
from mining.blocks import Blocks
from mining.compiled import Bits, Ints


@dataclass(frozen=True, eq=False, repr=False)
class WarmStart:
    """A release of the table with its rows in `order`."""

    order: Ints
    sup: Bits

    def release(self, problem: Problem) -> Blocks:
        """As much of the release as this problem allows. Part of a set may not be."""
        release = problem.widened(problem.original.sup | self.sup)
        return problem.narrowed(release, problem.cells_with(release.sup & ~problem.widest.sup))

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez(content, order=self.order, sup=self.sup)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> WarmStart:
        with np.load(io.BytesIO(data)) as arrays:
            return cls(arrays["order"], arrays["sup"])
