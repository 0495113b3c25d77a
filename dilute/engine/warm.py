"""What one run hands to the next. It pairs rows with their originals, so it is private."""

from __future__ import annotations

import io
from dataclasses import dataclass, fields

import numpy as np

from dilute.engine.kernels import Reals
from mining.compiled import Bits, Codes, Floats, Ints


@dataclass(frozen=True, eq=False)
class WarmStart:
    """A release of the table with its rows in `order`, and the scores it was judged by.

    `odds` is empty unless a reader was fitted.
    """

    order: Ints
    sup: Bits
    profile: Codes
    odds: Reals
    floor: Floats

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez(content, **{field.name: getattr(self, field.name) for field in fields(self)})
        return content.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> WarmStart:
        with np.load(io.BytesIO(data)) as arrays:
            return cls(**arrays)
