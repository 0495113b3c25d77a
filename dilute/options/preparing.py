"""The options that say how a raw table is prepared."""

from dataclasses import dataclass

from dilute.options import values
from dilute.options.definition import flag, option
from dilute.options.reading import ReadingOptions


@dataclass(frozen=True, kw_only=True)
class TableOptions(ReadingOptions):
    decision: str | None = option(None, values.text, "The column that rules predict.", "COL")
    as_is: bool = flag("Do not bin, pool or drop anything.")
