"""A release with its manifest, as its recipient has it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dilute.releases.manifest import Manifest
from dilute.tables.sidecars import MANIFEST_ATTRIBUTE
from dilute.tables.writing import to_frame
from mining.blocks import Blocks
from mining.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    table: Table
    manifest: Manifest

    def __repr__(self) -> str:
        return (
            f"<Release of {len(self.table):,} rows and {len(self.table.columns):,} columns, "
            f"with {len(self.manifest.rules):,} rules for {self.manifest.decision!r}>"
        )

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
