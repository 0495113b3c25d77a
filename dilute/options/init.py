"""The options of `init`."""

from dataclasses import dataclass
from pathlib import Path

from dilute.options import values
from dilute.options.definition import flag, option
from dilute.options.optimize import GroupOptions
from dilute.options.preparing import TableOptions
from dilute.options.thresholds import ThresholdOptions


@dataclass(frozen=True, kw_only=True)
class InitOptions(GroupOptions, ThresholdOptions, TableOptions):
    out: Path | None = option(
        None,
        values.path,
        "Where to write the model file: by default here, named after the table.",
        "MODEL.toml",
    )
    force: bool = flag("Replace an existing model file.")
