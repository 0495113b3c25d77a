"""The options of `prepare`."""

from dataclasses import dataclass
from pathlib import Path

from dilute.options import values
from dilute.options.definition import flag, option
from dilute.options.preparing import TableOptions


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(TableOptions):
    out: Path | None = option(
        None, values.path, "Where to write the prepared table, which is private.", "FILE.csv"
    )
    force: bool = flag("Replace an existing file.")
