"""The options of `sample`."""

from dataclasses import dataclass
from pathlib import Path

from dilute.options import values
from dilute.options.definition import flag, option
from dilute.options.reading import ReadingOptions


@dataclass(frozen=True, kw_only=True)
class SampleOptions(ReadingOptions):
    out: Path | None = option(None, values.path, "Where to write the drawn table.", "FILE.csv")
    seed: int | None = option(None, values.seed, "Seed of the draw. Fresh by default.", "N")
    force: bool = flag("Replace an existing file.")
