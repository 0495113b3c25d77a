"""The options of `verify`, which stand in for a manifest or overrule it."""

from dataclasses import dataclass
from typing import Literal

from dilute.options import values
from dilute.options.definition import option
from dilute.options.preparing import TableOptions
from dilute.options.thresholds import ThresholdOptions


@dataclass(frozen=True, kw_only=True)
class VerifyOptions(ThresholdOptions, TableOptions):
    budget: int | Literal["min"] | None = option(
        None,
        values.whole_or("min", 0),  # a model file's "min" is whatever its manifest says
        "Most unexpected rules allowed: the manifest's number, or else 0.",
        "K",
    )
