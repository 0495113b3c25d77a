"""A release with its manifest, as its recipient has it."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dilute.releases.manifest import Manifest, StatedRule
from dilute.tables.writing import to_frame
from dilute.witnesses import member_weights
from mining.blocks import Blocks
from mining.table import Column, Table

# Among a DataFrame's `attrs`. It holds text, which pandas copies cheaply and can write to Parquet.
MANIFEST_ATTRIBUTE = "dilute_manifest"

_WITHOUT_COUNTS = (
    "The release has no counts, so the members of a set weigh the same. Rates and models that "
    "rest on these weights can be far from the original's."
)


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    """The public table and its manifest."""

    table: Table
    manifest: Manifest

    def __repr__(self) -> str:
        return (
            f"<Release of {len(self.table):,} rows and {len(self.table.columns):,} columns, "
            f"with {len(self.manifest.rules):,} rules for {self.manifest.decision!r}>"
        )

    @property
    def domains(self) -> dict[str, tuple[str, ...]]:
        """Each column's values."""
        return dict(self.manifest.domains)

    @property
    def rules(self) -> tuple[StatedRule, ...]:
        """The rules that the manifest lists, each with its `condition` and `decision`."""
        return self.manifest.rules

    @cached_property
    def mined(self) -> Table:
        """The columns that take part in rules."""
        passed = self.manifest.recipe.passed_through
        return self.table.select(name for name in self.table.names if name not in passed)

    @cached_property
    def blocks(self) -> Blocks:
        """Those columns as bit sets."""
        return Blocks.of(self.mined, self.manifest.decision)

    def to_frame(self) -> pd.DataFrame:
        """The cells as they are written in the file. The frame carries the manifest with it."""
        frame = to_frame(self.table)
        frame.attrs[MANIFEST_ATTRIBUTE] = self.manifest.to_bytes().decode()
        return frame

    def sets(self) -> pd.DataFrame:
        """Each cell as a frozenset of values, one of which is true. An unknown cell is None."""
        return pd.DataFrame({column.name: _sets(column) for column in self.table.columns})

    def member_weights(self) -> pd.DataFrame:
        """Each value's chance of being the true one, under the headings (column, value).

        This is a one-hot matrix whose ones are shared among the members of a set. The shares are
        fitted to the published counts. With none they are even, which biases rates and models, so
        a warning is given. Constant columns are left out.
        """
        manifest = self.manifest
        if manifest.counts is None:
            warnings.warn(_WITHOUT_COUNTS, stacklevel=2)
        weights = member_weights(self.blocks, manifest.promises(), manifest.counts)
        headings = [self.blocks.descriptor(number) for number in range(weights.shape[1])]
        columns = pd.MultiIndex.from_tuples(headings, names=["column", "value"])
        return pd.DataFrame(weights, columns=columns)


def _sets(column: Column) -> NDArray[np.object_]:
    codes = range(len(column.domain) + len(column.sets))
    by_code = [*(frozenset(column.cell(code) or ()) for code in codes), None]
    return np.array(by_code, object)[column.codes]
