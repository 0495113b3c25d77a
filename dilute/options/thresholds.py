"""The options that say what counts as a rule."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Literal, Self

from dilute.errors import InputError, named
from dilute.options import values
from dilute.options.definition import Options, option

if TYPE_CHECKING:
    from mining.thresholds import Thresholds


def _z(value: Any) -> Fraction:
    z = values.number(value)
    if z <= 0 or round(z, 6) != z:
        raise ValueError(f"must be above 0, with at most 6 decimals, not {value}")
    return z


def _significance(value: Any) -> Fraction:
    level = values.share(value)
    if not 1e-300 < level < 0.999:
        raise ValueError(f"must be between 0 and 1, such as 0.01, not {value}")
    return level


@dataclass(frozen=True, kw_only=True)
class ThresholdOptions(Options):
    support: Fraction = option(
        Fraction("0.05"), values.share, "Least share of rows that a rule is right about.", "SHARE"
    )
    accuracy: Fraction = option(
        Fraction("0.8"), values.share, "Least share of its matches that it gets right.", "SHARE"
    )
    min_z: Fraction | None = option(None, _z, "Least z-score of a rule.", "Z")
    significance: Fraction | None = option(
        None, _significance, "The same threshold, as a two-sided p-value.", "P"
    )
    max_length: int | Literal["all"] = option(
        3, values.whole_or("all", 1), "Most conditions in a rule.", "N|all"
    )

    def overruling(self, stated: Thresholds) -> Self:
        """These options, with a release's thresholds in place of those that were not given."""
        defaults: dict[str, Any] = {
            "support": stated.support,
            "accuracy": stated.accuracy,
            "min_z": None if self.significance else stated.min_z,
            "max_length": stated.max_length or "all",
        }
        return replace(self, **{k: v for k, v in defaults.items() if k not in self.given})

    def thresholds(self) -> Thresholds:
        from mining.thresholds import Z_DECIMALS, Thresholds

        min_z = self.min_z
        if self.significance is not None:
            if min_z is not None:
                raise InputError(
                    f"{named('min_z')} and {named('significance')} are one threshold; give only one"
                )
            z = -NormalDist().inv_cdf(float(self.significance) / 2)
            min_z = round(Fraction(z), Z_DECIMALS)
        longest = self.max_length if isinstance(self.max_length, int) else None
        return Thresholds(self.support, self.accuracy, min_z, longest)
